import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from stsrgl.data import epa
from stsrgl.data.reading import read
from stsrgl.errors import InputError
from tests.data.reading.made_files import columns_of, epa_row, epa_yearly, zipped

ARCHIVE = zipped({"daily_88101_2015.csv": epa_yearly()})


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        if self.server.length:
            self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """A stand-in for the EPA on this machine, and an empty cache."""
    with HTTPServer(("127.0.0.1", 0), Answer) as local:
        local.status, local.body, local.length, local.requests = 200, ARCHIVE, len(ARCHIVE), 0
        monkeypatch.setenv("STSRGL_EPA_URL", f"http://127.0.0.1:{local.server_port}/daily.zip")
        monkeypatch.setenv("STSRGL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        yield local
        local.shutdown()


def cache_contents():
    return list(epa.cached_file().parent.iterdir())


def test_california_is_downloaded_once_with_progress(server):
    reports = []
    dataset = epa.california_pm25(lambda *report: reports.append(report))
    assert reports[-1] == (len(ARCHIVE), len(ARCHIVE))
    assert dataset.values.loc["2015-01-01"].to_dict() == {"060010007": 15, "060190002": -0.5}
    assert dataset.nodes["latitude"].tolist() == [37.5, 32.5]
    assert epa.california_pm25().values.equals(dataset.values)
    assert server.requests == 1


@pytest.mark.parametrize(("percent", "expected"), [(71, [6.9, None]), (75, [23.45, 40])])
def test_a_day_counts_only_with_three_quarters_of_its_samples(percent, expected):
    hourly = "".join(epa_row("27-109-5008", day, 40, 3, "1 HOUR") for day in (1, 2))
    header = epa_yearly().splitlines(keepends=True)[0]
    rows = epa_row("27-109-5008", 1, 6.9) + hourly.replace(",100.0,", f",{percent}.0,")
    assert columns_of(header + rows) == {"271095008": expected}


def test_the_real_file_is_downloaded_and_reduced_by_the_epas_rules(server, shared):
    path = shared / "data" / "raw" / "epa_daily_88101_june_2014.zip"
    server.body, server.length = path.read_bytes(), path.stat().st_size
    rows = pd.read_csv(path, dtype={"State Code": str, "County Code": str, "Site Num": str})
    rows["site"] = rows["State Code"] + rows["County Code"] + rows["Site Num"]
    rows = rows[(rows["State Code"] == "06") & (rows["Observation Percent"] >= 75)]
    # "24 HOUR" and "24-HR BLK AVG" sort after "1 HOUR".
    instruments = rows.sort_values("Sample Duration").groupby(["Date Local", "site", "POC"]).last()
    expected = instruments["Arithmetic Mean"].groupby(["Date Local", "site"]).mean().unstack()

    dataset = epa.california_pm25()
    found = dataset.values.set_axis(dataset.values.index.astype(str))
    pd.testing.assert_frame_equal(found, expected, check_names=False)
    assert dataset.nodes["latitude"].between(32, 42).all()
    assert read(epa.cached_file()).values.loc["2014-06-28", "271095008"] == 6.9


def test_offline_it_says_where_to_put_the_file_and_then_uses_it(monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("STSRGL_EPA_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/x.zip")
        with pytest.raises(InputError, match=f"offline.*{re.escape(str(epa.cached_file()))}"):
            epa.california_pm25()
        epa.cached_file().write_bytes(ARCHIVE)
        assert epa.california_pm25().values.shape == (4, 2)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"status": 503}, "error 503"),
        ({"body": ARCHIVE[:200]}, "broke off"),
        ({"body": ARCHIVE[:200], "length": None}, "damaged"),
        ({"body": ARCHIVE[:150] + bytes(20) + ARCHIVE[170:]}, "damaged"),
        ({"body": b"<html>Please log in</html>", "length": None}, "not the EPA's zip"),
    ],
)
def test_a_broken_download_is_explained_and_not_cached(server, fault, message):
    vars(server).update(fault)
    with pytest.raises(InputError, match=message):
        epa.california_pm25()
    assert cache_contents() == []


def test_a_cancelled_download_leaves_nothing():
    steps = epa.download()
    next(steps)
    steps.close()
    assert cache_contents() == []


def test_a_disk_that_takes_no_more_is_explained_and_leaves_nothing():
    resource = pytest.importorskip("resource")
    import requests  # noqa: F401  (its byte code may need writing)

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            epa.california_pm25()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert cache_contents() == []


def test_a_damaged_file_in_the_cache_is_named():
    epa.cached_file().parent.mkdir()
    epa.cached_file().write_bytes(ARCHIVE[:200])
    with pytest.raises(InputError, match=f"Delete {re.escape(str(epa.cached_file()))}"):
        epa.california_pm25()
