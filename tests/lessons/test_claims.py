"""Each lesson's claims, against closed forms, the real algorithm, and its own experiment."""

from functools import cache
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import poisson

import stsrgl
from stsrgl.data.synthetic import generate
from stsrgl.lessons import (
    blocks,
    chances,
    knobs,
    pitfalls,
    smoothness,
    sparsity,
    two_graphs,
    weather,
)
from stsrgl.lessons.demo import MIDWEST, STATIONS, drawn
from tests.lessons.lesson_results import result_of

PATH = ((0, 1), (1, 2), (2, 3), (3, 4))


@cache
def graphs_on_five_nodes():
    """The empty and the complete graph, and one of each size between."""
    rng = np.random.default_rng(0)
    return [
        tuple(smoothness.PAIRS[at] for at in sorted(rng.choice(10, size, replace=False)))
        for size in range(11)
    ]


def test_a_paths_smoothest_and_roughest_signals_cost_its_known_eigenvalues():
    result = result_of(smoothness.smoothness, PATH)
    low, high = 2 - 2 * np.cos(np.pi * np.array([1, 4]) / 5)
    assert result.smoothest.roughness == pytest.approx(10 * low)
    assert result.roughest.roughness == pytest.approx(10 * high)
    assert result.ramp.roughness == 4


@pytest.mark.parametrize("edges", graphs_on_five_nodes())
def test_signals_of_one_size_lie_between_the_smoothest_and_the_roughest(edges):
    result = result_of(smoothness.smoothness, edges)
    graph = nx.Graph(edges)
    graph.add_nodes_from(range(5))
    for signal in (result.smoothest, result.ramp, result.roughest):
        x = signal.values
        assert (x.sum(), x @ x) == pytest.approx((0, 10))
        assert signal.roughness == pytest.approx(x @ nx.laplacian_matrix(graph, range(5)) @ x)
    low, high = result.smoothest.roughness, result.roughest.roughness
    assert (low, high) == pytest.approx(10 * nx.laplacian_spectrum(graph)[[1, -1]])
    assert result.pieces == nx.number_connected_components(graph)
    assert (low < 1e-9) == (result.pieces > 1)


@pytest.mark.parametrize("edges", graphs_on_five_nodes())
def test_the_recipe_for_explore_has_the_edited_edges_and_only_what_joins_the_pieces(edges):
    result = result_of(smoothness.smoothness, edges)
    made = set(
        zip(*np.nonzero(np.triu(generate(result.scene.synthetic).laplacian, 1)), strict=True)
    )
    assert made == set(edges) if result.pieces == 1 else made > set(edges)


@pytest.mark.parametrize("gaps", two_graphs.GAPS)
def test_a_graph_that_is_switched_off_has_no_links(gaps):
    demos = result_of(two_graphs.two_graphs, gaps).demos
    assert demos["Both"].edges and demos["Both"].arrows
    assert demos["Edges"].arrows == demos["Neither"].arrows == 0
    assert demos["Arrows"].edges == demos["Neither"].edges == 0


def test_edges_fill_single_readings_and_arrows_fill_whole_days():
    single, whole = (result_of(two_graphs.two_graphs, gaps) for gaps in two_graphs.GAPS)
    assert single.gain("Edges") > 0.25 > single.gain("Arrows")
    assert whole.gain("Arrows") > whole.gain("Edges")
    assert whole.gain("Both") > 0


def test_neighbours_change_together_and_the_far_east_follows_the_far_west():
    result = result_of(two_graphs.two_graphs, two_graphs.SCATTERED)
    assert result.near.peak == 0
    assert (result.far.first, result.far.second) == ("Ord", "Toledo")
    assert result.far.peak > 0


def test_the_towns_are_those_of_the_stations():
    names = stsrgl.sample(STATIONS).nodes["name"]
    assert all(names[station].startswith(town.upper()) for station, town in MIDWEST.items())


