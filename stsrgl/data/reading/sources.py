"""Paths and uploads in, the unpacked bytes of each table out."""

import bz2
import gzip
import io
import lzma
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from stsrgl.data.reading.outcome import Log
from stsrgl.errors import InputError
from stsrgl.phrases import listed

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_FILES = 2_000
RUN_MANIFEST = "run.json"

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_TABLE_NAME = re.compile(
    r"(?!\.|readme|licen[sc]e).*\."
    r"(csv|tsv|tab|txt|dat|xls[xmb]?|ods|(geo)?parquet|nc4?|dly|mat|np[yz]|gz|zip)",
    re.IGNORECASE,
)
_DEEPEST_NESTING = 3
# A damaged file can send a format's library into an endless loop.
_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name is only a label, and is never opened."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Turn a format library's failure into a message. They raise all kinds on broken bytes."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise InputError(
            f"This {kind} is damaged, cut short or protected by a password. "
            "Download or save it again."
        ) from error


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The data unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:,g} MB. "
            "Use a shorter period or fewer sensors."
        )


def converted(program: str, data: bytes, kind: str) -> bytes:
    """What one of this folder's programs makes of a file, in a process of its own."""
    command = [sys.executable, "-P", str(Path(__file__).with_name(program))]
    with damaged(kind):
        output = subprocess.run(
            [*command, str(MAX_UNPACKED_BYTES)],
            input=data,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
        ).stdout
    if output[:1].isdigit():
        check_unpacked(int(output))
    return output


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"There are more files than the limit of {MAX_FILES:,}.")


def load(sources: Sequence[Source]) -> list[Upload]:
    """Each file's bytes. Sizes are checked before anything is read."""
    if not sources or not all(isinstance(source, Source) for source in sources):
        raise InputError("Give the path of a file, a DataFrame, or a list of them.")
    if sum(map(_size, sources)) > MAX_BYTES:
        raise InputError(
            f"The input is larger than the limit of {MAX_BYTES / 1e6:,g} MB. "
            "Zip it, or use a shorter period or fewer sensors."
        )
    return [each if isinstance(each, Upload) else _read(Path(each)) for each in sources]


def _size(source: Source) -> int:
    if isinstance(source, Upload):
        return len(source.data)
    with _opening(source):
        return Path(source).stat().st_size


def _read(path: Path) -> Upload:
    with _opening(path), path.open("rb") as file:
        # A pipe has no size to check beforehand.
        data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    return load([Upload(path.name, data)])[0]


@contextmanager
def _opening(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


@dataclass
class Unpacker:
    """Opens archives, and keeps all that one reading unpacks within the limits."""

    log: Log
    size: int = 0
    files: int = 0

    def tables(self, file: Upload, depth: int = 0) -> Iterator[Upload]:
        if depth > _DEEPEST_NESTING:
            raise InputError("This archive holds archives within archives. Unpack it first.")
        opener = next((call for mark, call in _STREAMS.items() if file.data.startswith(mark)), None)
        if opener:
            yield from self.tables(self._inflate(file, opener), depth + 1)
        elif file.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            for member in self._members(file):
                yield from [file] if member is file else self.tables(member, depth + 1)
        else:
            self.files += 1
            _check_count(self.files)
            yield file

    def _spend(self, size: int) -> None:
        self.size += size
        check_unpacked(self.size)

    def _inflate(self, file: Upload, opener: Any) -> Upload:
        with damaged("compressed file"), opener(io.BytesIO(file.data)) as stream:
            # Seeking measures the stream without keeping it.
            self._spend(stream.seek(MAX_UNPACKED_BYTES - self.size + 1))
            stream.seek(0)
            return Upload(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), stream.read())

    def _members(self, file: Upload) -> list[Upload]:
        with damaged("zip file or workbook"), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            self._spend(sum(entry.file_size for entry in entries))
            if RUN_MANIFEST in archive.namelist():
                raise InputError(
                    "This is a saved run, not a table. Open it on the Results page or with "
                    "stsrgl.load, or give it to stsrgl fill as --model."
                )
            if zipped_format(archive):
                return [file]
            _check_count(len(entries) // 2)  # macOS adds a hidden file for each.
            names = {entry: PurePosixPath(entry.filename).name for entry in entries}
            wanted = [e for e in entries if len(entries) == 1 or _TABLE_NAME.fullmatch(names[e])]
            if not wanted:
                raise InputError("This zip file holds no table.")
            if others := [n for e, n in names.items() if e not in wanted and n[:1] != "."]:
                self.log.note(f"Passed over {listed(others)} in {file.name}.")
            # Asking for the declared size bounds the memory even where that size is false.
            return [Upload(e.filename, archive.open(e).read(e.file_size + 1)) for e in wanted]


def zipped_format(archive: zipfile.ZipFile) -> str | None:
    """The kind of file that this zip archive is, where it is more than a folder of files."""
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        return "workbook"
    return "npz" if names and all(name.endswith(".npy") for name in names) else None
