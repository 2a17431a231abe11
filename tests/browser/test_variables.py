"""A file of several variables: the others help, can be turned off, and stay with a saved run."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.actions import download, give, open_tab
from tests.test_companions import ALONE, HELPED, error, write

pytestmark = pytest.mark.browser


def filled(page, folder):
    open_tab(page, "Download")
    file = download(page, "Filled table", folder)
    return pd.read_csv(file, index_col="time", parse_dates=True)


def test_the_other_variables_help_until_turned_off_and_a_saved_run_keeps_them(
    new_page, server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write("air.csv", slice(200))
    page = new_page()
    page.goto(f"{server}/data?data=pm10_germany_2003")
    expect(page.get_by_text("53 sensors × 365 time steps")).to_be_visible()
    give(page, "air.csv", (tmp_path / "air.csv").read_bytes())
    expect(page.get_by_text("4 sensors × 200 time steps")).to_be_visible()
    page.get_by_role("link", name="Results", exact=True).click()
    expect(page.get_by_text('Filled with the help of "coarse"')).to_be_visible()
    expect(page.get_by_text(re.compile("fills were off by 0.[345]"))).to_be_visible()
    helped = filled(page, tmp_path)
    assert error(helped) < 1.6 * HELPED
    snippet = download(page, "Python snippet (.py)", tmp_path)
    np.testing.assert_allclose(runpy.run_path(snippet)["filled"], helped)
    saved = download(page, "Saved run (", tmp_path)

    page.get_by_text("Let the other variables help").click()
    expect(page.get_by_text(re.compile("fills were off by [23]"))).to_be_visible()
    assert error(filled(page, tmp_path)) > 0.9 * ALONE

    page = new_page()
    page.goto(f"{server}/data?data=pm10_germany_2003")
    expect(page.get_by_text("53 sensors × 365 time steps")).to_be_visible()
    give(page, saved.name, saved.read_bytes())
    expect(page.get_by_text("This is a saved run.")).to_be_visible()
    page.get_by_role("link", name="Results", exact=True).click()
    expect(page.get_by_text(re.compile("fills were off by 0.[345]"))).to_be_visible()
    pd.testing.assert_frame_equal(filled(page, tmp_path), helped)