def test_three_block_updates_are_one_iteration_of_algorithm_1():
    steps = result_of(blocks.block_steps)
    table = steps[0].demo.damaged.table
    fits = list(stsrgl.stream(table, settings=steps[-1].demo.scene.settings))
    assert len(fits) == blocks.ROUNDS
    for step, fit in zip(steps[3::3], fits, strict=True):
        assert step.objective == pytest.approx(fit.snapshot.objective)
        for name in ("denoised", "transition", "laplacian"):
            pd.testing.assert_frame_equal(getattr(step.demo.fit, name), getattr(fit, name))


def test_each_update_moves_only_its_block_and_lowers_the_objective():
    steps = result_of(blocks.block_steps)
    views = {"signal": "denoised", "transition": "transition", "laplacian": "laplacian"}
    for before, after in pairwise(steps):
        moved = [
            block
            for block, name in views.items()
            if not getattr(before.demo.fit, name).equals(getattr(after.demo.fit, name))
        ]
        assert moved == [after.block]
        assert after.objective < before.objective
        assert not after.demo.weights[before.demo.weights == 0].any()
    fall = steps[0].objective - steps[-1].objective
    assert sum(blocks.savings(steps).values()) == pytest.approx(fall)
    start = steps[0].demo
    pd.testing.assert_frame_equal(start.fit.filled, start.fit.table.fillna(start.fit.table.mean()))
    assert steps[-1].demo.error < start.error


def along(name, measure):
    return np.array([measure(each) for each in result_of(knobs.sweep, name).demos.values()])


def test_a_larger_sigma_lets_the_signal_leave_the_readings():
    assert (np.diff(along("noise", knobs.departure)) > 0).all()


def test_alpha0_lightens_the_edges_without_removing_any_and_costs_arrows():
    assert (np.diff(along("alpha0", lambda each: each.total_weight)) < 0).all()
    assert len(set(along("alpha0", lambda each: each.edges))) == 1
    assert (np.diff(along("alpha0", lambda each: each.arrows)) <= 0).all()


def test_alpha1_removes_false_arrows_and_then_the_true_ones():
    true, false = along("alpha1", knobs.true_arrows), along("alpha1", knobs.false_arrows)
    assert (np.diff(true) <= 0).all() and (np.diff(false) <= 0).all()
    assert false[0] > true[0] > true[-1] == false[-1] == 0
    assert true[-2] > false[-2]


def test_tau_sets_the_pace_and_not_the_goal():
    assert (np.diff(along("tau", knobs.final_objective)) >= -1e-6).all()
    table = result_of(knobs.sweep, "tau").demos[50.0].damaged.table
    quick, slow = (stsrgl.fit(table, "bsum", tau=tau, max_iter=3000) for tau in (0.1, 300))
    assert slow.snapshot.objective == pytest.approx(quick.snapshot.objective, rel=2e-3)


def test_l1_only_adds_edges_and_the_logarithm_only_removes_them():
    paths, penalties = result_of(sparsity.penalty_paths), (0.0, *sparsity.PENALTIES)
    lasso, logarithm = (
        np.array([paths[method, alpha].edges for alpha in penalties])
        for method in (sparsity.LASSO, sparsity.LOGARITHM)
    )
    assert (np.diff(lasso) >= 0).all() and lasso[-1] > 1.5 * lasso[0]
    assert (np.diff(logarithm) <= 0).all() and logarithm[-1] < lasso[0] / 2


def test_a_large_l1_penalty_gives_the_complete_graph():
    table = generate(sparsity.GRID).values
    assert len(stsrgl.fit(table, sparsity.LASSO, alpha=100).edges) == 25 * 24 / 2


def test_a_layout_from_a_grids_edges_is_that_grid_however_it_is_turned():
    points = np.array([(x, y) for x in range(-4, 5) for y in range(-2, 3)], dtype=float)
    weights = (squareform(pdist(points)) == 1).astype(float)
    turned = 3 * points @ [[0.6, 0.8], [0.8, -0.6]]
    redrawn = weather.aligned(weather.layout_from(weights), turned)
    assert ((redrawn - turned) ** 2).sum() < 0.05 * (turned**2).sum()


