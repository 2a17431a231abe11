"""A program's DataFrame as a file, so that it is understood exactly as one would be."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from stsrgl.data.reading.sources import Source, Upload
from stsrgl.errors import InputError
from stsrgl.phrases import quoted


def as_source(given: Any) -> Source:
    """A frame of pandas, Polars or Arrow as Parquet in memory. Anything else stays as it is."""
    if not hasattr(given, "__arrow_c_stream__"):
        return given
    file = pa.BufferOutputStream()
    try:
        is_pandas = isinstance(given, pd.DataFrame | pd.Series)
        table = _from_pandas(pd.DataFrame(given)) if is_pandas else pa.table(given)
        if not table.num_rows:
            raise InputError("The DataFrame is empty.")
        pyarrow.parquet.write_table(table, file)
    except pa.ArrowException as error:
        raise InputError(
            f"The DataFrame holds more than times, names and numbers: {error}"
        ) from error
    return Upload("DataFrame", file.getvalue().to_pybytes())


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    # Unnamed whole numbers in the index only count the rows.
    if frame.index.names != [None] or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    parts = (label if isinstance(label, tuple) else [label] for label in frame.columns)
    names = pd.Index(["/".join(filter(None, map(str, each))) for each in parts])
    if names.has_duplicates:
        repeated = quoted(names[names.duplicated()][0])
        raise InputError(f"The DataFrame has two columns or index levels named {repeated}.")
    frame = frame.set_axis(names, axis=1)
    plain = {"object": "str", "bool": float, "boolean": float}
    kinds = {name: plain[str(kind)] for name, kind in frame.dtypes.items() if str(kind) in plain}
    return pa.Table.from_pandas(frame.astype(kinds), preserve_index=False)
