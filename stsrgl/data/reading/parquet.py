"""Parquet files."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from stsrgl.data.reading.outcome import Log, listed
from stsrgl.data.reading.sheet import Column, Sheet, check_fields
from stsrgl.data.reading.sources import check_unpacked, damaged


def read_parquet(data: bytes, log: Log) -> Sheet:
    with damaged("Parquet file"):
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        check_fields(about.num_rows, about.num_columns)
        check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        # As dictionaries, repeated texts can be measured before they are written out in full.
        paths = [about.schema.column(j).path for j in range(about.num_columns)]
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
        table = file.read(use_threads=False).flatten()
        table.validate(full=True)
        check_unpacked(sum(_text_size(part) for cells in table.columns for part in cells.chunks))
        pairs = list(zip(table.column_names, table.columns, strict=True))
        if nested := [name for name, cells in pairs if pa.types.is_nested(cells.type)]:
            log.note(f"Left out columns of lists: {listed(nested)}.")
        columns = [_column(name, cells) for name, cells in pairs if name not in nested]
    return Sheet(columns, 1 + np.arange(len(table)))


def _text_size(cells: pa.Array) -> int:
    if not pa.types.is_dictionary(cells.type) or cells.dictionary.type != pa.string():
        return 0
    return int(pa.compute.binary_length(cells.dictionary).take(cells.indices).sum().as_py() or 0)


def _column(name: str, chunks: pa.ChunkedArray) -> Column:
    cells = chunks.combine_chunks()
    if getattr(cells.type, "extension_name", "") == "pandas.period":
        cells = pa.array(chunks.to_pandas().dt.to_timestamp())
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_duration(cells.type):
        cells = pa.array(cells.to_pandas().dt.total_seconds())
    kept = (pa.types.is_timestamp, pa.types.is_integer, pa.types.is_floating)
    if any(test(cells.type) for test in kept):
        return Column(name, cells)
    return Column.of_text(name, cells.cast(pa.string()))
