import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.experiments import ranking as ranking_module

NOISE = {"twin": 0.1, "other twin": 0.1, "near": 0.5, "far": 1.5}


def network(steps=1200, seed=0):
    """Noisy copies of one white signal, and a loner that only its own past could predict."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=steps)
    table = pd.DataFrame(
        {name: signal + rng.normal(0, size, steps) for name, size in NOISE.items()}
    )
    loner = pd.Series(rng.normal(size=steps)).ewm(alpha=0.1).mean()
    return table.assign(loner=loner).mask(rng.random((steps, 5)) < 0.03)


@pytest.fixture(scope="module")
def ranking():
    return stsrgl.rank_sensors(stsrgl.fit(network()))


def test_the_hardest_to_rebuild_comes_first_and_its_own_past_does_not_help(ranking):
    assert list(ranking.index[:3]) == ["loner", "far", "near"]
    assert list(ranking["rank"]) == [1, 2, 3, 4, 5]
    assert ranking.loc["loner", "rebuilt"] == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("name", ["near", "far"])
def test_the_error_is_that_of_the_best_possible_estimate(ranking, name):
    left = 1 / (1 + sum(size**-2 for other, size in NOISE.items() if other != name))
    best = np.sqrt(2 / np.pi * (left + NOISE[name] ** 2))
    assert ranking.loc[name, "error"] == pytest.approx(best, rel=0.12)


def test_the_errors_foretell_those_on_readings_that_come_later(ranking):
    fit, later = stsrgl.fit(network()), network(seed=1)
    for name in NOISE:
        filled = fit.apply(later.drop(columns=name)).filled[name]
        error = (filled - later[name]).abs().mean()
        assert ranking.loc[name, "error"] == pytest.approx(error, rel=0.2)


def test_twins_are_never_removed_together(monkeypatch):
    monkeypatch.setattr(ranking_module, "_MOST_REMOVALS", 4)
    signals = np.random.default_rng(0).normal(size=(300, 6))
    table = np.tile(signals, 2) + np.random.default_rng(1).normal(0, 0.1, (300, 12))
    assert stsrgl.rank_sensors(stsrgl.fit(table))["rebuilt"].min() > 0.7


def test_units_change_no_rank_and_sensors_that_cannot_be_checked_come_last():
    table = network(300)
    plain = stsrgl.rank_sensors(stsrgl.fit(table))
    odd = table.assign(far=1000 * table["far"], empty=np.nan, constant=3.0)
    ranked = stsrgl.rank_sensors(stsrgl.fit(odd))
    assert list(ranked.index) == [*plain.index, "empty", "constant"]
    assert ranked.loc["far", "error"] == pytest.approx(1000 * plain.loc["far", "error"], rel=0.01)
    assert ranked.loc[["empty", "constant"], ["rank", "error"]].isna().all(axis=None)


def test_what_cannot_be_ranked_gets_a_sentence():
    with pytest.raises(stsrgl.InputError, match="two sensors"):
        stsrgl.rank_sensors(stsrgl.fit(network(50)[["far"]]))
    with pytest.raises(stsrgl.InputError, match='Method "em" does'):
        stsrgl.rank_sensors(stsrgl.fit(network(50), "bsum", max_iter=2))


def test_a_meter_is_judged_by_its_increments_and_an_angle_by_the_shorter_way_round():
    table = network(400).interpolate(limit_direction="both")
    table = table.assign(near=(10 + table["near"]).cumsum(), far=20 * table["twin"] % 360)
    ranked = stsrgl.rank_sensors(stsrgl.fit(table, quantities={"near": "meter", "far": "angle"}))
    assert ranked.loc["near", "error"] == pytest.approx(0.8 * NOISE["near"], rel=0.3)
    assert ranked.loc["far", "error"] < 10
