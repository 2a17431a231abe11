from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.api import configure
from stsrgl.data.gaps import gap_lengths
from stsrgl.experiments import trust


@pytest.fixture(scope="module")
def table():
    return stsrgl.sample("pm10_germany_2003").values.iloc[:200, :12]


@pytest.fixture(scope="module")
def checked(table):
    return trust.check_trust(table, configure("em"))


def test_gap_lengths_match_a_table_worked_by_hand():
    gappy = pd.DataFrame({"a": [None, 1, None, None], "b": [None, None, None, 4]}, dtype=float)
    assert gap_lengths(gappy).T.tolist() == [[1, 0, 2, 2], [3, 3, 3, 0]]


def test_scored_readings_reach_neither_the_refit_nor_its_selection(table, checked):
    poisoned = table.mask(trust.hold_out(table).hidden, 2e6)
    again = trust.check_trust(poisoned, configure("em"))
    assert (again.cells["truth"] == 2e6).all()
    for column in ("fill", "interpolation", "lower", "upper"):
        np.testing.assert_array_equal(again.cells[column], checked.cells[column])


def test_errors_and_coverage_match_a_direct_calculation(table, checked):
    damaged = trust.hold_out(table)
    fit, truth = stsrgl.fit(damaged.table, "em"), table.where(damaged.hidden)
    errors = (fit.filled - truth).abs()
    lower, upper = fit.interval(0.8)
    np.testing.assert_allclose(checked.by_sensor["error"], errors.mean().dropna())
    assert checked.overall["error"] == pytest.approx(np.nanmean(errors))
    assert checked.by_gap_length["cells"].sum() == damaged.hidden.sum()
    inside = ((lower <= truth) & (truth <= upper)).to_numpy().sum() / damaged.hidden.sum()
    assert replace(checked, level=0.8).overall["coverage"] == pytest.approx(inside)


def test_a_network_that_moves_together_beats_interpolation(checked):
    assert "less error than interpolation" in checked.verdict()


def test_it_says_so_when_interpolation_wins():
    unrelated_walks = np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=0)
    found = trust.check_trust(unrelated_walks, configure("softimpute"))
    assert found.verdict().startswith("Interpolation wins on this data.")
    assert found.coverage_verdict() == "This method gives no intervals."


def test_narrow_intervals_are_called_narrow(checked):
    fills = checked.cells["fill"].to_numpy()
    assert "too narrow" in replace(checked, bounds={0.9: (fills, fills + 1)}).coverage_verdict()
    assert "too narrow" not in replace(checked, bounds={0.9: (-1e9, 1e9)}).coverage_verdict()


def test_one_sensor_in_huge_units_does_not_decide_the_verdict(table):
    settings = configure("softimpute")
    scales = [np.r_[scale, np.ones(11)] for scale in (1e3, 1e6)]
    small, large = (trust.check_trust(table * scale, settings) for scale in scales)
    assert large.overall["error"] == pytest.approx(small.overall["error"])
    assert "standard deviations" in large.verdict("µg/m³")


def test_a_saved_model_is_scored_only_on_readings_that_it_never_saw(table):
    model = stsrgl.fit(table.iloc[:100], "em")
    assert trust.check_model(model, table).cells["time"].min() > table.index[99]
    with pytest.raises(stsrgl.InputError, match="too few readings"):
        trust.check_model(model, table.iloc[:100])


def test_a_sensor_of_a_few_times_the_spread_does_not_decide_among_few(table):
    assert not trust.check_trust(table, configure("softimpute")).standardised
    even = table / table.std()
    assert trust.check_trust(even * np.r_[6, np.ones(11)], configure("softimpute")).standardised


@pytest.mark.parametrize("absence", [1200, 3600])
@pytest.mark.parametrize("seed", range(3))
def test_one_sensors_long_absence_is_not_passed_on_to_the_others(absence, seed):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(4000, 8))
    for sensor, first in enumerate(rng.integers(0, 3900, 8)):
        values[first : first + 20, sensor] = np.nan
    values[-absence:, 0] = np.nan
    table = pd.DataFrame(values)
    damaged = trust.hold_out(table, seed)
    assert damaged.hidden.sum() / table.count().sum() == pytest.approx(0.1, abs=0.015)
    assert (damaged.hidden.sum(axis=0) <= 0.201 * table.count()).all()
    assert gap_lengths(damaged.table)[:, 1:].max() <= 5 * 20  # copies may meet end to end
