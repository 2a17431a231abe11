"""Put outputs on disk: refuse bad paths before the work starts, then write all or none."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from stsrgl.errors import InputError
from stsrgl.export.outputs import Output
from stsrgl.files import atomic_write


@dataclass(frozen=True)
class Destination:
    """Where one output goes. No path means standard output."""

    output: Output
    path: Path | None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower() if self.path else self.output.suffixes[0]


def check_destinations(destinations: Sequence[Destination], inputs: Iterable[str]) -> None:
    protected = [Path(each) for each in inputs if Path(each).exists()]
    taken: set[Path | None] = set()
    for destination in destinations:
        path = destination.path
        place = path and path.resolve()
        if place in taken:
            raise InputError(f"Two outputs would both go to {path or 'standard output'}.")
        taken.add(place)
        if path is None or place is None:
            continue
        # samefile sees through links, and through case on the systems that ignore it.
        if place.exists() and any(map(place.samefile, protected)):
            raise InputError(f"{path} is an input, and inputs are never replaced. Use a new name.")
        if problem := _obstacle(destination, place):
            raise InputError(f"Cannot write {path}: {problem}.")


def write_files(
    destinations: Sequence[Destination], write: Callable[[Destination, IO[bytes]], None]
) -> None:
    """No file takes its name until every one has been written."""
    with ExitStack() as pending:
        for each in destinations:
            if each.path:
                temporary = pending.enter_context(atomic_write(each.path))
                with temporary.open("wb") as file:
                    write(each, file)
    for each in destinations:
        if not each.path:
            write(each, sys.stdout.buffer)


def _obstacle(destination: Destination, place: Path) -> str | None:
    if place.exists() and not place.is_file():
        return "it is not an ordinary file"
    if destination.suffix not in destination.output.suffixes:
        return f"the name must end in {' or '.join(destination.output.suffixes)}"
    if not place.parent.is_dir():
        return "its folder does not exist"
    if not all(os.access(each, os.W_OK) for each in (place.parent, place) if each.exists()):
        return "it is read-only"
    return None
