from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stsrgl
from benchmarks.links import (
    UNRELATED_KINDS,
    between_sensors,
    links_without_last_rows,
    of_family,
    of_other_kind,
    quick_fit,
    unrelated_links,
)
from stsrgl.data.damage import Damage, damage
from stsrgl.data.samples import sample
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import graph_scores
from stsrgl.known_links import NO_RULES
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.estimate import rounds
from stsrgl.methods.em.links.arrows import ArrowRegression
from stsrgl.methods.em.links.completed import Completed
from stsrgl.methods.em.links.mixture import link_chances
from stsrgl.methods.em.scale import ModelScale
from stsrgl.solvers.descent import after


def test_arrows_that_lie_apart_from_the_edges_are_found():
    known = of_family("apart", 24, 2000, seed=1)
    _, _, f_score, false_share = known.scores(quick_fit(known.table))
    assert f_score > 0.9
    assert false_share < 0.2


@pytest.mark.parametrize("steps", [300, 5000])
def test_correlated_shocks_are_not_taken_for_arrows(steps):
    fit = quick_fit(of_other_kind("no arrows", 1, 12, steps).table)
    assert len(fit.edges) > 10
    assert between_sensors(fit).empty


@pytest.mark.parametrize("kind", UNRELATED_KINDS)
def test_unrelated_series_get_no_links_to_speak_of(kind):
    assert unrelated_links(kind, seed=1) <= 3


@pytest.mark.parametrize("name, sensors", [("pm10_germany_2003", 25), ("us_stations_2025", 144)])
def test_dropping_the_last_days_of_a_real_table_keeps_its_arrows(name, sensors):
    table = sample(name).values.iloc[:, :sensors]
    arrows, in_both, in_either = links_without_last_rows(table)[0]
    assert arrows > 10
    assert in_both / in_either >= 0.75


def test_the_allowance_for_noise_does_not_follow_the_models_own_arrows():
    dataset = generate(Synthetic("apart", 12, 500, seed=1))
    values = dataset.values.to_numpy()
    readings = ModelScale.of(values).standardise(values)
    settings = quick_fit(dataset.values).settings
    table = Completed.of(after(4, rounds(readings, Clock.of(dataset.values.index), settings)))
    start = np.zeros_like(table.transition)
    first, second = (
        ArrowRegression(each, start, start + 2).effects()
        for each in (table, replace(table, transition=table.transition / 2))
    )
    allowance = first.noisiest - first.noiseless
    assert np.abs(allowance).max() > 0.05
    np.testing.assert_allclose(second.noisiest - second.noiseless, allowance, atol=1e-9)


def test_a_third_lag_that_the_model_lacks_is_not_taken_for_arrows_at_the_second():
    series = np.random.default_rng(0).normal(size=(3000, 12))
    for t in range(3, len(series)):
        series[t] += 0.6 * series[t - 1] + 0.3 * np.roll(series[t - 3], 1)
    fit = stsrgl.fit(series, correction=False, lags=2)
    assert len(between_sensors(fit)) <= 2


def test_a_small_dense_graph_gets_few_false_edges_and_ranks_the_rest_well():
    known = of_family("erdos-renyi", 30, 240, seed=1)
    fit = quick_fit(known.table)
    assert known.scores(fit)[1] <= 0.2
    assert known.scores(fit.with_false_share(0.4))[0] > 0.56


def test_the_hubs_of_the_papers_generator_keep_their_weight():
    dataset = generate(Synthetic("barabasi-albert", 50, 1000, seed=1))
    table = damage(dataset.values, Damage()).table
    ours, theirs = (
        graph_scores(fit, dataset, "paper")["laplacian_relerr"]
        for fit in (quick_fit(table), stsrgl.fit(table, "bsum", standardize=False))
    )
    assert ours < min(theirs, 0.4)


def test_chances_and_intervals_hold_on_tables_that_break_the_model():
    arrows = []
    for seed, kind in enumerate(
        ["heavy tails", "two lags", "negative edges", "changing volatility"]
    ):
        known = of_other_kind(kind, seed, steps=400)
        arrows.append(known.judged(quick_fit(known.table).with_false_share(1))[1])
    arrows = pd.concat(arrows)
    is_real, sure = arrows["truth"] != 0, arrows["chance"] > 0.9
    assert is_real[sure].mean() > 0.95
    assert is_real[~sure].mean() == pytest.approx(arrows["chance"][~sure].mean(), abs=0.12)
    assert 0.85 < arrows["truth"].between(arrows["lower"], arrows["upper"])[sure].mean() < 0.99


@pytest.mark.parametrize(("along", "elsewhere"), [(0.8, 0.0), (0.03, 0.03)])
def test_what_an_edge_says_of_an_arrow_is_learned_from_the_scores(along, elsewhere):
    rng, n = np.random.default_rng(0), 120
    edges = np.triu(rng.random((n, n)) < 0.1, 1)
    edge_scores = np.triu(7 * edges + rng.standard_normal((n, n)), 1)
    edges |= edges.T
    real = rng.random((n, n)) < np.where(edges, along, elsewhere)
    scores = rng.standard_normal((n, n)) * np.where(real, 3, 1)
    chances = link_chances(edge_scores + edge_scores.T, scores, False, *vars(NO_RULES).values())
    assert chances.arrows[edges].mean() == pytest.approx(along, abs=0.05 + along / 10)
    apart = ~edges & ~np.eye(n, dtype=bool)
    assert chances.arrows[apart].mean() == pytest.approx(elsewhere, abs=0.015)


@pytest.mark.parametrize("steps, sensors", [(90, 5), (90, 12), (365, 30)])
def test_sensors_that_all_move_together_are_all_linked(made, steps, sensors):
    fit = stsrgl.fit(made.holes(made.dated(made.weather(steps, sensors, 0.3, 0.92)), 0.1))
    assert nx.is_connected(fit.undirected)
