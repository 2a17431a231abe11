"""Write a file whole or not at all."""

import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stsrgl.errors import InputError

# A polite kill, and a closed terminal, which Windows does not signal.
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Let a signal that would end the process at once first unwind the block, as Ctrl-C does.

    One that is ignored, as under nohup, or that the program handles itself, is left alone.
    """
    may_handle = threading.current_thread() is threading.main_thread()
    taken = [each for each in _ENDINGS if may_handle and signal.getsignal(each) is signal.SIG_DFL]
    caught: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        caught.append(number)
        if len(caught) == 1:  # a shell repeats a hang-up, which must not cut the tidying short
            raise KeyboardInterrupt

    for each in taken:
        signal.signal(each, unwind)
    try:
        yield
        caught.clear()  # the block has dealt with it
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` once the block has succeeded.

    The temporary path has the same suffix, for writers that go by it. On any failure, Ctrl-C,
    a hang-up and SIGTERM included, it is removed and `path` stays as it was. An OSError becomes an
    InputError.
    """
    target = Path(path).resolve()
    # Renaming over a device such as /dev/null would destroy it.
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file. Give a file name.")
    temporary = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    with unwinding_on_signals():
        try:
            temporary.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            temporary.replace(target)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
        finally:
            with suppress(OSError):
                temporary.unlink()
