import datetime as dt
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal

import stsrgl
from stsrgl.data.dataset import Dataset
from stsrgl.fault_rows import Span
from stsrgl.storage import VERSION, SavedRun, load_run, read_run, write_run

KEPT = Path(__file__).parent / "saved_runs"
STEPS = 12
HOLIDAYS = pd.offsets.CustomBusinessDay(holidays=["2024-01-03"])
LABELS = {
    "range": pd.RangeIndex(5, 29, 2, name="step"),
    "integers": pd.Index(np.arange(STEPS, dtype="int32") ** 2),
    "floats": pd.Index(np.arange(STEPS) / 3, name=7),
    "text": pd.Index([f"00{k}\né" for k in range(STEPS)], name=("a", 1)),
    "mixed": pd.Index([1, "1", 2.5, ("a", (1, 2)), *"bcdefghi"], tupleize_cols=False),
    "levels": pd.MultiIndex.from_product([["x", "y"], range(6)], names=["site", None]),
    "categories": pd.CategoricalIndex(list("lkjihgfedcba"), list("abcdefghijklz"), ordered=True),
    "clock change": pd.date_range("2024-10-26 22:00", periods=STEPS, freq="h", tz="Europe/Berlin"),
    "offset": pd.date_range("2024-01-01T00:00-03:30", periods=STEPS, freq="10min", unit="s"),
    "nanoseconds": pd.date_range("2024-01-01", periods=STEPS, freq="7ns", tz="UTC"),
    "month ends": pd.date_range("1500-01-31", periods=STEPS, freq="ME", unit="s"),
    "mid-month": pd.date_range("2024-01-15", periods=STEPS, freq=pd.DateOffset(months=1)),
    "holidays": pd.date_range("2024-01-01", periods=STEPS, freq=HOLIDAYS),
    "quarters": pd.period_range("2020Q1", periods=STEPS, freq="Q-NOV"),
    "durations": pd.timedelta_range(0, periods=STEPS, freq="5s"),
    "dates": pd.Index([dt.date(2024, 1, day + 1) for day in range(STEPS)]),
}


@pytest.fixture(scope="module")
def fit():
    table = stsrgl.sample("pm10_germany_2003").values.iloc[:60, :5].assign(flat=3.0, none=np.nan)
    return stsrgl.fit(table, "em")


@pytest.fixture
def saved(fit, tmp_path):
    stsrgl.save(fit, tmp_path / "run.stsrgl")
    return tmp_path / "run.stsrgl"


