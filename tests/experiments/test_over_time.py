import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.experiments.link_changes import Shocks
from stsrgl.experiments.over_time import _steadied

NAMES, STEPS = list("abcdefghij"), 1600
CHAIN = list(zip("abcdefgh", "bcdefghi", strict=True))


def stretch(steps, edges, arrows, rng, tails=None):
    precision, transition = np.eye(len(NAMES)), 0.4 * np.eye(len(NAMES))
    for pair in edges:
        ends = [NAMES.index(name) for name in pair]
        precision[np.ix_(ends, ends)] += [[1.5, -1.5], [-1.5, 1.5]]
    for source, target in arrows:
        transition[NAMES.index(target), NAMES.index(source)] = 0.5
    series = rng.multivariate_normal(np.zeros(len(NAMES)), np.linalg.inv(precision), steps)
    if tails:
        series /= np.sqrt(rng.chisquare(tails, (steps, 1)) / tails)
    for step in range(1, steps):
        series[step] += transition @ series[step - 1]
    return series


def gappy(series, rng):
    return pd.DataFrame(series, columns=NAMES).mask(rng.random(series.shape) < 0.15)


@pytest.fixture(scope="module")
def switching():
    """Half-way, j leaves a for e, and the arrow b → h gives way to g → c."""
    rng = np.random.default_rng(0)
    halves = [
        stretch(STEPS // 2, [*CHAIN, edge], [arrow, "di"], rng)
        for edge, arrow in (("aj", "bh"), ("ej", "gc"))
    ]
    return stsrgl.graphs_over_time(stsrgl.fit(gappy(np.vstack(halves), rng)))


def periods_with(links, pair):
    """Faint links are left to chance: the true weights are 0.5 and more."""
    return set(
        links["period"][(links["source"] + links["target"] == pair) & (links["weight"] > 0.1)]
    )


@pytest.mark.parametrize(
    ("kind", "old", "new", "lasting"), [("edges", "aj", "ej", "cd"), ("arrows", "bh", "gc", "di")]
)
def test_links_come_and_go_at_the_switch(switching, kind, old, new, lasting):
    links, periods = getattr(switching, kind), switching.periods
    before = set(periods.index[periods["end"] < STEPS // 2])
    after = set(periods.index[periods["start"] >= STEPS // 2])
    assert len(before) == len(after) == 5
    assert before <= periods_with(links, old) <= set(periods.index) - after
    assert after <= periods_with(links, new) <= set(periods.index) - before
    assert periods_with(links, lasting) == set(periods.index)


def test_the_links_that_switched_are_those_that_differ_most_and_the_right_way(switching):
    found = switching.differences(0, -1)
    signs = {(row.kind, row.source + row.target): row.score > 0 for row in found[:4].itertuples()}
    assert signs == {
        ("edge", "aj"): False,
        ("edge", "ej"): True,
        ("arrow", "bh"): False,
        ("arrow", "gc"): True,
    }
    assert len(found) <= 6
    assert switching.differences(0, 4).empty
    assert len(switching.with_false_share(1).differences(0, -1)) == 45 + 90
    assert switching.differences(3, 3).empty


@pytest.mark.parametrize("trouble", ["none", "heavy tails", "a dead sensor", "a calmer half"])
def test_under_one_graph_no_more_links_differ_than_chance_allows(trouble):
    tests, early = [], np.arange(500) < 250
    for seed in range(12):
        rng = np.random.default_rng(seed)
        series = stretch(500, CHAIN, ["bh", "di"], rng, tails=4 * (trouble == "heavy tails"))
        table = gappy(series, rng)
        if trouble == "a dead sensor":
            table.loc[250:, "d"] = np.nan
        if trouble == "a calmer half":
            table.loc[250:] *= 0.4
        settings = tests[0][0] if tests else None
        fit = stsrgl.fit(table, settings=settings)
        tests.append((fit.settings, Shocks.of(fit).tests(early, ~early)))
    every = pd.concat([each for _, each in tests], keys=range(len(tests)), names=["seed", None])
    assert (every["p_value"] < 0.05).groupby(every["kind"]).mean().between(0.02, 0.075).all()
    # A tenth of the 24 lists may hold anything; over five would happen 3 times in 100.
    assert (every.groupby(["seed", "kind"])["q_value"].min() <= 0.1).sum() <= 5


def test_a_link_neither_blinks_on_nor_off_for_one_period():
    held = ["ab", "ab", "ac", "ab", "ab"]
    lists = [pd.DataFrame({"source": [a], "target": [b], "weight": [1.0]}) for a, b in held]
    steadied = _steadied(lists)
    assert list(steadied["period"]) == [0, 1, 2, 3, 4]
    assert set(steadied["target"]) == {"b"}


def test_periods_are_dated_and_a_window_without_readings_has_no_links():
    rng = np.random.default_rng(0)
    table = gappy(stretch(640, CHAIN, [], rng), rng)
    table.index = pd.date_range("2020-01-01", periods=640)
    table.iloc[160:480] = np.nan
    graphs = stsrgl.graphs_over_time(stsrgl.fit(table), window=160)
    assert list(graphs.periods.iloc[0]) == list(table.index[[0, 159]])
    assert graphs.periods["end"].iloc[-1] == table.index[-1]
    assert 0 in set(graphs.edges["period"])
    assert 6 not in set(graphs.edges["period"])
    assert graphs.differences(0, 6).empty


def test_what_cannot_be_followed_gets_a_sentence(switching):
    table = np.random.default_rng(0).normal(size=(80, 3))
    with pytest.raises(stsrgl.InputError, match="from 30 to 40"):
        stsrgl.graphs_over_time(stsrgl.fit(table), window=60)
    with pytest.raises(stsrgl.InputError, match="60 time steps"):
        stsrgl.graphs_over_time(stsrgl.fit(table[:40]))
    with pytest.raises(stsrgl.InputError, match="period must be"):
        switching.differences(0, 99)


def test_a_calm_season_keeps_its_edges():
    rng = np.random.default_rng(0)
    table = gappy(stretch(800, CHAIN, [], rng), rng)
    table.loc[400:] *= 0.03
    edges = stsrgl.graphs_over_time(stsrgl.fit(table, noise=0.2)).edges
    last = edges[edges["period"] == 12]
    assert set(zip(last["source"], last["target"], strict=True)) >= set(CHAIN)
