import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from stsrgl.data import epa
from stsrgl.errors import InputError
from tests.data.reading.made_files import epa_yearly, zipped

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
