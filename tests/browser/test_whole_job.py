"""The whole job: a file of several variables with faults, reviewed, refilled, saved, reopened."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.actions import download, finished, give, open_tab
from tests.browser.test_results import VERDICT

pytestmark = pytest.mark.browser

SITES = {
    "S1": "Harbour",
    "S2": "Old Town",
    "S3": "Airport",
    "S4": "Ring Road",
    "S5": "*Hill* <b>top</b>",
    "S6": "Mill Lane",
}
STUCK, STEP, SPIKE, GAP = slice(40, 65), slice(150, 190), 100, slice(200, 212)


@pytest.fixture
def truth():
    rng = np.random.default_rng(1)
    weather = 30 + 8 * np.sin(np.arange(240) / 5) + 4 * rng.normal(size=240)
    values = weather[:, None] + rng.normal(size=(240, 6)) + np.arange(6)
    return pd.DataFrame(values.round(2), pd.date_range("2023-01-01", periods=240), list(SITES))


@pytest.fixture
def readings(truth):
    table = truth.mask(np.random.default_rng(2).random(truth.shape) < [0, 0, 0, 0.05, 0.05, 0.05])
    table.iloc[STUCK, 0] = table.iloc[STUCK.start, 0]
    table.iloc[STEP, 1] += 12
    table.iloc[SPIKE, 2] += 45
    table.iloc[GAP, 3] = np.nan
    return table


@pytest.fixture
def network_file(truth, readings, tmp_path):
    noise = np.random.default_rng(3).normal(size=truth.shape)
    variables = {"PM2.5 (µg/m³)": readings, "PM10 (µg/m³)": (1.6 * truth + noise).round(1)}
    rows = pd.DataFrame({name: table.stack() for name, table in variables.items()})
    rows = rows.rename_axis(["date", "site id"]).reset_index()
    number = rows["site id"].str[1].astype(int)
    rows["site name"] = rows["site id"].map(SITES)
    rows["latitude"], rows["longitude"] = 45 + number % 3 / 5, 9 + number / 7
    rows.to_csv(tmp_path / "network.csv", index=False)
    return tmp_path / "network.csv"


def expect_drawn(page, name, count):
    """Wait until the series has `count` points of one kind."""
    page.wait_for_function(
        """([name, count]) => {
            const chart = document.querySelector(".st-key-results-series .js-plotly-plot");
            const trace = chart?._fullData?.find((each) => each.name === name);
            return chart?._fullData && (trace?.y.length ?? 0) === count;
        }""",
        arg=[name, count],
    )


def card(page, words):
    cards = page.get_by_role("tabpanel", name="Faults").get_by_test_id("stColumn")
    return cards.filter(has_text=words)


def choose_sensor(page, label):
    page.get_by_role("combobox", name="Sensor", exact=True).click()
    page.get_by_role("option", name=label).click()


def test_faults_are_reviewed_refilled_exported_and_reopened(
    server, new_page, truth, readings, network_file, tmp_path
):
    page = new_page()
    page.goto(f"{server}/data")
    give(page, network_file.name, network_file.read_bytes())
    expect(page.get_by_text("How it was read", exact=True)).to_be_visible()
    page.get_by_role("link", name="Results").click()

    # The page opens on the sensor with the most fills, by name, and all of it is on the screen.
    expect(page.get_by_text(VERDICT)).to_be_visible()
    sensor = page.get_by_role("combobox", name="Sensor", exact=True)
    expect(sensor).to_have_value("Ring Road (S4)")
    expect_drawn(page, "fill", int(readings["S4"].isna().sum()))
    series = page.locator(".st-key-results-series")
    expect(series.get_by_text("90% band")).to_be_visible()
    expect(series).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("lists 3 suspects")).to_be_visible()
    expect(page.get_by_text('with the help of "PM10')).to_be_visible()
    finished(page)

    box = series.bounding_box()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 150)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.95 * box["width"], box["y"] + 150, steps=5)
    page.mouse.up()
    expect(page.get_by_role("button", name="Show all")).to_be_enabled()
    expect(series.get_by_text("Mar 2023")).to_have_count(0)
    page.get_by_role("button", name="Show all").click()
    expect(series.get_by_text("Mar 2023")).to_be_visible()

    dots = page.locator(".st-key-results-sensors .scatter .point")
    east = max((dot.bounding_box() for dot in dots.all()), key=lambda dot: dot["x"])
    page.mouse.move(east["x"] + east["width"] / 2, east["y"] + east["height"] / 2, steps=3)
    expect(page.locator(".hovertext")).to_contain_text("Mill Lane (S6)off by")
    page.mouse.down()
    page.mouse.up()
    expect(sensor).to_have_value("Mill Lane (S6)")

    open_tab(page, "Faults")
    expect(page.get_by_text("0 accepted, 0 rejected, 3 undecided")).to_be_visible()
    expect(card(page, "Harbour (S1): stuck")).to_contain_text("the others say")
    card(page, "Airport (S3): spike").get_by_role("radio", name="Reject").click()
    expect(page.get_by_text("0 accepted, 1 rejected, 2 undecided")).to_be_visible()
    card(page, "Harbour (S1): stuck").get_by_role("radio", name="Accept").click()
    expect(page.get_by_text("1 accepted, 1 rejected, 1 undecided")).to_be_visible()
    page.get_by_role("button", name="Accept the rest").click()
    expect(card(page, "Old Town (S2): step")).to_contain_text("refill")

    open_tab(page, "Series")
    expect(page.get_by_text("in 2 accepted faults")).to_be_visible()
    choose_sensor(page, "Old Town")
    expect_drawn(page, "replaced reading", STEP.stop - STEP.start)
    choose_sensor(page, "Airport")
    expect_drawn(page, "suspect reading", 1)
    choose_sensor(page, "*Hill* <b>top</b> (S5)")
    expect_drawn(page, "fill", int(readings["S5"].isna().sum()))

    open_tab(page, "Download")
    with zipfile.ZipFile(download(page, "All of these, zipped", tmp_path)) as archive:
        archive.extractall(tmp_path)
    filled, marks = (
        pd.read_csv(tmp_path / f"{name}.csv", index_col="time", parse_dates=True)
        for name in ("filled", "filled-cells")
    )
    assert list(filled) == list(SITES) and filled.notna().all(axis=None)
    assert (marks.iloc[STUCK, 0][1:] == 2).all() and (marks.iloc[STEP, 1] == 2).all()
    np.testing.assert_array_equal(marks == 1, readings.isna())
    np.testing.assert_array_equal(filled[marks == 0], readings[marks == 0])
    assert filled.iloc[SPIKE, 2] == readings.iloc[SPIKE, 2]
    assert (filled - truth)[marks == 2].abs().mean(axis=None) < 1.5
    listed = pd.read_csv(tmp_path / "faults.csv", index_col="sensor")["refilled"]
    assert listed.to_dict() == {"S1": True, "S2": True, "S3": False}
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<td>Mill Lane (S6)</td>" in report and "<td>S6</td>" not in report

    later = new_page()
    later.goto(f"{server}/data")
    give(later, "run.stsrgl", (tmp_path / "run.stsrgl").read_bytes())
    expect(later.get_by_text("This is a saved run")).to_be_visible()
    later.get_by_role("link", name="Results").click()
    expect(later.get_by_text("with saved settings")).to_be_visible()
    expect(later.get_by_text("in 2 accepted faults")).to_be_visible()
    open_tab(later, "Download")
    again = download(later, "Filled table (.csv)", tmp_path)
    assert again.read_bytes() == (tmp_path / "filled.csv").read_bytes()

    # Taking a verdict back restores the readings, which the run has kept.
    open_tab(later, "Faults")
    expect(later.get_by_text("2 accepted, 1 rejected, 0 undecided")).to_be_visible()
    card(later, "Old Town (S2): step").get_by_role("radio", name="Reject").click()
    expect(later.get_by_text(re.compile("1 accepted, 2 rejected"))).to_be_visible()
    open_tab(later, "Download")
    restored = pd.read_csv(download(later, "Filled table (.csv)", tmp_path), index_col="time")
    np.testing.assert_array_equal(restored["S2"], readings["S2"])
    assert restored["S1"].iloc[STUCK].nunique() > 10


@pytest.mark.parametrize("width", [1366, 1200])
def test_a_newcomer_is_told_what_this_is_beside_the_menu(server, new_page, width):
    page = new_page(viewport={"width": width, "height": 768})
    page.goto(f"{server}/?rows=0-40&method=bsum&max_iter=3")
    sentence = page.get_by_text("STSRGL fills the gaps in sensor readings")
    link = page.get_by_role("link", name="Open your own file")
    expect(page.get_by_text("144 sensors × 40 steps")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_be_in_viewport(ratio=1)
    menu = page.get_by_role("link", name="Learn", exact=True).bounding_box()
    for box in (sentence.bounding_box(), link.bounding_box()):
        assert box["x"] > menu["x"] + menu["width"] and box["y"] + box["height"] < 60
    link.click()
    expect(page.get_by_text("Coordinates (optional)")).to_be_visible()
