"""The lessons' sentences follow their results."""

import re
from dataclasses import replace

import pytest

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
from tests.lessons.lesson_results import result_of


@pytest.mark.parametrize(
    ("edges", "finding"),
    [
        (smoothness.PAIRS, "all three signals have roughness **50.0**"),
        (((0, 1), (1, 2), (3, 4)), "**2 pieces**"),
        (((0, 1), (1, 2), (2, 3), (3, 4)), "from **3.8** to **36.2**. The ramp pays 4"),
        (((0, 1), (0, 4)), "more than 1-5"),
    ],
)
def test_the_first_lesson_describes_the_graph_as_edited(edges, finding):
    assert finding in smoothness.findings(result_of(smoothness.smoothness, edges))


def test_the_graph_that_matters_more_is_the_one_with_the_lower_error():
    result = result_of(two_graphs.two_graphs, two_graphs.SCATTERED)
    assert "the **edges** matter more" in two_graphs.findings(result)
    swapped = {"Edges": result.demos["Arrows"], "Arrows": result.demos["Edges"]}
    swapped = replace(result, demos=result.demos | swapped)
    assert "the **arrows** matter more" in two_graphs.findings(swapped)


def test_every_block_update_is_reported_with_its_objective_and_a_rise_would_be_counted():
    steps = result_of(blocks.block_steps)
    for at, step in enumerate(steps[1:], start=1):
        said = blocks.findings(steps[: at + 1])
        assert f"Round {(at + 2) // 3}, block ${'XAw'[(at - 1) % 3]}$" in said
        assert f"**{step.objective:,.0f}**, with no rises" in said
    risen = [*steps[:2], replace(steps[2], objective=steps[0].objective)]
    assert "with 1 rise on the way" in blocks.findings(risen)


@pytest.mark.parametrize("name", knobs.VALUES)
def test_each_value_of_a_setting_is_reported_with_its_own_error(name):
    result = result_of(knobs.sweep, name)
    assert knobs.papers_value(name) in result.demos
    for value, demo in result.demos.items():
        assert f"The fill error is {demo.error:.2f}" in knobs.findings(result, value)


def test_heavy_damping_is_said_to_run_out_of_iterations():
    result = result_of(knobs.sweep, "tau")
    assert "comes within 1%" in knobs.findings(result, 0.1)
    assert "run out" in knobs.findings(result, 10_000.0)


def test_l1_is_never_said_to_thin_and_the_logarithm_always():
    paths = result_of(sparsity.penalty_paths)
    said = [sparsity.findings(paths, alpha) for alpha in sparsity.PENALTIES]
    assert "ℓ1 hardly changes it" in said[0] and "ℓ1 **thickens**" in said[-1]
    assert all("ℓ1 **thins**" not in each and "logarithm **thins**" in each for each in said)


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({}, r"gives back the map.*\*\*7\d%\*\* points east\. The weather moves east"),
        ({"eastward": 0.52}, "no clear direction"),
        ({"eastward": 0.3}, "against the wind"),
        ({"positive_arrows": 2}, "2 positive arrows: too few"),
        ({"explained": 0.4}, r"a poor map.*\*\*40%"),
    ],
)
def test_the_weather_is_said_to_move_east_only_where_the_arrows_do(changes, finding):
    result = replace(result_of(weather.weather, "bsum", "All year"), **changes)
    assert re.search(finding, weather.findings(result), re.DOTALL)


def test_a_blackouts_fills_are_ranked_against_the_straight_line():
    result = result_of(pitfalls.blackout, 7)
    hard, easy = (replace(result, line_error=error) for error in (0.1, 100.0))
    assert pitfalls.blackout_findings(hard).count("worse than the line") == 2
    assert pitfalls.blackout_findings(easy).count("better than the line") == 2


def test_a_station_that_nobody_leads_any_more_is_said_to_have_no_leader():
    first, second, *_ = result_of(pitfalls.stand_ins)
    assert f"**{second.weight:.2f}**" in pitfalls.causes_findings([first, second])
    alone = replace(second, leader=None)
    assert "no station leads" in pitfalls.causes_findings([first, alone])


@pytest.mark.parametrize(("real", "verdict"), [(True, "too cautious"), (False, "too bold")])
def test_chances_that_miss_the_count_of_false_edges_are_said_to(real, verdict):
    result = result_of(chances.chances)
    assert verdict in chances.findings(replace(result, edges=result.edges.assign(real=real)), 0.2)
