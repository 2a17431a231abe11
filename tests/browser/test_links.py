import re

import pytest
from playwright.sync_api import expect

from stsrgl.dashboard.page import PAGES
from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser

SMALL = "?data=synthetic&graph.sensors=8&graph.steps=80&method=bsum&max_iter=5"


@pytest.mark.parametrize("name", PAGES)
def test_a_direct_link_opens_its_page_on_a_fresh_server(page, fresh_server, name):
    page.goto(f"{fresh_server()}/{name}{SMALL}")
    expect(page).to_have_title(f"{PAGES[name]} · STSRGL")
    expect(page.get_by_test_id("stTopNavLink").filter(visible=True)).to_have_text(
        list(PAGES.values())
    )
    expect(page.locator(".live canvas, h1").first).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_text("Page not found")).to_have_count(0)


def test_the_back_button_undoes_a_move(page, server):
    explore = Explore(page, f"{server}/{SMALL}")
    error = explore.score("mae")
    explore.slide("Sampling rate", "Home")
    expect(page).to_have_url(re.compile("sampling_rate"))
    assert explore.score("mae") != error
    explore.refit(page.go_back)
    assert explore.score("mae") == error


def test_the_scene_survives_a_visit_to_another_page(page, server):
    explore = Explore(page, f"{server}/{SMALL}")
    explore.slide("Sampling rate", "ArrowLeft")
    error = explore.score("mae")
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(explore.live).to_have_count(0)
    page.get_by_role("link", name="Explore", exact=True).click()
    explore.settle()
    assert explore.score("mae") == error
    expect(page).to_have_url(re.compile(r"sampling_rate=0\.79"))
