import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from stsrgl.dashboard.page import PAGES
from tests.browser.actions import idle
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
    expect(page.locator(".live canvas, h1, [role=tablist]").first).to_be_visible()
    idle(page)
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


@pytest.mark.parametrize("apart_ms", [0, 400])
def test_going_back_quickly_invents_no_setting_and_keeps_forward(page, server, apart_ms):
    explore = Explore(page, f"{server}/{SMALL}")
    seen = []
    for move in (
        lambda: explore.drag("series", 0.3, 0.6),
        lambda: explore.click("Restore"),
        lambda: page.get_by_role("slider", name="Arrow penalty").press("ArrowRight"),
        lambda: page.get_by_role("slider", name="Edge penalty").press("ArrowRight"),
    ):
        before = page.url
        explore.refit(move)
        expect(page).not_to_have_url(before)
        seen.append((page.url, explore.live.get_attribute("data-run")))

    for _ in range(3):
        page.go_back()
        page.wait_for_timeout(apart_ms)  # the visitor's pace; the checks wait on conditions
    for place, (url, run) in enumerate(seen):
        if place:
            page.go_forward()
        expect(explore.live).to_have_attribute("data-run", run)
        explore.settle()
        assert page.url == url


def test_back_is_followed_when_it_shares_a_message_with_the_live_view(page, server):
    # Streamlit sends the changes of one instant together, and then reruns only the first's part.
    page.add_init_script(
        """addEventListener("popstate", () =>
          [...document.querySelectorAll(".live button")]
            .find((button) => button.textContent.trim() === "Matrices").click())"""
    )
    explore = Explore(page, f"{server}/{SMALL}")
    run = explore.live.get_attribute("data-run")
    explore.slide("Sampling rate", "Home")
    page.go_back()
    expect(explore.live).to_have_attribute("data-run", run)


def test_a_slider_can_go_straight_back_to_the_value_that_back_undid(page, server):
    explore = Explore(page, f"{server}/{SMALL}")
    slider = page.get_by_role("slider", name="Arrow penalty")
    first = slider.get_attribute("aria-valuetext")
    explore.slide("Arrow penalty", "ArrowRight")
    expect(page).to_have_url(re.compile("alpha1=30"))
    page.go_back()
    expect(slider).to_have_attribute("aria-valuetext", first)
    slider.press("ArrowRight")
    expect(page).to_have_url(re.compile("alpha1=30"))
    explore.settle()
    expect(slider).to_have_attribute("aria-valuetext", "30")


def test_an_input_that_is_drawn_anew_is_never_on_show_twice(page, server):
    prolonged = []

    def relay(socket):
        def pass_on(message):
            if not (prolonged and ForwardMsg.FromString(message).HasField("script_finished")):
                socket.send(message)

        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket(re.compile("/_stcore/stream"), relay)
    explore = Explore(page, f"{server}/{SMALL}")
    slider = page.get_by_role("slider", name="Arrow penalty")
    first = slider.get_attribute("aria-valuetext")
    explore.slide("Arrow penalty", "ArrowRight")
    expect(page).to_have_url(re.compile("alpha1=30"))

    prolonged.append(True)  # from here on no script seems to end, as on a very slow server
    page.go_back()
    expect(slider.first).to_have_attribute("aria-valuetext", first)
    assert slider.count() == 1
    page.get_by_role("radio", name="Default (EM)").click()
    expect(page.get_by_role("slider", name=re.compile("Arrow penalty.*auto"))).to_be_attached()
    assert slider.count() == 1


def test_back_crosses_pages_and_each_address_has_the_scene(page, server):
    explore = Explore(page, f"{server}/{SMALL}")
    first, error = page.url, explore.score("mae")
    explore.slide("Sampling rate", "Home")
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page).to_have_url(re.compile(r"/data\?data=synthetic.*sampling_rate"))
    expect(explore.live).to_have_count(0)
    page.go_back()
    explore.settle()
    explore.refit(page.go_back)
    assert (page.url, explore.score("mae")) == (first, error)


def test_a_knock_out_that_the_table_does_not_have_gets_a_notice(page, server):
    link = "?data=pm10_germany_2003&rows=0-60&method=interpolation"
    Explore(page, f"{server}/{link}&out=nobody~0-5&out=DESH001~70-90&out=DESH001~5-9")
    for said in ("no sensor 'nobody'", "Rows 70-90"):
        expect(page.get_by_role("alert")).to_contain_text(said)
    expect(page).to_have_url(re.compile(r"rows=0-60&out=DESH001(~|%7E)5-9&method"))
