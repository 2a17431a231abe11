import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from stsrgl.cli import main

pytestmark = pytest.mark.browser

NAMES = ["</script><b>x</b>", "<img src=x>", "=1+1", "<a href='//x'>y</a>"]


def test_the_report_draws_every_chart_with_no_request_and_shows_names_as_text(page, tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 1)).cumsum(axis=0) + rng.normal(size=(120, 4))
    table = pd.DataFrame(values, pd.date_range("2024-01-01", periods=120, name="time"), NAMES)
    table.mask(rng.random(table.shape) < 0.1).to_csv(tmp_path / "in.csv")
    report = tmp_path / "report.html"
    assert main(["fill", str(tmp_path / "in.csv"), "--report", str(report), "--bootstrap=2"]) == 0

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(report.read_text(encoding="utf-8"))
    charts = page.locator(".chart").count()
    assert charts >= 9
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(charts)
    for name in NAMES:
        expect(page.get_by_role("cell", name=name, exact=True).first).to_be_visible()
    expect(page.locator("svg text", has_text=NAMES[0]).first).to_be_visible()
    expect(page.locator("b, img, svg a")).to_have_count(0)
    assert not [url for url in requests if not url.startswith(("data:", "blob:"))]
