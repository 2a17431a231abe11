"""An address opens a lesson, and its links repeat its fits."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from stsrgl.dashboard.learn.menu import LESSONS
from stsrgl.dashboard.sources import public_sources
from stsrgl.dashboard.url import from_query, to_query
from stsrgl.data.samples import app_folder
from stsrgl.lessons import blocks, chances, knobs, pitfalls, smoothness, sparsity, two_graphs
from tests.lessons.lesson_results import result_of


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
        ({"lesson": "chances", "share": "0.5"}, "Accepting 50%"),
    ],
)
def test_an_address_opens_a_lesson_at_the_end_of_its_controls(query, finding):
    app = opened("learn", query)
    assert app.title[0].value == LESSONS[query["lesson"]].title
    assert finding in words(app)
    assert app.latex and app.get("bidi_component")
    assert app.get("link_button")[0].proto.url.startswith("./?data=")


def test_nonsense_in_the_address_opens_the_first_lesson_with_a_notice():
    app = opened("learn", {"lesson": "![x](y)", "edge": "9-9"})
    assert app.title[0].value == LESSONS["laplacian"].title
    assert "does not exist" in app.warning[0].value
    assert "On your 5 edges" in words(app)


LINKED = {
    "edges only": lambda: result_of(two_graphs.two_graphs, "Whole days").demos["Edges"],
    "second round": lambda: result_of(blocks.block_steps)[6].demo,
    "a setting": lambda: result_of(knobs.sweep, "alpha1").demos[5.0],
    "logarithm": lambda: result_of(sparsity.penalty_paths)[sparsity.LOGARITHM, 0.1],
    "noise": lambda: result_of(pitfalls.pure_noise)["em"],
    "hidden driver": lambda: result_of(pitfalls.hidden_driver, 300).unseen,
    "few steps": lambda: result_of(pitfalls.few_steps, 10)["em"],
    "chances": lambda: result_of(chances.chances).at(0.1),
    "blackout": lambda: result_of(pitfalls.blackout, 7).demos["bsum"],
}


@pytest.mark.parametrize("name", LINKED)
def test_explore_gives_the_lessons_own_fit(name):
    demo = LINKED[name]()
    app = opened("explore", to_query(demo.repeatable))
    assert not app.warning
    fit = app.session_state["explore.solved"][1]
    pd.testing.assert_frame_equal(fit.table, demo.damaged.table, check_freq=False)
    pd.testing.assert_frame_equal(fit.laplacian, demo.fit.laplacian, atol=1e-4, rtol=1e-3)


def test_a_link_can_carry_the_sparsest_and_the_densest_edited_graph():
    for edges in ((), smoothness.PAIRS):
        scene = result_of(smoothness.smoothness, edges).scene
        assert from_query(to_query(scene), public_sources()) == (scene, [])


def late_ending_script():
    import threading
    from unittest.mock import patch

    from stsrgl.dashboard import jobs
    from stsrgl.dashboard.learn.two_columns import TwoColumns

    may_end, follow = threading.Event(), jobs.follow

    def experiment():
        yield 0.5
        may_end.wait(60)
        return "Finished"

    def follow_once_over(job, **options):
        may_end.set()
        job.wait(60)
        follow(job, **options)

    board = TwoColumns.draw("A lesson")
    with patch.object(jobs, "follow", follow_once_over):
        board.report(board.result(experiment, shared=False) or "No result")


def test_an_experiment_that_ends_just_before_its_bar_is_up_is_shown():
    app = AppTest.from_function(late_ending_script, default_timeout=120).run()
    assert app.markdown[0].value == "Finished"
