import errno
import os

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
