"""Every page shows the visitor's files, settings and options that it says it shows."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from stsrgl.cli import main
from stsrgl.storage import load_run
from tests.browser.actions import download, give, idle, open_tab
from tests.browser.test_results import VERDICT

pytestmark = pytest.mark.browser

PLACES = "id,lat,lon\na,50,8\nb,51,9\nc,52,7\n"
CUT = "time,a,b\n2021-03-01,1,2\n2021-03-02,3,4\n2021-03-03,5"
UNCLEAR = "time,a,b\n01/03/2021,1,2\n02/03/2021,3,4\n03/03/2021,5,6\n"


def table(start="2023-01-01", steps=60, names="abc"):
    rng = np.random.default_rng(steps)
    values = 12 + rng.normal(size=(steps, 1)).cumsum(axis=0) + rng.normal(size=(steps, 3)) / 3
    made = pd.DataFrame(values.round(2), pd.date_range(start, periods=steps), list(names))
    made.iloc[10:20, 0] = made.iloc[30:32, 1] = np.nan
    return made.rename_axis("time")


def see(page, text):
    expect(page.get_by_test_id("stMain").get_by_text(text).first).to_be_visible()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_title(f"{name} · STSRGL")
    idle(page)


def field(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


@pytest.fixture
def mine(page, server):
    """The Data page, with a file open."""
    page.goto(f"{server}/data?data=pm10_germany_2003")
    see(page, "53 sensors")
    give(page, "mine.csv", table())
    see(page, "3 sensors × 60 time steps")
    return page


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    table().to_csv(folder / "first.csv")
    options = ["--max-gap", "5", "--limit", "12.5", "--level", "0.85", "-q"]
    assert main(["fill", f"{folder}/first.csv", "--save", f"{folder}/a.stsrgl", *options]) == 0
    return folder / "a.stsrgl"


@pytest.mark.parametrize(
    ("remover", "content", "cause"), [("Close", CUT, "cut short"), ("mine.csv", UNCLEAR, "2021")]
)
def test_a_file_that_is_not_read_leaves_no_earlier_one_on_show(mine, remover, content, cause):
    mine.get_by_role("button", name=re.compile(f"{remover}$")).last.click()
    see(mine, "53 sensors")
    give(mine, "next.csv", content)
    expect(mine.get_by_role("alert")).to_contain_text(cause)
    for name in ("Results", "Explore", "Compare"):
        go(mine, name)
        see(mine, "has not been read. next.csv")
        expect(mine.get_by_text("mine.csv")).to_have_count(0)
        expect(mine.locator(".live, [role=tab]")).to_have_count(0)


def test_pages_name_their_data_and_say_when_an_upload_is_gone(mine):
    go(mine, "Graph learning")
    mine.get_by_role("radio", name="Loaded table").click()
    see(mine, "mine.csv")
    for name in ("Compare", "Explore", "Results"):
        go(mine, name)
        see(mine, "mine.csv")
        expect(mine).to_have_url(re.compile("data=upload"))
    mine.reload()
    see(mine, "Your uploaded file is gone")
    expect(mine.get_by_role("tab")).to_have_count(0)
    go(mine, "Data")
    give(mine, "again.csv", table())
    see(mine, "3 sensors × 60 time steps")


def test_a_saved_run_keeps_its_options_and_leaves_none_to_the_next_file(mine, saved, tmp_path):
    give(mine, "renamed.zip", saved.read_bytes(), field=1)
    see(mine, "This is a saved run")
    go(mine, "Results")
    see(mine, "Filled 2 of 180 cells")
    see(mine, "The 85% intervals")
    expect(field(mine, "Limit")).to_have_value("12.5")
    open_tab(mine, "Download")
    first, again = load_run(saved), load_run(download(mine, "Saved run", tmp_path))
    assert (again.options, again.decisions) == (first.options, first.decisions)

    go(mine, "Data")
    give(mine, "second.csv", table(steps=70))
    see(mine, "70 time steps")
    go(mine, "Results")
    see(mine, "Filled 12 of 210 cells")
    see(mine, "The 90% intervals")
    expect(mine.get_by_text("with default settings")).to_be_visible()
    expect(field(mine, "Limit")).to_have_value("")


def test_a_download_has_what_was_typed_without_enter(mine, tmp_path):
    go(mine, "Results")
    see(mine, VERDICT)
    open_tab(mine, "Download")
    see(mine, "All of these, zipped")
    field(mine, "Longest gap to fill").fill("5")
    filled = pd.read_csv(download(mine, "Filled table (.csv)", tmp_path), index_col=0)
    assert filled.isna().sum().tolist() == [10, 0, 0]
    field(mine, "Limit").press_sequentially("12,5")
    means = pd.read_csv(download(mine, re.compile("Means"), tmp_path))
    assert set(means["limit"]) == {12.5}
    run = load_run(download(mine, "Saved run", tmp_path))
    assert (run.options["limit"], run.options["max_gap"]) == (12.5, 5)

    field(mine, "Limit").fill("1,250")
    mine.keyboard.press("Enter")
    see(mine, "Write 1250 or 1.250")


def test_entering_a_limit_keeps_the_chosen_sensor(mine):
    go(mine, "Results")
    see(mine, VERDICT)
    sensor = open_tab(mine, "Means and limits").get_by_role("combobox", name="Sensor")
    sensor.click()
    mine.get_by_role("option", name="c", exact=True).click()
    field(mine, "Limit").fill("12")
    mine.keyboard.press("Enter")
    see(mine, "Days over 12")
    expect(sensor).to_have_value("c")


def test_the_visitor_says_whether_a_second_file_replaces_or_joins(mine):
    give(mine, "other.csv", table(steps=40))
    see(mine, "3 sensors × 40 time steps")
    go(mine, "Graph learning")
    go(mine, "Data")
    mine.get_by_text("is joined to it").click()
    give(mine, "later.csv", table("2023-02-10", 50))
    see(mine, "3 sensors × 90 time steps")
    give(mine, "unrelated.csv", table("2023-06-01", 45, "xyz"))
    expect(mine.get_by_role("alert")).to_contain_text("unrelated.csv")
    expect(mine.get_by_text("time steps, from")).to_have_count(0)
    mine.get_by_role("button", name="Join them anyway").click()
    see(mine, "6 sensors")
    mine.get_by_role("button", name=re.compile(r"unrelated\.csv$")).first.click()
    see(mine, "3 sensors × 90 time steps")


def test_a_file_in_the_wrong_field_is_recognised(mine, saved):
    give(mine, "places.csv", PLACES)
    see(mine, "Found coordinates for 3 of 3 sensors")
    give(mine, saved.name, saved.read_bytes())
    see(mine, "This is a saved run")
    go(mine, "Results")
    give(mine, "places.csv", PLACES)
    expect(mine.get_by_text("lists coordinates, and is not a saved run")).to_be_visible()
