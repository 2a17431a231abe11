"""Start the dashboard and Chromium on this machine, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def serve(
    script: Path = ROOT / "app.py", env: Mapping[str, str] | None = None, log: IO[str] | None = None
) -> AbstractContextManager[Server]:
    """Run a Streamlit script, with `env` added to the environment."""
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    return listening([*command, "--server.headless=true"], port, ROOT, env, log)


@contextmanager
def listening(
    command: list[str],
    port: int,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    log: IO[str] | None = None,
) -> Iterator[Server]:
    """Start a server, wait until it answers on `port`, and stop it afterwards."""
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=log or subprocess.DEVNULL,
        stderr=log,
    )
    try:
        deadline = time.monotonic() + 120
        while not _answers(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"This did not start: {' '.join(command)}")
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def find_chromium() -> str | None:
    """The browser named in $STSRGL_CHROMIUM, or one on the PATH."""
    names = (os.environ.get("STSRGL_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


def free_port() -> int:
    """$STSRGL_TEST_PORT or one of the next, or else any free port."""
    first = int(os.environ.get("STSRGL_TEST_PORT", 0))
    for port in range(first, first + 10):
        try:
            with socket.create_server(("127.0.0.1", port)) as probe:
                return probe.getsockname()[1]
        except OSError:
            continue
    raise RuntimeError(f"No free port from {first} on.")


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
