"""The command as a process: imports, signals, pipes and a disk that takes no more."""

import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stsrgl.cli import COMMANDS, main
from stsrgl.export import formats
from stsrgl.methods.registry import METHODS

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
FILL = [sys.executable, "-m", "stsrgl", "fill", "in.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).normal(size=(2000, 20))
    index = pd.date_range("2020-01-01", periods=2000, name="time")
    pd.DataFrame(values, index).mask(values > 1).add_prefix("s").to_csv("in.csv")
    Path("out.csv").write_text("earlier")


def nothing_changed():
    names = sorted(path.name for path in Path().iterdir())
    return names == ["in.csv", "out.csv"] and Path("out.csv").read_text() == "earlier"


def test_help_names_every_command_without_importing_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "stsrgl", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert "stsrgl.cli" in done.stderr and "numpy" not in done.stderr


def test_a_plain_fill_imports_no_slow_library():
    command = [sys.executable, "-X", "importtime", *FILL[1:], "-o", "out.csv", "--max-iter", "1"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pandas" in imported
    assert not [n for n in ("plotly", "sklearn", "networkx", "streamlit") if f" {n}\n" in imported]


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_fit_says_stopped_and_writes_nothing(stop):
    endless = ["--method", "bsum", "--max-iter", "10000", "--tol", "0"]
    with subprocess.Popen(
        [*FILL, "-o", "out.csv", *endless],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would otherwise pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if line.startswith("Fitting"))
        process.send_signal(stop)
        assert process.stderr.read() == "stsrgl: Stopped.\n"
    assert process.returncode == 130 and nothing_changed()


def test_ctrl_c_while_writing_the_second_file_leaves_neither(monkeypatch):
    def interrupted(table, file):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(formats, "write_parquet", interrupted)
    words = ["fill", "in.csv", "-o", "out.csv", "-o", "out.parquet", "--method", "interpolation"]
    assert main(words) == 130 and nothing_changed()


@posix_only
@pytest.mark.parametrize("output", ["-o out.csv", "-o o.xlsx", "-o o.parquet", "--save o.stsrgl"])
def test_a_disk_that_takes_no_more_gets_one_line_and_keeps_the_old_file(output):
    import resource

    done = subprocess.run(
        [*FILL, *output.split(), "--method", "interpolation", "--quiet"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert done.stderr == f"stsrgl: Cannot write {output.split()[1]}: File too large.\n"
    assert done.returncode == 1 and nothing_changed()


@posix_only
def test_a_closed_pipe_ends_the_command_quietly():
    command = [*FILL, "-o", "-", "--method", "interpolation", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"time,s0,s1,")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_every_command_can_write_to_a_pipe_without_greek(encoding, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", pipe)
    for words in [["methods"], *(["methods", name] for name in METHODS)]:
        assert main(words) == 0
    for command in COMMANDS:
        with pytest.raises(SystemExit, match="0"):
            main([command, "--help"])
    written = pipe.buffer.getvalue().decode(encoding)
    assert "L against alpha0 / T" in written and "reweighted l1" in written


SLOW_DISK = """
import signal, sys, time
from stsrgl.cli import main
from stsrgl.export import formats

signal.signal(signal.SIGHUP, signal.SIG_DFL)
formats.write_csv = lambda table, file: time.sleep(600)
sys.exit(main(["fill", "in.csv", "-o", "out.csv", "--method", "interpolation"]))
"""


@posix_only
def test_a_long_write_shows_a_running_clock_and_a_closed_terminal_leaves_nothing():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen([sys.executable, "-c", SLOW_DISK], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not (
            re.search(rb"Writing \.\.\. (?!00:00)\d\d:\d\d", shown) and any(Path().glob(".p*"))
        ):
            shown += os.read(screen, 1000)
        os.close(screen)
        process.send_signal(signal.SIGHUP)
    assert process.returncode and nothing_changed()
