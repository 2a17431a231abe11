"""A file's other variables help where they pay, and the check stays honest about it."""

import runpy

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl
from stsrgl.cli import main
from stsrgl.companions.aligning import aligned
from stsrgl.experiments.trust import companions_left, hold_out

SITES, DAYS = [*"ABCD"], pd.date_range("2024-01-01", periods=400, name="time")
_RNG = np.random.default_rng(0)


def noise(size):
    return pd.DataFrame(size * _RNG.normal(size=(len(DAYS), len(SITES))), DAYS, SITES)


# What the neighbours cannot tell has a spread of 3, and the coarse dust gives it away to 0.5.
TRUTH = (30 + noise(3)).add(4 * _RNG.normal(size=len(DAYS)), axis=0)
COARSE, JUNK = 2 * TRUTH + noise(1), 10 + noise(1)
GAPS = _RNG.random(TRUTH.shape) < 0.12
FINE, OTHERS = TRUTH.mask(GAPS), {"junk": JUNK, "coarse": COARSE}
ALONE, HELPED = 3 * np.sqrt(2 / np.pi), 0.5 * np.sqrt(2 / np.pi)  # the least mean errors


def error(filled):
    return (filled - TRUTH).abs().where(FINE.isna()).stack().mean()


def write(name, rows, order=("fine", "coarse", "junk")):
    tables = {"fine": FINE, **OTHERS}
    long = pd.DataFrame({each: tables[each][rows].stack() for each in order})
    long.rename_axis(["time", "site"]).to_csv(name)


@pytest.fixture(scope="module")
def fit():
    return stsrgl.fit(FINE, companions=OTHERS)


def test_the_variable_that_pays_helps_and_the_shapes_and_graphs_stay(fit):
    assert error(fit.filled) < 1.5 * HELPED
    assert list(fit.joint.table) == [*SITES, *(f"{site}/coarse" for site in SITES)]
    assert any('help of "coarse"' in note for note in fit.notes)
    lower, upper = fit.interval()
    assert 0.82 < ((lower <= TRUTH) & (upper >= TRUTH)).to_numpy()[GAPS].mean() < 0.97
    assert error(fit.draws(1)[0]) < 2.5 * HELPED
    assert list(fit.forecast(2).values) == list(fit.filled) == SITES
    assert_frame_equal(fit.edges, stsrgl.fit(FINE).edges)


@pytest.mark.parametrize("others", [{"junk": JUNK}, {"coarse": COARSE.mask(GAPS)}])
def test_noise_and_variables_that_fail_with_the_site_change_nothing(others):
    fit = stsrgl.fit(FINE, companions=others)
    assert fit.joint is None and any("Filled without" in note for note in fit.notes)
    assert_frame_equal(fit.filled, stsrgl.fit(FINE).filled)


@pytest.mark.parametrize("share_down", [0, 0.5, 1])
def test_the_check_finds_the_error_of_the_real_gaps_however_often_sites_go_down(share_down):
    down = GAPS & (np.random.default_rng(1).random(GAPS.shape) < share_down)
    others = {"coarse": COARSE.mask(down)}
    real = error(stsrgl.fit(FINE, companions=others).filled)
    checked = stsrgl.check_trust(FINE, companions=others).overall["error"]
    assert checked == pytest.approx(real, rel=0.25)


def test_long_outages_take_the_site_down_in_the_check_and_single_gaps_do_not():
    outages = (np.arange(400)[:, None] + 23 * np.arange(4)) % 100 < 8
    table = TRUTH.mask(outages | GAPS & ~np.roll(GAPS, 1, axis=0))
    damaged = hold_out(table)
    left = companions_left(damaged, {"coarse": COARSE.mask(outages)}).values.isna().to_numpy()
    hidden = damaged.hidden
    within = hidden & np.roll(hidden, 2, axis=0) & np.roll(hidden, -2, axis=0)
    lone = hidden & ~np.roll(hidden, 1, axis=0) & ~np.roll(hidden, -1, axis=0)
    assert left[within].mean() > 0.7 and left[lone].mean() < 0.1
    assert not (left & ~hidden & ~outages).any()


