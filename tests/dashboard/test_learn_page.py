"""The lessons' sentences follow their results, and their links repeat their fits."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from stsrgl.dashboard import learn
from stsrgl.dashboard.learn.board import scene_of
from stsrgl.dashboard.learn.menu import LESSONS
from stsrgl.dashboard.sources import public_sources
from stsrgl.dashboard.url import from_query, to_query
from stsrgl.data.samples import app_folder
from stsrgl.experiments.lessons import (
    blocks,
    knobs,
    pitfalls,
    smoothness,
    sparsity,
    two_graphs,
    weather,
)
from tests.experiments.lesson_results import result_of


def opened(page, query):
    app = AppTest.from_file(app_folder() / "pages" / f"{page}.py", default_timeout=120)
    app.session_state["navigated"] = True
    app.query_params.update(query)
    for job in app.run().session_state["jobs"].values():
        job.wait(120)
    assert not app.run().exception and not app.error
    return app


def words(app):
    return " ".join(each.value for each in app.markdown)


@pytest.mark.parametrize(
    ("query", "finding"),
    [
        ({"lesson": "laplacian", "edge": ""}, "With no edges"),
        ({"lesson": "two-graphs", "gaps": "Whole days", "model": "Neither"}, "whole days hidden"),
        ({"lesson": "algorithm", "step": "0"}, "The start"),
        ({"lesson": "settings", "setting": "α1", "value.alpha1": "100"}, "keeps **no arrows**"),
        ({"lesson": "settings", "setting": "τ", "value.tau": "0.1"}, "At τ = 0.1"),
        ({"lesson": "sparsity", "penalty": "1"}, "At α = 1, ℓ1 **thickens**"),
        ({"lesson": "pitfalls", "pitfall": "Few steps", "steps": "10"}, "With 10 steps"),
        ({"lesson": "pitfalls", "pitfall": "Blackout", "days": "30"}, "30 dark days"),
        ({"lesson": "pitfalls", "pitfall": "Not causes", "removed": "3"}, "Without"),
    ],
)
def test_an_address_opens_a_lesson_at_the_end_of_its_controls(query, finding):
    app = opened("learn", query)
    assert app.title[0].value == LESSONS[query["lesson"]].title
    assert finding in words(app)
    assert app.latex and app.get("plotly_chart")
    assert app.get("link_button")[0].proto.url.startswith("./?data=")


def test_nonsense_in_the_address_opens_the_first_lesson_with_a_notice():
    app = opened("learn", {"lesson": "![x](y)", "edge": "9-9"})
    assert app.title[0].value == LESSONS["laplacian"].title
    assert "does not exist" in app.warning[0].value
    assert "On your 5 edges" in words(app)


LINKED = {
    "edges only": lambda: result_of(two_graphs.two_graphs, "Whole days").outcomes["Edges"],
    "second round": lambda: result_of(blocks.block_steps)[6].outcome,
    "a setting": lambda: result_of(knobs.sweep, "alpha1").outcomes[5.0],
    "logarithm": lambda: result_of(sparsity.penalty_paths)[sparsity.LOGARITHM, 0.1],
    "noise": lambda: result_of(pitfalls.pure_noise)["em"],
    "hidden driver": lambda: result_of(pitfalls.hidden_driver, 300).unseen,
    "few steps": lambda: result_of(pitfalls.few_steps, 10)["em"],
    "blackout": lambda: result_of(pitfalls.blackout, 7).outcomes["bsum"],
}


@pytest.mark.parametrize("name", LINKED)
def test_explore_gives_the_lessons_own_fit(name):
    outcome = LINKED[name]()
    app = opened("explore", to_query(scene_of(outcome.repeatable)))
    assert not app.warning
    fit = app.session_state["explore.solved"][1]
    pd.testing.assert_frame_equal(fit.table, outcome.damaged.table, check_freq=False)
    pd.testing.assert_frame_equal(fit.laplacian, outcome.fit.laplacian, atol=1e-4, rtol=1e-3)


def test_a_link_can_carry_the_sparsest_and_the_densest_edited_graph():
    for edges in ((), smoothness.PAIRS):
        scene = scene_of(result_of(smoothness.smoothness, edges).setup)
        assert from_query(to_query(scene), public_sources()) == (scene, [])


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
    assert finding in learn.smoothness.findings(result_of(smoothness.smoothness, edges))


def test_the_graph_that_matters_more_is_the_one_with_the_lower_error():
    result = result_of(two_graphs.two_graphs, two_graphs.SCATTERED)
    assert "the **edges** matter more" in learn.two_graphs.findings(result)
    swapped = {"Edges": result.outcomes["Arrows"], "Arrows": result.outcomes["Edges"]}
    swapped = replace(result, outcomes=result.outcomes | swapped)
    assert "the **arrows** matter more" in learn.two_graphs.findings(swapped)


def test_every_block_update_is_reported_with_its_objective_and_a_rise_would_be_counted():
    steps = result_of(blocks.block_steps)
    for at, step in enumerate(steps[1:], start=1):
        said = learn.blocks.findings(steps[: at + 1])
        assert f"Round {(at + 2) // 3}, block ${'XAw'[(at - 1) % 3]}$" in said
        assert f"**{step.objective:,.0f}**, with no rises" in said
    risen = [*steps[:2], replace(steps[2], objective=steps[0].objective)]
    assert "with 1 rise on the way" in learn.blocks.findings(risen)


@pytest.mark.parametrize("name", knobs.VALUES)
def test_each_value_of_a_setting_is_reported_with_its_own_error(name):
    result = result_of(knobs.sweep, name)
    assert knobs.papers_value(name) in result.outcomes
    for value, outcome in result.outcomes.items():
        assert f"The fill error is {outcome.error:.2f}" in learn.knobs.findings(result, value)


def test_heavy_damping_is_said_to_run_out_of_iterations():
    result = result_of(knobs.sweep, "tau")
    assert "comes within 1%" in learn.knobs.findings(result, 0.1)
    assert "run out" in learn.knobs.findings(result, 10_000.0)


def test_l1_is_never_said_to_thin_and_the_logarithm_always():
    paths = result_of(sparsity.penalty_paths)
    said = [learn.sparsity.findings(paths, alpha) for alpha in sparsity.PENALTIES]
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
    assert re.search(finding, learn.weather.findings(result), re.DOTALL)


def test_a_blackouts_fills_are_ranked_against_the_straight_line():
    result = result_of(pitfalls.blackout, 7)
    hard, easy = (replace(result, line_error=error) for error in (0.1, 100.0))
    assert learn.pitfalls.blackout_findings(hard).count("worse than the line") == 2
    assert learn.pitfalls.blackout_findings(easy).count("better than the line") == 2


def test_a_station_that_nobody_leads_any_more_is_said_to_have_no_leader():
    first, second, *_ = result_of(pitfalls.stand_ins)
    assert f"**{second.weight:.2f}**" in learn.pitfalls.causes_findings([first, second])
    alone = replace(second, leader=None)
    assert "no station leads" in learn.pitfalls.causes_findings([first, alone])
