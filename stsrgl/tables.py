"""Check a caller's table once, at the edge: its size, its numbers and its order."""

from typing import Any

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.phrases import counted

MAX_SENSORS = 10_000
MAX_CELLS = 50_000_000


def check_size(steps: int, sensors: int) -> None:
    """Refuse a table past the stated limits, before anything of that size is allocated."""
    if sensors > MAX_SENSORS:
        raise InputError(
            f"The table has {sensors:,} sensors and the limit is {MAX_SENSORS:,}. "
            "Rows must be time steps and columns sensors."
        )
    if steps * sensors > MAX_CELLS:
        raise InputError(
            f"{counted(steps, 'time step')} × {counted(sensors, 'sensor')} is past the limit of "
            f"{MAX_CELLS:,} cells. "
            "Use a shorter period, a coarser step or fewer sensors."
        )


def as_table(data: Any) -> pd.DataFrame:
    """A float copy of a DataFrame, Series or array, with NaN for missing cells."""
    try:
        frame = pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(
            "Give a table with one row per time step and one column per sensor. "
            "To open a file, use stsrgl.read(path)."
        ) from error
    if frame.empty:
        raise InputError("The table is empty: it needs at least one row and one column.")
    check_size(*frame.shape)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Give each sensor its own name.")
    if not all(dtype.kind in "fiub" for dtype in frame.dtypes):
        frame = frame.apply(_as_numbers)
    values = frame.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Column {frame.columns[column]!r} is infinite at {frame.index[row]}. "
            "Correct that cell, or leave it empty to have it filled."
        )
    check_time_order(frame.index)
    return pd.DataFrame(values, index=frame.index, columns=frame.columns, copy=False)


def _as_numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "mMc":
        raise InputError(
            f"Column {column.name!r} holds {column.dtype} values, not readings. "
            "Make the time column the index, or open the file with stsrgl.read(path)."
        )
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    unreadable = column[numbers.isna() & column.notna()]
    if len(unreadable):
        raise InputError(
            f"Column {column.name!r} has {unreadable.iloc[0]!r} at {unreadable.index[0]}, which is "
            "not a number. Drop the column, or open the file with stsrgl.read(path)."
        )
    return numbers


def check_time_order(index: pd.Index) -> None:
    """Rows out of order would reverse or scramble the arrows without any sign of it."""
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex):
        return
    if index.hasnans:
        raise InputError(f"Row {index.isna().argmax() + 1} has no time. Drop it or give it one.")
    backwards = np.flatnonzero(index[1:] < index[:-1])
    if len(backwards):
        raise InputError(
            f"Rows must run from oldest to newest, but {index[backwards[0] + 1]} follows "
            f"{index[backwards[0]]}. Use table.sort_index(), or if the clocks went back then, "
            'table.tz_localize(zone, ambiguous="infer").'
        )
