import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl

QUICK = {"correction": False, "lags": 1}


def rows(*stretches):
    return pd.DataFrame(stretches, columns=["sensor", "start", "end"])


def test_accepted_stretches_are_refilled_and_rejected_ones_stay(network, faulty):
    found, given = stsrgl.find_faults(faulty), faulty.copy()
    fit = stsrgl.fit(faulty, faults=found[found["kind"] != "spike"], **QUICK)
    assert (fit.filled - network)["c"].abs().max() < 2.5 < (faulty - network)["c"].abs().max()
    assert fit.filled.iloc[30, 0] == faulty.iloc[30, 0]
    assert list(fit.faults["sensor"]) == ["b", "c", "d"]
    assert fit.replaced["c"].dropna().equals(faulty["c"].iloc[150:190])
    assert_frame_equal(fit.original, given)
    assert_frame_equal(faulty, given)


def test_no_reading_is_changed_unasked(faulty):
    fit = stsrgl.fit(faulty, **QUICK)
    assert_frame_equal(fit.filled, faulty)
    assert fit.faults.empty


def test_a_saved_run_keeps_the_faults_and_their_readings(faulty, tmp_path):
    table = faulty.drop(faulty.index[[5, 160]])
    found = stsrgl.find_faults(table)
    stsrgl.save(stsrgl.fit(table, "interpolation", faults=found), tmp_path / "run.stsrgl")
    opened = stsrgl.load(tmp_path / "run.stsrgl")
    assert_frame_equal(opened.faults, found)
    assert_frame_equal(opened.original, table)
    assert opened.on_grid.replaced["c"].count() == 39


def test_a_saved_model_refills_the_faults_of_new_rows_only(network, faulty):
    fit = stsrgl.fit(faulty[:140], faults=rows(("a", "2024-01-31", "2024-01-31")), **QUICK)
    later = faulty[140:200]
    applied = fit.apply(later, rows(("c", later.index[10], later.index[49])))
    assert applied.replaced.count().to_dict() == dict.fromkeys("abcdefgh", 0) | {"c": 40}
    assert (applied.filled - network)["c"].abs().max() < 2.5
    assert fit.apply(later).faults.empty


def test_faults_of_a_row_per_site_and_time_go_back_to_those_rows(faulty):
    table = faulty.rename_axis(index="time", columns="site").stack().to_frame("level")
    found = stsrgl.find_faults(table)
    assert list(found["sensor"]) == [("level", site) for site in "abcd"]
    fit = stsrgl.fit(table, "interpolation", faults=found[:1])
    assert list(fit.replaced.dropna().index) == [(faulty.index[30], "a")]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (rows(("z", "2024-02-01", "2024-02-02")), "sensor 'z'"),
        (rows(("a", "2024-02-03", "2024-02-01")), "covers no row"),
        (rows(("a", "2031-02-01", "2031-02-02")), "covers no row"),
        (rows(("a", "soon", "later")), "covers no row"),
        (rows(("a", np.nan, "2024-02-02")), "covers no row"),
        (["a"], "columns sensor, start and end"),
    ],
)
def test_rows_that_fit_no_cells_are_refused(network, faults, message):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(network, faults=faults)
