import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from tests.browser.actions import finished
from tests.browser.explore_page import SETTLED

pytestmark = pytest.mark.browser


def findings(page):
    return page.locator(".st-key-lesson-findings")


def press(page, label):
    page.locator(".st-key-lesson-bench, .st-key-lesson-menu").locator("button").get_by_text(
        label, exact=True
    ).filter(visible=True).click()


def shows(page, pattern):
    """Wait until the page has finished with a finding that matches, and return the match."""
    expect(findings(page)).to_contain_text(re.compile(pattern))
    finished(page)
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    expect(page.locator(".katex-error")).to_have_count(0)
    return re.search(pattern, findings(page).inner_text())


def test_a_teacher_gives_the_ten_minute_class(page, server):
    page.goto(f"{server}/learn")
    shows(page, "in one piece")
    press(page, "3-4")
    shows(page, "in 2 pieces")

    press(page, "2 · Two graphs")
    shows(page, "the edges matter more")
    press(page, "Whole days")
    shows(page, "whole days hidden")

    press(page, "3 · Algorithm 1")
    shows(page, "Round 1, block")
    press(page, "Update X")
    shows(page, "pulls the fills")
    press(page, "Update A")
    shows(page, "set to zero")

    press(page, "4 · Settings")
    shows(page, "At σ = 0.1")
    press(page, "α1")
    shows(page, r"At α1 = 20 the fit keeps \d+ arrows")
    page.get_by_role("slider", name="Value of α1").press("End")
    shows(page, "keeps no arrows")

    press(page, "5 · Sparsity")
    shows(page, "At α = 0.1")
    page.get_by_role("slider", name="Penalty α").press("End")
    edges = shows(page, r"At α = 1, ℓ1 thickens it to (\d+)")[1]
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open ℓ1 in Explore").click()
    explore = opened.value
    expect(explore.locator(SETTLED)).to_be_visible()
    expect(explore.locator(".pair figcaption").first).to_contain_text(f"{edges} edges")
    expect(explore.get_by_text("Part of this link was ignored")).to_have_count(0)
    explore.close()

    press(page, "6 · Weather")
    shows(page, r"7\d% points east")
    expect(page.get_by_role("link", name="Open this in Explore")).to_be_in_viewport()

    press(page, "7 · Pitfalls")
    shows(page, r"Algorithm 1 reports \d+ edges")
    for pitfall, finding in {
        "Hidden driver": "truly joined",
        "Few steps": "With 20 steps",
        "Blackout": "7 dark days",
        "Not causes": "strongest positive arrow",
    }.items():
        press(page, pitfall)
        shows(page, finding)

    press(page, "8 · Chances")
    few = int(shows(page, r"Accepting 10%, the fit draws (\d+)")[1])
    page.get_by_role("slider", name="Share of false links").press("End")
    assert int(shows(page, r"Accepting 50%, the fit draws (\d+)")[1]) > few


def test_the_address_gives_a_student_the_teachers_view(new_page, server):
    teacher, student = new_page(), new_page(viewport={"width": 390, "height": 844})
    teacher.goto(f"{server}/learn")
    shows(teacher, "in one piece")
    press(teacher, "4 · Settings")
    shows(teacher, "At σ")
    press(teacher, "α0")
    shows(teacher, "At α0")
    expect(teacher).to_have_url(re.compile("setting="))
    student.goto(teacher.url)
    shows(student, "At α0")
    assert findings(student).inner_text() == findings(teacher).inner_text()


def test_the_back_button_returns_to_the_lesson_before(page, server):
    page.goto(f"{server}/learn")
    shows(page, "in one piece")
    press(page, "5 · Sparsity")
    shows(page, "thickens")
    expect(page).to_have_url(re.compile("lesson=sparsity"))
    page.go_back()
    shows(page, "in one piece")


_NAME_BOXES = """names => names.filter((name) => name.textContent).map((name) => {
  const { left, top, right, bottom } = name.getBoundingClientRect();
  return [left, top, right, bottom];
})"""


@pytest.mark.parametrize("lesson", ["two-graphs", "algorithm", "pitfalls"])
def test_station_names_stay_apart_in_the_view_that_a_lesson_links_to(page, server, lesson):
    page.goto(f"{server}/learn?lesson={lesson}")
    if lesson == "pitfalls":
        press(page, "Blackout")
        shows(page, "7 dark days")
    link = page.get_by_role("link", name="in Explore").first
    page.goto(link.evaluate("link => link.href"))
    expect(page.locator(SETTLED)).to_be_visible()
    boxes = page.locator("[data-is=left] .textpoint text").evaluate_all(_NAME_BOXES)
    assert len(boxes) >= 10
    for one, other in combinations(boxes, 2):
        assert any(one[end + 2] <= other[end] or other[end + 2] <= one[end] for end in (0, 1))


ENDLESS_THE_FIRST_TIME = """
import time

import streamlit as st

from stsrgl.dashboard.learn.two_columns import TwoColumns

attempts = st.session_state.setdefault("attempts", [])


def experiment():
    attempts.append(None)
    while len(attempts) == 1:
        time.sleep(0.05)
        yield 0.5
    return f"Finished at attempt {len(attempts)}"


board = TwoColumns.draw("A lesson")
board.report(board.result(experiment) or "No result")
"""


def test_a_stopped_experiment_starts_over(page, tmp_path):
    (tmp_path / "lesson.py").write_text(ENDLESS_THE_FIRST_TIME)
    with serve(tmp_path / "lesson.py") as server:
        page.goto(server.url)
        page.get_by_test_id("stMain").get_by_role("button", name="Stop", exact=True).click()
        page.get_by_role("button", name="Start over").click()
        expect(findings(page)).to_have_text("Finished at attempt 2")
        page.close()
