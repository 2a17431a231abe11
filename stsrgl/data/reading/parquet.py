"""Parquet files, with the points of a GeoParquet file as coordinates."""

import json
import struct
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet, check_fields
from stsrgl.data.reading.sources import check_unpacked, damaged
from stsrgl.phrases import listed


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
        geo = json.loads((about.metadata or {}).get(b"geo", "{}"))
        table = _with_points_as_numbers(table, geo)
        columns, others = [], []
        for field, cells in zip(table.schema, table.columns, strict=True):
            try:
                unit = (field.metadata or {}).get(b"units", b"").decode()
                columns.append(replace(_column(field.name, cells), unit=unit))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                others.append(field.name)
        if others:
            log.note(f"Left out {listed(others)}: lists, shapes or binary data, not readings.")
    return Sheet(columns, 1 + np.arange(len(table)))


def _with_points_as_numbers(table: pa.Table, geo: dict[str, Any]) -> pa.Table:
    """`geo` is GeoParquet's description. Points are stored as WKB, or as a pair of numbers."""
    name = geo.get("primary_column")
    if name is None:
        return table
    about, names = geo["columns"][name], table.column_names
    if f"{name}.x" in names:
        x, y = (table[f"{name}.{axis}"].to_numpy() for axis in "xy")
    elif about["encoding"] == "WKB" and name in names:
        shapes = table[name].combine_chunks().dictionary_encode()
        points = np.array([*map(_point, shapes.dictionary.to_pylist()), (np.nan, np.nan)])
        x, y = points[shapes.indices.fill_null(-1).to_numpy()].T
    else:
        return table
    boxes = [".".join(path) for path in about.get("covering", {}).get("bbox", {}).values()]
    table = table.drop_columns([n for n in names if n in boxes or n.startswith(f"{name}.")])
    if np.isnan(x).all():
        return table
    table = table.drop_columns([name] if name in names else [])
    in_degrees = "crs" not in about or "Geographic" in (about["crs"] or {}).get("type", "")
    axes = {"longitude": x, "latitude": y} if in_degrees else {"easting": x, "northing": y}
    for axis, numbers in axes.items():
        if axis not in map(str.lower, names):
            table = table.append_column(axis, pa.array(numbers, from_pandas=True))
    return table


def _point(wkb: bytes) -> tuple[float, float]:
    """Well-known binary is a byte order, a type, and for a point (1, 1001, ...) its numbers."""
    kind, x, y = struct.unpack("><"[wkb[0]] + "Idd", wkb.ljust(21)[1:21])
    return (x, y) if kind % 1000 == 1 and kind < 4000 else (np.nan, np.nan)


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
