"""The one reader behind the Data page, the command and the library."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Decision, Reading
from stsrgl.data.reading.sources import Source, Upload

__all__ = ["Ambiguous", "Decision", "ReadOptions", "Reading", "Source", "Upload", "read"]


def read(
    files: Source | Sequence[Source], *, coordinates: Source | None = None, **options: Any
) -> Reading:
    """Read one file, or several of one network, into a time × sensor table."""
    chosen = ReadOptions().replace(**options)
    first = files if isinstance(files, str | Path | Upload) else files[0]
    file = (
        first if isinstance(first, Upload) else Upload(Path(first).name, Path(first).read_bytes())
    )
    values = pd.read_csv(io.BytesIO(file.data), index_col=0, parse_dates=True).astype(float)
    return Reading(Dataset(file.name, values, pd.DataFrame(index=values.columns)), (), chosen)
