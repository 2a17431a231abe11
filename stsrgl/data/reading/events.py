"""Rows in which a logger notes an event, such as a download, between its readings."""

import numpy as np
import pandas as pd

from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet
from stsrgl.data.reading.spacing import DAY
from stsrgl.data.reading.vocabulary import COUNTER_NAMES, SENSOR_NAMES
from stsrgl.phrases import counted, listed

# Events are told in a few columns, and a table of thousands has none.
_WIDEST = 100


def without_events(sheet: Sheet, times: pd.Index, log: Log) -> tuple[Sheet, pd.Index]:
    """Drop the rows that have a remark and no reading, unless all fall on the readings' steps.

    Then they are gaps to fill, with a word on their cause.
    """
    if not isinstance(times, pd.DatetimeIndex) or len(sheet.columns) > _WIDEST:
        return sheet, times
    remarks = [c for c in sheet.columns if 2 * c.cells.null_count > len(times) and c.kind == "text"]
    if not remarks:
        return sheet, times
    measured = [column for column in sheet.without(remarks).columns if _may_measure(column)]
    remarked, read = (Sheet(each, sheet.rows).filled_cells() > 0 for each in (remarks, measured))
    events = remarked & ~read
    ticks = times.tz_localize(None).asi8
    steps = np.unique(ticks[read])
    if not events.any() or len(steps) < 3:
        return sheet, times
    step = np.quantile(np.diff(steps), 0.5, method="lower")
    if step > 27 * DAY:  # Months have no fixed length to be off from.
        return sheet, times
    nearest = steps[np.maximum(np.searchsorted(steps, ticks[events]) - 1, 0)]
    jitter = np.quantile(_off_step(np.diff(steps), step), 0.9)
    if (_off_step(ticks[events] - nearest, step) <= jitter).all():
        return sheet, times
    # Each kind of event has its column after the readings, empty if it never happened.
    last = sheet.columns.index(measured[-1])
    kinds = remarks + [column for column in sheet.columns[last:] if column.is_empty]
    log.note(
        f"Dropped {counted(events.sum(), 'row')} with no reading but an event, "
        f"and the events' columns: {listed(column.name for column in kinds)}."
    )
    return sheet.without(kinds).take(~events), times[~events]


def _may_measure(column: Column) -> bool:
    labels = column.key in (*COUNTER_NAMES, *SENSOR_NAMES) and not column.cells.null_count
    return not labels and column.distinct > 1 and column.kind not in ("date", "clock")


def _off_step(lengths: np.ndarray, step: int) -> np.ndarray:
    return np.abs((lengths + step // 2) % step - step // 2)
