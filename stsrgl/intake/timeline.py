"""The time in an index, as the file reader understands it: each row's step, and the steps ahead."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from stsrgl.data.reading.grid import CONSECUTIVE, calendar_step, lay_grid
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.stamps import parse_stamps
from stsrgl.data.reading.vocabulary import STAMP, is_time_name
from stsrgl.errors import InputError
from stsrgl.phrases import counted
from stsrgl.problem import Array
from stsrgl.tables import check_time_order

_MOST_REPEATED = 0.05  # a clock change or a resent message; more is a second series
_AS_THEY_ARE = f'To take each row as one step, use table.rename_axis("{CONSECUTIVE}").'


@dataclass(frozen=True, eq=False)
class Timeline:
    """Even steps, and the number of the step that each of the caller's rows lies at."""

    steps: pd.Index
    rows: Array
    notes: tuple[str, ...] = ()


def holds_dates(index: pd.Index) -> bool:
    """Whether the labels are dates or times, of any type or as text."""
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return True
    if isinstance(index, pd.MultiIndex) or index.dtype.kind in "iufbm":
        return False
    dated = [bool(re.match(STAMP, str(label).strip())) for label in index.dropna()[:9]]
    return 2 * sum(dated) > len(dated)


def is_time_axis(index: pd.Index) -> bool:
    """Whether the labels hold time or are named for it. For several levels, whether any does."""
    if isinstance(index, pd.MultiIndex):
        return any(is_time_axis(index.get_level_values(k)) for k in range(index.nlevels))
    return holds_dates(index) or index.dtype.kind == "m" or is_time_name(str(index.name))


def as_times(index: pd.Index) -> pd.Index:
    """Dates of any type as pandas' own; other labels as they are."""
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or not holds_dates(index):
        return index
    if index.dtype.kind == "M":
        return pd.DatetimeIndex(pa.array(index).to_pandas(), name=index.name)
    text = pa.array(index.astype(str).str.strip().to_numpy(object, na_value=""), pa.string())
    try:
        times = parse_stamps(text, Log(ReadOptions()))
    except Ambiguous as doubt:
        raise InputError(f"{doubt.cause} Convert the index with pd.to_datetime.") from None
    if times.hasnans:
        row = times.isna().argmax()
        raise InputError(f"Row {row + 1} has {index[row]!r}, which is no time. Correct or drop it.")
    return times.rename(index.name)


def timeline_of(index: pd.Index, sensors: int, step: str | None = None) -> Timeline:
    """Absent steps get a place, and rows with one time share theirs.

    Labels that say nothing about time are consecutive steps. `step` is the reader's `time_step`.
    """
    times = as_times(index)
    as_they_are = Timeline(times, np.arange(len(times)))
    dated = isinstance(times, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)
    if times.name == CONSECUTIVE or len(times) < 2 or not (dated or _counts_up(times)):
        return as_they_are
    if dated:
        _check_repeats(times, times.duplicated())
        check_time_order(times)
    if step is None and _is_even(times):
        return as_they_are
    try:
        rows, steps = _on_grid(times, sensors, step)
    except Ambiguous as doubt:
        intervals = pd.Series(np.diff(ticks_of(times)))
        if dated and (intervals == intervals.median()).mean() > 0.5:
            raise InputError(f"{doubt.cause} {_AS_THEY_ARE}") from None
        return Timeline(times, as_they_are.rows, ("The times are uneven: each row is one step.",))
    if np.array_equal(rows, as_they_are.rows):
        return as_they_are
    shared = np.append(False, np.diff(rows) == 0)
    _check_repeats(times, shared)
    notes = []
    if absent := len(steps) - len(rows) + shared.sum():
        notes.append(f"Modelled {counted(absent, 'absent time step')} as gaps.")
    if shared.any():
        notes.append(f"Rows that share a time, as at {times[shared][0]}, were modelled as one.")
    return Timeline(steps.rename(index.name), rows, tuple(notes))


def ticks_of(times: pd.Index) -> Array:
    """Numbers that grow with the time, comparable between indexes of one kind."""
    if isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex):
        return times.as_unit("us").asi8
    return times.asi8 if isinstance(times, pd.PeriodIndex) else times.to_numpy(dtype=float)


def following_labels(index: pd.Index, steps: int) -> pd.Index:
    """Labels for the `steps` rows after the end of an even `index`."""
    ahead = np.arange(1, steps + 1)
    if isinstance(index, pd.PeriodIndex):
        if index.nunique() < 2:
            return pd.period_range(index[-1] + 1, periods=steps, name=index.name)
        return following_labels(index.to_timestamp(), steps).to_period(index.freq)
    if isinstance(index, pd.DatetimeIndex) and (index.freq or index.nunique() > 1):
        step = index.freq or calendar_step(index)
        return pd.date_range(index[-1], periods=steps + 1, freq=step, name=index.name)[1:]
    if index.dtype.kind in "iufm" and len(index) > 1 and index.is_monotonic_increasing:
        intervals = np.sort(np.diff(index.to_numpy()))
        last = index.to_numpy()[-1]
        return pd.Index(last + intervals[(len(intervals) - 1) // 2] * ahead, name=index.name)
    return pd.Index(len(index) - 1 + ahead, name=index.name)


def _counts_up(index: pd.Index) -> bool:
    rising = index.dtype.kind in "iuf" and index.is_monotonic_increasing and index.is_unique
    return rising and bool(np.isfinite(ticks_of(index)).all())


def _is_even(times: pd.Index) -> bool:
    if isinstance(times, pd.DatetimeIndex | pd.TimedeltaIndex) and times.freq:
        return True
    return not np.ptp(np.diff(ticks_of(times)))


def _check_repeats(times: pd.Index, repeated: Array) -> None:
    if repeated.mean() > _MOST_REPEATED and not times.hasnans:
        raise InputError(
            f"The time {times[repeated][0]} is repeated, as are {repeated.sum():,} in all. If the "
            "rows are of several sites, add the site to the index. If not, average them with "
            "table.groupby(level=0).mean()."
        )


def _on_grid(times: pd.Index, sensors: int, step: str | None) -> tuple[Array, pd.Index]:
    if isinstance(times, pd.PeriodIndex):
        rows, steps = _on_grid(times.to_timestamp(), sensors, step)
        return rows, steps.to_period(times.freq)
    if isinstance(times, pd.TimedeltaIndex):
        rows, steps = _on_grid(pd.Timestamp(0) + times, sensors, step)
        return rows, steps - pd.Timestamp(0)
    if isinstance(times, pd.DatetimeIndex):
        times = times.as_unit("us")
    return lay_grid(times, np.zeros(len(times), int), sensors, Log(ReadOptions(time_step=step)))
