import argparse
import sys

import psutil
import pytest

from benchmarks.serving import free_port, listening
from stsrgl.commands import app
from stsrgl.errors import InputError


def test_a_missing_data_folder_is_refused_before_the_server_starts(tmp_path):
    parser = argparse.ArgumentParser()
    app.add_arguments(parser)
    with pytest.raises(InputError, match="does not exist"):
        app.run(parser.parse_args(["--data", str(tmp_path / "absent")]))


def test_started_from_another_folder_it_listens_on_loopback_only(tmp_path):
    port, code = free_port(), "from stsrgl.cli import main; main()"
    command = [sys.executable, "-c", code, "app", "--no-browser", "--port", str(port)]
    with listening(command, port, tmp_path) as server:
        sockets = psutil.Process(server.pid).net_connections()
    assert [each.laddr for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", port)]
