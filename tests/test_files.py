import errno
import os
import signal
import subprocess
import sys

import pytest

from stsrgl.errors import InputError
from stsrgl.files import atomic_write


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    return path


def test_the_file_changes_only_when_the_block_has_ended(target):
    with atomic_write(target) as temporary:
        temporary.write_text("new")
        assert (temporary.suffix, target.read_text()) == (".csv", "old")
    assert target.read_text() == "new"
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt("No space"), KeyboardInterrupt),
    ],
)
def test_a_failure_keeps_the_old_file_and_leaves_nothing(target, failure, raised):
    with pytest.raises(raised, match="No space"), atomic_write(target) as temporary:
        temporary.write_text("half")
        raise failure
    assert target.read_text() == "old"
    assert list(target.parent.iterdir()) == [target]


def test_a_place_that_cannot_take_a_file_is_refused_before_the_work(tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "out.csv"):
        with pytest.raises(InputError, match="Cannot write"), atomic_write(path):
            pytest.fail("the block ran")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")
def test_a_link_and_private_permissions_survive(target):
    target.chmod(0o600)
    link = target.with_name("link.csv")
    link.symlink_to(target)
    with atomic_write(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


WRITER = """
import signal, sys
from stsrgl.files import atomic_write

number = int(sys.argv[2])
signal.signal(number, getattr(signal, sys.argv[3]))
with atomic_write(sys.argv[1]) as first, atomic_write(sys.argv[1] + "2"):
    first.write_text("new")
    try:
        signal.raise_signal(number)
    finally:
        signal.raise_signal(number)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_still_ends_a_program_that_is_writing_but_leaves_nothing(target, name):
    command = [sys.executable, "-c", WRITER, str(target), str(signal.Signals[name].value)]
    assert subprocess.run([*command, "SIG_DFL"]).returncode == -signal.Signals[name]
    assert (list(target.parent.iterdir()), target.read_text()) == ([target], "old")
    subprocess.run([*command, "SIG_IGN"], check=True)  # as under nohup
    assert target.read_text() == "new"
