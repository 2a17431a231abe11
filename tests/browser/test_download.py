import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser


@pytest.fixture
def mirror(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


def write_yearly_file(path):
    random = np.random.default_rng(0)
    rows = [
        {
            "State Code": state,
            "County Code": "019",
            "Site Num": f"{site:04}",
            "Parameter Code": 88101,
            "POC": 1,
            "Latitude": 35 + site % 3,
            "Longitude": -121 + site / 2,
            "Parameter Name": "PM2.5 - Local Conditions",
            "Sample Duration": "24 HOUR",
            "Pollutant Standard": "PM25 24-hour 2012",
            "Date Local": f"{day:%Y-%m-%d}",
            "Units of Measure": "Micrograms/cubic meter (LC)",
            "Event Type": "None",
            "Arithmetic Mean": round(random.gamma(4, 3), 1),
        }
        for site, state in enumerate(["06"] * 5 + ["41"])
        for day in pd.date_range("2015-01-01", periods=40)
    ]
    pd.DataFrame(rows).to_csv(
        path, index=False, compression={"method": "zip", "archive_name": "a.csv"}
    )


def test_california_is_downloaded_on_request_after_a_failure(page, fresh_server, mirror, tmp_path):
    cache = tmp_path / "cache"
    url = fresh_server(STSRGL_EPA_URL=f"{mirror}/daily.zip", STSRGL_CACHE=str(cache))
    explore = Explore(page, f"{url}/?data=epa_california_2015&method=bsum&max_iter=5", wait=False)
    expect(page.get_by_text("is not here yet")).to_be_visible()
    assert not cache.exists()

    explore.click("Download")
    alert = page.get_by_test_id("stSidebar").get_by_role("alert")
    expect(alert).to_contain_text(str(cache))
    assert f"{mirror}/daily.zip" in alert.inner_text().split()  # as it would be pasted
    write_yearly_file(tmp_path / "daily.zip")
    explore.click("Download")
    explore.settle()
    expect(page.get_by_text("5 sensors × 40 steps")).to_be_visible()
