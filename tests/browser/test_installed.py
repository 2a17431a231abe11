"""The `stsrgl` command in $STSRGL_COMMAND, or else this environment's, run from an empty folder."""

import os
import shutil
import subprocess
import sysconfig

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import stsrgl
from benchmarks.serving import free_port, listening
from tests.browser.explore_page import Explore

pytestmark = pytest.mark.browser
COMMAND = os.environ.get("STSRGL_COMMAND") or shutil.which(
    "stsrgl", path=sysconfig.get_path("scripts")
)


def test_the_dashboard_runs_anywhere_on_loopback_only(page, tmp_path):
    port = free_port()
    with listening([COMMAND, "app", "--no-browser", f"--port={port}"], port, tmp_path) as server:
        sockets = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        explore = Explore(page, server.url)
        expect(explore.caption(0)).to_contain_text("edges")
        page.get_by_role("link", name="Learn", exact=True).click()
        expect(page.get_by_text("Laplacian").first).to_be_visible()
        expect(page.locator(".katex").first).to_be_visible()
        page.close()  # before its server, or scripts that are still loading would fail


def test_fill_runs_anywhere(tmp_path):
    table = stsrgl.sample("pm10_germany_2003").values.iloc[:120, :10]
    table.to_csv(tmp_path / "air.csv")
    words = ["fill", "air.csv", "-o", "filled.csv", "--report", "report.html"]
    subprocess.run([COMMAND, *words], cwd=tmp_path, check=True)
    filled = pd.read_csv(tmp_path / "filled.csv", index_col=0)
    assert filled.shape == table.shape
    assert filled.notna().all().all()
    assert table.columns[0] in (tmp_path / "report.html").read_text(encoding="utf-8")