def test_sites_go_down_in_the_check_when_several_variables_are_chosen():
    tables = {"fine": FINE, "junk": JUNK.mask(GAPS), "coarse": COARSE.mask(GAPS)}
    long = pd.DataFrame({name: table.stack() for name, table in tables.items()})
    data = stsrgl.read(long.rename_axis(["time", "site"]), variable=["fine", "junk"]).dataset
    damaged = hold_out(data.values)
    left = companions_left(damaged, data.companions).values
    hidden = pd.DataFrame(damaged.hidden, data.values.index, data.values.columns)
    assert hidden["A/fine"].any() and left["A/coarse"][hidden["A/fine"]].isna().all()


def test_a_saved_run_keeps_its_help(fit, tmp_path):
    stsrgl.save(fit, tmp_path / "run.stsrgl")
    loaded = stsrgl.load(tmp_path / "run.stsrgl")
    assert_frame_equal(loaded.filled, fit.filled)
    assert_frame_equal(loaded.interval()[0], fit.interval()[0])
    assert_frame_equal(loaded.companions.values, fit.companions.values)


def test_new_rows_are_helped_if_they_bring_companions_and_else_say_so():
    model = stsrgl.fit(FINE[:300], companions=OTHERS)
    new = FINE[300:].assign(newcomer=1.0)
    assert error(model.apply(new, companions=OTHERS).filled) < 1.6 * HELPED
    bare = model.apply(new)
    assert_frame_equal(bare.filled, stsrgl.fit(FINE[:300]).apply(new).filled)
    assert [note for note in bare.notes if "help" in note] == [bare.layout.doubts[-1]]
    with pytest.raises(stsrgl.InputError, match="Convert them"):
        model.apply(new, companions={"coarse": COARSE * 1000})


def test_one_site_with_four_months_of_readings_is_helped():
    station = pd.DataFrame({"site": "A", "fine": FINE["A"], "coarse": COARSE["A"]})[:120]
    data = stsrgl.read(station, variable="fine").dataset
    assert error(stsrgl.fit(data.values, companions=data.companions).filled) < 2.5 * HELPED


def test_absent_rows_and_accepted_faults_are_helped_too():
    faults = pd.DataFrame({"sensor": ["A"], "start": [DAYS[50]], "end": [DAYS[80]]})
    fit = stsrgl.fit(FINE.drop(DAYS[10:14]), faults=faults, companions=OTHERS)
    assert (fit.filled - TRUTH)["A"][50:81].abs().mean() < 2 * HELPED
    assert (fit.on_grid.filled - TRUTH)[10:14].abs().mean(axis=None) < 2 * HELPED


@pytest.mark.parametrize(
    "wrong", [COARSE, {"coarse": "text"}, {"coarse": COARSE.tz_localize("UTC")}]
)
def test_companions_of_the_wrong_form_get_a_sentence(wrong):
    with pytest.raises(stsrgl.InputError):
        aligned(wrong, FINE)


def test_the_command_helps_by_default_in_its_snippet_and_with_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("old.csv", slice(300))
    write("new.csv", slice(300, None), ("junk", "coarse", "fine"))

    def filled(flags):
        assert main(f"fill {flags} -o out.csv -q".split()) == 0
        return pd.read_csv("out.csv", index_col="time", parse_dates=True)

    helped = filled("old.csv --save run.stsrgl --snippet again.py")
    assert list(helped) == SITES and error(helped) < 1.6 * HELPED
    np.testing.assert_allclose(runpy.run_path("again.py")["filled"], helped)
    assert error(filled("old.csv --alone")) > 0.9 * ALONE
    nightly = filled("new.csv --model run.stsrgl --check --save next.stsrgl --snippet next.py")
    assert error(nightly) < 1.6 * HELPED
    np.testing.assert_allclose(stsrgl.load("next.stsrgl").filled, nightly)
    np.testing.assert_allclose(runpy.run_path("next.py")["filled"], nightly)
    both = filled("old.csv --variable fine --variable junk --report report.html")
    assert list(both) == [f"{site}/{name}" for name in ("fine", "junk") for site in SITES]
    report = (tmp_path / "report.html").read_text()
    assert "Which variables move together" in report and "junk: which sensors" in report
