"""The table of faults, with a row for each, and the cells that its rows stand for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.gap_runs import cells_of_runs
from stsrgl.problem import Array

KINDS = ("spike", "stuck", "step", "drift")
COLUMNS = ("sensor", "start", "end", "kind", "size")


class Span(NamedTuple):
    """A fault by its positions in a table. `first` and `last` are both inclusive."""

    column: int
    first: int
    last: int
    kind: str
    size: float


def fault_table(table: pd.DataFrame, spans: Iterable[Span]) -> pd.DataFrame:
    """The spans in the table's labels."""
    rows = pd.DataFrame(list(spans), columns=Span._fields)
    column, first, last = (rows[name].to_numpy(int) for name in Span._fields[:3])
    sensors, times = table.columns.to_flat_index(), table.index.to_flat_index()
    parts = sensors[column], times[first], times[last]
    described = rows["kind"].astype(str), rows["size"].astype(float)
    return pd.DataFrame(dict(zip(COLUMNS, (*parts, *described), strict=True)))


def spans_of(table: pd.DataFrame, faults: Any) -> list[Span]:
    """The inverse of `fault_table`, for rows that a user may have edited, or written."""
    if faults is None:
        return []
    if not isinstance(faults, pd.DataFrame) or not set(COLUMNS[:3]) <= set(faults.columns):
        raise InputError(
            "faults must be a table with the columns sensor, start and end, such as rows of "
            "stsrgl.find_faults(table)."
        )
    places = {sensor: column for column, sensor in enumerate(table.columns)}
    rows = faults.reindex(columns=list(COLUMNS))
    kinds, sizes = rows["kind"].astype(str).fillna(""), pd.to_numeric(rows["size"], "coerce")
    spans = []
    for sensor, start, end, kind, size in zip(
        rows["sensor"], rows["start"], rows["end"], kinds, sizes, strict=True
    ):
        if sensor not in places:
            raise InputError(f"A fault names the sensor {sensor!r}, which the table does not have.")
        first, stop = _rows_between(table.index, start, end)
        if first >= stop:
            raise InputError(
                f"The fault of {sensor!r} from {start} to {end} covers no row of the table, "
                f"which runs from {table.index[0]} to {table.index[-1]}."
            )
        spans.append(Span(places[sensor], first, stop - 1, kind, float(size)))
    return spans


def cells_of(shape: tuple[int, ...], spans: Iterable[Span]) -> Array:
    """(T, n) True in the spans."""
    column, first, last = np.array([span[:3] for span in spans], int).reshape(-1, 3).T
    return cells_of_runs(shape, column, first, last - first + 1)


def _rows_between(index: pd.Index, start: Any, end: Any) -> tuple[int, int]:
    if pd.isna(start) is True or pd.isna(end) is True:
        return 0, 0
    try:
        first, stop = index.slice_locs(start, end)
    except (KeyError, TypeError, ValueError):
        return 0, 0
    return int(first), int(stop)