def test_algorithm_1_gives_back_the_map_and_three_quarters_of_its_arrow_weight_points_east():
    result = result_of(weather.weather, "bsum", "All year")
    arrows = result.demo.fit.arrows.query("weight > 0 and source != target")
    longitude = result.demo.dataset.nodes["longitude"]
    east = arrows["target"].map(longitude) > arrows["source"].map(longitude)
    assert result.eastward == pytest.approx(arrows["weight"][east].sum() / arrows["weight"].sum())
    assert result.positive_arrows == len(arrows)
    assert 0.7 < result.eastward < 0.8
    assert result.rose[: weather.SECTORS // 2].sum() == pytest.approx(result.eastward, abs=0.01)
    assert result.explained > 0.85
    assert result.partner_km < result.any_pair_km / 5


def test_em_also_joins_near_stations_and_points_east():
    result = result_of(weather.weather, "em", "All year")
    assert result.partner_km < result.any_pair_km / 5
    assert result.eastward > 0.55


def test_the_noise_lessons_sensors_are_as_good_as_uncorrelated():
    scene = pitfalls.noise_scene("em")
    dataset, damaged = drawn(scene)
    for truth in (dataset.laplacian, dataset.transition):
        assert np.count_nonzero(truth) == np.count_nonzero(np.diag(truth))
    table = damaged.table
    correlations = [table[a].corr(table[b]) for a, b in combinations(table, 2)]
    assert np.std(correlations) == pytest.approx(len(table) ** -0.5, rel=0.2)


def test_on_noise_algorithm_1_draws_a_connected_graph_and_em_next_to_nothing():
    demos = result_of(pitfalls.pure_noise)
    assert nx.is_connected(demos["bsum"].fit.undirected)
    assert demos["em"].edges + demos["em"].arrows <= 3


@pytest.mark.parametrize("steps", pitfalls.DRIVER_STEPS)
def test_hiding_the_hub_joins_its_neighbours_however_long_the_record(steps):
    result = result_of(pitfalls.hidden_driver, steps)
    assert nx.is_tree(nx.from_numpy_array(result.seen.true_weights))
    assert result.hub not in result.unseen.dataset.values
    assert result.false_ties(result.unseen) > result.false_ties(result.seen)


@pytest.mark.parametrize("method", pitfalls.METHODS)
def test_a_short_record_gives_a_worse_graph(method):
    short, long = (result_of(pitfalls.few_steps, steps)[method].marks for steps in (10, 300))
    assert short.found + short.missed == 24
    poor, good = (2 * m.found / (2 * m.found + m.missed + m.false) for m in (short, long))
    assert poor < 0.5 < good


@pytest.mark.parametrize("days", pitfalls.BLACKOUT_DAYS)
def test_in_a_blackout_algorithm_1_stays_near_the_years_mean_and_loses_to_em(days):
    result = result_of(pitfalls.blackout, days)
    paper, em = result.demos["bsum"], result.demos["em"]
    assert len(result.rows) == days
    level = paper.fit.filled.iloc[result.rows].mean(axis=1)
    assert np.abs(level - paper.fit.table.mean().mean()).max() < 2
    assert paper.error > max(em.error, result.line_error)


def test_another_station_takes_over_the_arrow_of_one_that_is_removed():
    first, second, *_ = result_of(pitfalls.stand_ins)
    assert first.weight == first.demo.leads.max()
    assert first.leader not in second.demo.dataset.values
    assert second.weight > first.demo.fit.transition.loc[first.follower, second.leader]


@pytest.mark.parametrize("share", chances.SHARES)
def test_the_false_edges_are_no_more_than_their_chances_allow(share):
    result = result_of(chances.chances)
    drawn = result.drawn(share)
    assert len(drawn) == result.at(share).edges
    assert (1 - drawn["chance"]).mean() <= share
    assert (~drawn["real"]).sum() <= poisson.ppf(0.99, share * len(drawn))


def test_likelier_edges_are_real_more_often_and_a_stricter_share_misses_more():
    result = result_of(chances.chances)
    bins = result.by_chance
    assert np.average((bins["real"] - bins["chance"]).abs(), weights=bins["count"]) < 0.15
    found = [result.drawn(share)["real"].sum() for share in chances.SHARES]
    assert found == sorted(found) and found[0] < 0.8 * found[-1]
