import argparse
import os
import subprocess
import sys
import time

import psutil
import pytest

from benchmarks.serving import free_port
from stsrgl.commands import app
from stsrgl.errors import InputError


def test_a_missing_data_folder_is_refused_before_the_server_starts(tmp_path):
    parser = argparse.ArgumentParser()
    app.add_arguments(parser)
    with pytest.raises(InputError, match="does not exist"):
        app.run(parser.parse_args(["--data", str(tmp_path / "absent")]))


def test_started_from_another_folder_it_listens_on_loopback_only(tmp_path):
    port, deadline = free_port(), time.monotonic() + 120
    code = "from stsrgl.cli import main; main()"
    command = [sys.executable, "-c", code, "app", "--no-browser", "--port", str(port)]
    env = {name: value for name, value in os.environ.items() if not name.startswith("STREAMLIT")}
    server = psutil.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL)
    try:
        listening = []
        while not listening and server.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
            listening = [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
    finally:
        server.kill()
        server.wait()
    assert listening == [("127.0.0.1", port)]
