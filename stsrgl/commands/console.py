"""What a command says while it works. It goes to standard error, so that a table can be piped."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tqdm import tqdm

from stsrgl.progress import share_done

_BAR = "{desc}: {percentage:3.0f}%|{bar:30}| {elapsed}"
_CLOCK = "{desc} ... {elapsed}"
_TICK_SECONDS = 1.0


class Console:
    def __init__(self, quiet: bool) -> None:
        self.quiet, self._live = quiet, sys.stderr.isatty() and not quiet

    def say(self, *lines: str) -> None:
        for line in () if self.quiet else lines:
            # A name in a file must not be able to send the terminal control codes.
            shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
            print(shown, file=sys.stderr)

    def finish(self, task: str, items: Iterable[Any]) -> Any:
        """Run through the items under a progress bar, and return the last."""
        if not self._live:
            self.say(f"{task} ...")
        with self._ticking(task, _BAR, self._live) as bar:
            for item in items:
                bar.update(min(share_done(item), 0.999) - bar.n)
        return item

    @contextmanager
    def busy(self, task: str, wanted: bool = True) -> Iterator[None]:
        """On a terminal, a running clock for work that has no steps to count."""
        with self._ticking(task, _CLOCK, self._live and wanted):
            yield

    @contextmanager
    def _ticking(self, task: str, look: str, shown: bool) -> Iterator[tqdm]:
        """A bar whose clock moves on even while one step takes long."""
        ended = threading.Event()

        def tick() -> None:
            with suppress(OSError):  # the terminal may be gone
                while not ended.wait(_TICK_SECONDS):
                    bar.refresh()

        with tqdm(desc=task, total=1, bar_format=look, leave=False, disable=not shown) as bar:
            clock = threading.Thread(target=tick, daemon=True)
            clock.start()
            try:
                yield bar
            finally:
                ended.set()
                clock.join()
