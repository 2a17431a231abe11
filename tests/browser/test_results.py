"""An analyst's walk: fill an EPA download, export it, and open the saved run another day."""

import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.actions import download, give, open_tab

pytestmark = pytest.mark.browser

SITES = ["060010001", "060010002", "060010003", "060010004"]
VERDICT = "hidden readings the fills were off by"


@pytest.fixture
def readings():
    rng = np.random.default_rng(0)
    days = pd.date_range("2023-01-01", periods=120)
    weather = 0.5 * np.sin(np.arange(120) / 4) + 0.3 * rng.normal(size=120)
    values = 10 * np.exp(weather[:, None] + 0.1 * rng.normal(size=(120, 4)))
    table = pd.DataFrame(values.round(1), days, SITES)
    table.iloc[:, 1:] = table.iloc[:, 1:].mask(rng.random((120, 3)) < 0.1)
    table.iloc[40:60, 1] = np.nan
    return table


@pytest.fixture
def epa_download(readings, tmp_path):
    """The readings as AirData's daily download has them: a quoted row per site and day."""
    rows = readings.unstack().dropna().rename_axis(["site", "day"]).reset_index(name="value")
    number = rows["site"].str[-1].astype(int)
    download = pd.DataFrame(
        {
            "Date": rows["day"].dt.strftime("%m/%d/%Y"),
            "Source": "AQS",
            "Site ID": rows["site"],
            "POC": 1,
            "Daily Mean PM2.5 Concentration": rows["value"],
            "Units": "ug/m3 LC",
            "Daily AQI Value": (4 * rows["value"]).round().astype(int),
            "Local Site Name": "Station " + number.astype(str),
            "Daily Obs Count": 1,
            "Percent Complete": 100.0,
            "AQS Parameter Code": 88101,
            "State": "California",
            "Site Latitude": 37.5 + number / 10,
            "Site Longitude": -122 + number % 2 / 10,
        }
    )
    download.to_csv(tmp_path / "ad_viz_plotval_data.csv", index=False, quoting=1)
    return tmp_path / "ad_viz_plotval_data.csv"


def test_an_epa_download_is_filled_exported_and_opened_again(
    server, new_page, readings, epa_download, tmp_path, monkeypatch
):
    page = new_page()
    page.goto(f"{server}/data")
    give(page, epa_download.name, epa_download.read_bytes())
    expect(page.get_by_text("How it was read", exact=True)).to_be_visible()
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text(VERDICT)).to_contain_text("less error than interpolation")
    source = page.get_by_test_id("stSidebar").get_by_role("combobox").first
    expect(source).to_have_value(f"Your file: {epa_download.name}")
    expect(open_tab(page, "Error").get_by_text("Do the intervals hold?")).to_be_visible()
    open_tab(page, "Series")

    for label, value in (("Limit", "15"), ("Longest gap to fill", "10")):
        page.get_by_role("textbox", name=label, exact=True).fill(value)
        page.keyboard.press("Enter")
    expect(page.get_by_text("gaps longer than 10 steps")).to_be_visible()
    expect(open_tab(page, "Means and limits").get_by_text("Days over 15")).to_be_visible()
    expect(open_tab(page, "Model checks").get_by_text("A is stable")).to_be_visible()
    open_tab(page, "Edge stability").get_by_role("button", name="Run the bootstrap").click()
    expect(page.get_by_text("80% of 20 refits")).to_be_visible()

    open_tab(page, "Download")
    filled = pd.read_csv(download(page, "Filled table (.csv)", tmp_path), index_col="time")
    assert list(filled) == SITES
    np.testing.assert_array_equal(filled.where(readings.notna().to_numpy()), readings)
    assert filled.iloc[40:60, 1].isna().all() and filled.iloc[:, 2:].notna().all(axis=None)

    with zipfile.ZipFile(download(page, "All of these, zipped", tmp_path)) as archive:
        archive.extractall(tmp_path)
    assert "stability" in pd.read_csv(tmp_path / "edges.csv")
    assert "days_over_upper" in pd.read_csv(tmp_path / "means.csv")
    assert VERDICT in (tmp_path / "report.html").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    np.testing.assert_allclose(runpy.run_path("snippet.py")["filled"], filled, rtol=1e-4)

    later = new_page()
    later.goto(f"{server}/results?data=pm10_germany_2003&rows=0-60&method=interpolation")
    expect(later.get_by_text("Interpolation wins on this data")).to_be_visible()
    give(later, "run.stsrgl", (tmp_path / "run.stsrgl").read_bytes())
    expect(later.get_by_text("with saved settings")).to_be_visible()
    expect(later.get_by_text(VERDICT)).to_have_text(page.get_by_text(VERDICT).inner_text())
    open_tab(later, "Download")
    again = pd.read_csv(download(later, "Filled table (.csv)", tmp_path), index_col="time")
    pd.testing.assert_frame_equal(again, filled, check_dtype=False)


def test_a_damaged_saved_run_gets_a_sentence(server, page):
    page.goto(f"{server}/results?data=pm10_germany_2003&rows=0-60&method=var")
    expect(page.get_by_text("learns graphs only")).to_be_visible()
    give(page, "cut.stsrgl", b"PK\x03\x04 and no more")
    expect(page.get_by_text("damaged or cut short")).to_be_visible()