def rewritten(path, replacements, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(file, "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, replacements.get(name, old.read(name)))
    return file


def as_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_loaded_fit_gives_what_the_saved_one_gave(fit, saved):
    loaded = stsrgl.load(saved)
    for name in ("table", "filled", "edges", "arrows", "history", "surprise"):
        assert_frame_equal(getattr(loaded, name), getattr(fit, name), check_exact=True)
    assert_frame_equal(loaded.interval(0.8)[0], fit.interval(0.8)[0])
    assert_frame_equal(loaded.draws(1, seed=3)[0], fit.draws(1, seed=3)[0])
    assert_frame_equal(loaded.forecast(3).values, fit.forecast(3).values)
    assert loaded.settings == fit.settings
    assert (loaded.notes, loaded.converged) == (fit.notes, fit.converged)


def test_a_file_of_version_1_opens_and_fills_new_rows_as_it_did():
    stored = json.loads((KEPT / "version_1.json").read_text())
    run = load_run(KEPT / "version_1.stsrgl")
    new = pd.DataFrame(stored["new"], pd.to_datetime(stored["times"]), list("abc"), dtype=float)
    # Without their zone the rows stand alone, as version 1 took them, with no history.
    applied = run.fit.apply(new.tz_localize(None))
    np.testing.assert_allclose(run.fit.filled, stored["filled"], rtol=1e-12)
    np.testing.assert_allclose(applied.filled, stored["new_filled"], rtol=1e-3)
    np.testing.assert_allclose(applied.interval(0.9)[1], stored["new_upper"], rtol=1e-2)
    assert (run.dataset.unit, str(run.fit.table.index.tz)) == ("°C", "Europe/Berlin")
    assert run.dataset.nodes.loc["b", "latitude"] == 52.5
    assert (run.options, run.decisions) == ({}, ())


def test_a_clustered_file_of_version_1_has_the_fills_and_graphs_that_it_had():
    fit, had = (
        stsrgl.load(KEPT / "version_1_clusters.stsrgl"),
        np.load(KEPT / "version_1_clusters.npz"),
    )
    for name in ("filled", "laplacian", "transition"):
        np.testing.assert_allclose(getattr(fit, name), had[name], atol=1e-12)
    np.testing.assert_allclose(fit.interval()[1], had["upper"], rtol=0.03)
    assert (fit.settings.cluster_size, len(fit.nonnegative)) == (20, 24)


def test_a_file_of_version_2_opens_whole_and_fills_new_rows_as_it_did():
    fit, had = stsrgl.load(KEPT / "version_2.stsrgl"), np.load(KEPT / "version_2.npz")
    for name in ("original", "filled", "laplacian", "transition"):
        np.testing.assert_allclose(getattr(fit, name), had[name], atol=1e-12)
    np.testing.assert_allclose(fit.edges["chance"], had["chances"])
    kinds = ["bounded", "bounded", "intermittent", "meter", "angle", "bounded", "bounded"]
    assert (list(fit.quantities["kind"]), fit.quantities.loc["ph", "upper"]) == (kinds, 14)
    assert (len(fit.faults), fit.set_aside.sum(axis=None)) == (1, 1)
    assert (fit.settings.forbid, fit.settings.correction, fit.requested.lags) == (
        "warm -- ph",
        True,
        1,
    )

    times = pd.date_range(fit.table.index[-1], periods=21, freq="h")[1:]
    applied = fit.apply(pd.DataFrame(had["new"], times, fit.table.columns))
    # Rounding can send a cell down another branch of a tree, so these are held in the mean.
    for ours, theirs in ((fit.interval()[1], had["upper"]), (applied.filled, had["new_filled"])):
        assert np.mean(np.abs(ours - theirs) / fit.filled.mask(fit.set_aside).std()) < 0.005


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_come_back_with_their_type_zone_and_frequency(labels, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(STEPS, STEPS)), labels, labels)
    stsrgl.save(stsrgl.fit(table, "interpolation"), tmp_path / "run")
    loaded = stsrgl.load(tmp_path / "run").table
    for axis in loaded.axes:
        assert_index_equal(axis, labels, exact="equiv")
        assert getattr(axis, "freq", None) == getattr(labels, "freq", None)


def test_coordinates_unit_and_credit_are_kept(fit, tmp_path):
    nodes = pd.DataFrame({"latitude": [1.5, np.nan], "name": [None, "Süd"]}, fit.table.columns[:2])
    stsrgl.save(fit, tmp_path / "run", Dataset("Air", fit.table, nodes, "µg/m³", "An agency"))
    dataset = load_run(tmp_path / "run").dataset
    assert (dataset.name, dataset.unit, dataset.credit) == ("Air", "µg/m³", "An agency")
    assert_frame_equal(dataset.nodes, nodes.reindex(fit.table.columns))


def test_a_label_that_cannot_be_saved_leaves_the_old_file_alone(saved):
    before = saved.read_bytes()
    odd = stsrgl.fit(pd.DataFrame({frozenset("a"): [1.0, np.nan, 2.0]}), "interpolation")
    with pytest.raises(stsrgl.InputError, match="cannot be saved"):
        stsrgl.save(odd, saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_file_cut_anywhere_is_refused(saved):
    whole = saved.read_bytes()
    for length in np.linspace(0, len(whole) - 1, 60, dtype=int):
        with pytest.raises(stsrgl.InputError, match="damaged or cut short"):
            read_run(io.BytesIO(whole[:length]), "run")


def test_a_changed_byte_is_refused_or_changes_nothing(fit, saved):
    whole, rng, refused = saved.read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole), size=200):
        changed = bytearray(whole)
        changed[place] ^= int(rng.integers(1, 256))
        try:
            assert read_run(io.BytesIO(changed), "run").fit.filled.equals(fit.filled)
        except stsrgl.InputError:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize("table", [np.array([{}], dtype=object), np.zeros((3, 2))])
def test_pickled_and_misshapen_arrays_are_refused(saved, table):
    assert read_run(rewritten(saved, {}), "run")
    with pytest.raises(stsrgl.InputError, match="damaged"):
        read_run(rewritten(saved, {"table.npy": as_npy(table)}), "run")


def test_a_file_that_would_unpack_to_more_than_its_size_is_refused(saved):
    with pytest.raises(stsrgl.InputError, match="damaged"):
        read_run(rewritten(saved, {}, zipfile.ZIP_DEFLATED), "run")


def test_a_later_version_asks_for_an_upgrade(saved):
    later = json.dumps({"format": "stsrgl run", "version": VERSION + 1})
    with pytest.raises(stsrgl.InputError, match="Upgrade"):
        read_run(rewritten(saved, {"run.json": later}), "run")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(stsrgl.InputError, match=r"absent\.stsrgl: No such file"):
        stsrgl.load(tmp_path / "absent.stsrgl")


def test_rejected_faults_are_kept_and_must_fit_the_table(fit):
    def reopened(*rejected):
        file = io.BytesIO()
        write_run(replace(SavedRun.of(fit), rejected=rejected), file)
        return read_run(file, "run")

    span = Span(2, 10, 19, "step", 1.5)
    assert reopened(span).rejected == (span,)
    assert load_run(KEPT / "version_2.stsrgl").rejected == ()
    with pytest.raises(stsrgl.InputError, match="damaged"):
        reopened(span._replace(last=60))


def test_notes_call_sensors_by_name_before_and_after_saving(fit, tmp_path):
    nodes = pd.DataFrame({"name": ["Quay", "Hill"]}, ["none", fit.table.columns[0]])
    table = Dataset("Named", fit.table.copy(), nodes).values
    named = stsrgl.fit(table, settings=fit.settings)
    assert "No readings, so left empty: Quay (none)." in named.notes
    assert "Only one value, which also fills the gaps: flat." in named.notes
    stsrgl.save(named, tmp_path / "run")
    rows = fit.table.iloc[-9:, 1:]  # which know no names themselves
    notes = " ".join(stsrgl.load(tmp_path / "run").apply(rows).notes)
    assert f"filled throughout: Hill ({table.columns[0]})." in notes
