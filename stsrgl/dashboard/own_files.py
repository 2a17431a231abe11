"""The files that a visitor has brought, and what reading them gives."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from uuid import uuid4

from stsrgl.dashboard import jobs
from stsrgl.dashboard.sources import in_one_block
from stsrgl.data.gaps import falls_apart
from stsrgl.data.reading import Reading, ReadOptions, Upload, read
from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.purpose import is_list_of_places
from stsrgl.data.reading.sources import RUN_MANIFEST
from stsrgl.errors import InputError
from stsrgl.phrases import listed
from stsrgl.storage import SUFFIX, SavedRun

READING_SLOT = "reading"
_MOST_BYTES_OF_PLACES = 500_000  # a larger file is parsed only by the pool


class UnrelatedFilesError(InputError):
    """Joining would give a table of separate blocks, with nothing to fill the rest from."""


@dataclass(eq=False)
class OwnFiles:
    """What is to be read. Any change makes a new one, so no table outlives its files."""

    readings: tuple[Upload, ...] = ()
    coordinates: Upload | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    join_unrelated: bool = False
    token: str = field(init=False, default_factory=lambda: uuid4().hex)
    _outcome: Reading | InputError | None = field(init=False, default=None)

    @property
    def name(self) -> str:
        first, *others = self.readings
        return first.name + f" and {len(others)} more" * bool(others)

    def outcome(self) -> Reading | InputError:
        """The table, or the reader's question or refusal. The first page to ask waits for it."""
        if self._outcome is None:
            self._outcome = self._read_in_pool()
            jobs.discard(READING_SLOT)
        return self._outcome

    def _read_in_pool(self) -> Reading | InputError:
        """Reading takes a worker like any job, so a class's uploads cannot all run at once."""
        job = jobs.start(READING_SLOT, self.token, self._attempt)
        jobs.await_end(job, f"Reading {self.name}")
        if job.status == "cancelled":
            return InputError("You stopped the reading. Open the file again, or close it.")
        return job.latest if job.status == "done" else InputError(job.progress.error)

    def _attempt(self) -> Iterator[Reading | InputError]:
        try:
            reading = read(self.readings, coordinates=self.coordinates, **self.options.given())
            if self.readings[1:] and not self.join_unrelated and falls_apart(reading.values):
                names = listed(file.name for file in self.readings)
                raise UnrelatedFilesError(
                    f"Some of {names} share no sensor and no time with the others, "
                    "so a joined table would be mostly empty."
                )
            yield replace(reading, dataset=in_one_block(reading.dataset))
        except InputError as error:
            # A new one, since a traceback would keep every array of the attempt alive.
            yield type(error)(*error.args)


@dataclass(frozen=True, eq=False)
class OpenedRun:
    file_name: str
    run: SavedRun
    token: str = field(default_factory=lambda: uuid4().hex)


def is_saved_run(file: Upload) -> bool:
    """By its contents, or by its name if it is damaged."""
    with (
        suppress(zipfile.BadZipFile, NotImplementedError, ValueError),
        zipfile.ZipFile(io.BytesIO(file.data)) as archive,
    ):
        return RUN_MANIFEST in archive.namelist()
    return file.name.lower().endswith(SUFFIX)


def is_coordinates(file: Upload) -> bool:
    with suppress(InputError):
        return len(file.data) <= _MOST_BYTES_OF_PLACES and is_list_of_places(
            open_sheet(file.data, Log(ReadOptions())), alone=True
        )
    return False
