import pytest
from playwright.sync_api import expect

from tests.browser.actions import give, idle
from tests.data.reading.made_files import network

pytestmark = pytest.mark.browser

HOSTILE = "![](http://example.invalid/x) <b>x</b>"


def open_data(page, server):
    page.goto(f"{server}/data?data=pm10_germany_2003")
    expect(page.get_by_text("53 sensors × 365 time steps")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)


def switch_away_and_back(page):
    for name, sign in (
        ("Compare", page.get_by_role("heading", name="Compare", exact=True)),
        ("Data", page.get_by_text("Coordinates (optional)")),
    ):
        page.get_by_role("link", name=name, exact=True).click()
        expect(sign).to_be_visible()
        idle(page)


def test_a_file_is_asked_about_corrected_and_kept_across_pages(page, server):
    table = network(12).rename(columns={"Zürich": HOSTILE})
    table.iloc[5, 0] = -9999
    open_data(page, server)
    give(page, "mine.csv", table.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y"))
    page.get_by_role("button", name="day-first: 1 March 2021").click()
    expect(page.get_by_text("3 sensors × 12 time steps")).to_be_visible()
    expect(page.get_by_text("Missing: 3 cells")).to_be_visible()

    decision = page.get_by_test_id("stHorizontalBlock").filter(has_text="Read -9999 as missing")
    decision.last.get_by_role("button", name="Change").click()
    page.get_by_test_id("stPopoverBody").get_by_role("combobox").click()
    page.get_by_role("option", name="none", exact=True).click()
    expect(page.get_by_text("Missing: 2 cells")).to_be_visible()

    give(page, "places.csv", "id,lat,lon\n007,50,8\nSão Paulo,51,9\n", field=1)
    expect(page.get_by_text("Found coordinates for 2 of 3 sensors")).to_be_visible()
    expect(page.locator("b", has_text="x")).to_have_count(0)

    switch_away_and_back(page)
    expect(page.get_by_role("button", name="mine.csv")).to_be_visible()
    expect(page.get_by_role("button", name="coordinates from places.csv")).to_be_visible()
    expect(page.get_by_text("Missing: 2 cells")).to_be_visible()


def test_a_faulty_file_gets_a_sentence_and_can_be_closed(page, server):
    open_data(page, server)
    give(page, "cut.csv", "time,a,b\n2021-03-01,1,2\n2021-03-02,3,4\n2021-03-03,5")
    expect(page.get_by_text("cut short in the middle of row 4")).to_be_visible()
    switch_away_and_back(page)
    page.get_by_test_id("stMain").get_by_role("button", name="Close", exact=True).click()
    expect(page.get_by_text("53 sensors × 365 time steps")).to_be_visible()


def test_a_quantity_is_shown_overruled_and_kept_in_the_address(page, server):
    open_data(page, server)
    page.get_by_role("tab", name="Quantities").click()
    expect(page.get_by_role("cell", name="bounded, 0 or more")).to_be_visible()
    page.get_by_role("combobox", name="Overrule for").click()
    page.get_by_role("option").filter(has_text="DE").first.click()
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Quantity").fill("0..500")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.get_by_role("cell", name="bounded, 0 to 500")).to_be_visible()
    page.wait_for_url("**quantity=*")
    page.reload()
    page.get_by_role("tab", name="Quantities").click()
    page.get_by_role("button", name="Undo your choices (1 sensor)").click()
    expect(page.get_by_role("cell", name="Set by you.")).to_have_count(0)
