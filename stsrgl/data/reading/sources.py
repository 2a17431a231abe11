"""Paths and uploads in, the bytes of each table out."""

from dataclasses import dataclass, field
from pathlib import Path

MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class Upload:
    """A file held in memory. Its name is only a label, and is never opened."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | Upload
