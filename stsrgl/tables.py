"""Check a caller's table once, at the edge, and continue its time axis."""

from typing import Any

import numpy as np
import pandas as pd

from stsrgl.errors import InputError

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
            f"{steps:,} time steps × {sensors:,} sensors is past the limit of {MAX_CELLS:,} cells. "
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
    _check_time_order(frame.index)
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


def _check_time_order(index: pd.Index) -> None:
    """Rows out of order would reverse or scramble the arrows without any sign of it."""
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return
    if index.hasnans:
        raise InputError(f"Row {index.isna().argmax() + 1} has no time. Drop it or give it one.")
    backwards = np.flatnonzero(index[1:] < index[:-1])
    if len(backwards):
        raise InputError(
            f"Rows must run from oldest to newest, but {index[backwards[0] + 1]} follows "
            f"{index[backwards[0]]}. Use table.sort_index()."
        )


def check_same_step(learned: pd.Index, given: pd.Index) -> None:
    """A model of hours says nothing about days."""
    if all(isinstance(each, pd.DatetimeIndex) and len(each) > 1 for each in (learned, given)):
        theirs, ours = given.diff().median(), learned.diff().median()
        if ours and not 0.8 < theirs / ours < 1.25:  # months differ a little
            raise InputError(
                f"The model's steps are {ours} apart and these rows are {theirs} apart. "
                "Set the time step, or fit these rows afresh."
            )


def following_labels(index: pd.Index, steps: int) -> pd.Index:
    """Labels for the `steps` rows after the end of `index`."""
    ahead = np.arange(1, steps + 1)
    if isinstance(index, pd.PeriodIndex):
        return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
    if isinstance(index, pd.DatetimeIndex) and index.nunique() > 1:
        with pd.option_context("future.infer_freq_returns_offset", True):
            step = index.freq or index.inferred_freq or index.unique().diff().median()
        return pd.date_range(index[-1], periods=steps + 1, freq=step, name=index.name)[1:]
    if index.dtype.kind in "iuf" and len(index) > 1 and index.is_monotonic_increasing:
        spacing = np.median(np.diff(index)).astype(index.dtype)
        return pd.Index(index[-1] + spacing * ahead, name=index.name)
    return pd.Index(len(index) - 1 + ahead, name=index.name)
