"""Tell the columns of readings from those that only accompany them."""

from collections import defaultdict

import numpy as np
import pandas as pd

from stsrgl.data.reading import vocabulary
from stsrgl.data.reading.numerals import Numerals
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet
from stsrgl.data.reading.time_columns import holds_compact_dates
from stsrgl.errors import InputError
from stsrgl.phrases import listed

# What accompanies the readings comes before most of them.
_SEARCHED = 20
_CALENDAR_KEYS = {key for keys in vocabulary.CALENDAR_NAMES.values() for key in keys}


def series_columns(
    sheet: Sheet, times: pd.Index | None, numerals: Numerals, log: Log
) -> list[Column]:
    """The columns that hold readings. Says which were left out, and why."""
    left_out, series = defaultdict(list), []
    for place, column in enumerate(sheet.columns):
        wanted = column.name in (log.options.keep_columns or ()) and column.kind != "date"
        reason = None if wanted else _not_a_series(column, numerals)
        if not (wanted or reason) and (place < _SEARCHED or column.key in _CALENDAR_KEYS):
            reason = _accompanies(column, sheet, times)
        if reason:
            left_out[reason].append(column.name or "the first column")
        else:
            series.append(column)
    for reason, names in left_out.items():
        log.note(f"Left out {listed(names)}: {reason}.", "keep_columns", names)
    if not series:
        raise InputError(
            "Found no column of numbers to read"
            + "".join(f"; {listed(names)}: {reason}" for reason, names in left_out.items())
            + "."
        )
    return series


def _not_a_series(column: Column, numerals: Numerals) -> str | None:
    """Why a column is no series, if it holds no numbers or its name and values both say so."""
    if column.kind in ("date", "clock"):
        return "times, not readings"
    if not numerals.is_numeric(column) or (column.is_empty and column.key in vocabulary.NOTE_NAMES):
        return "text, not readings"
    if vocabulary.is_flag_name(column.name) and (column.is_whole or column.is_empty):
        return "quality flags, not readings"
    if column.key in vocabulary.POSITION_NAMES and column.distinct <= 2:
        return "a position, not readings"
    if column.plain is None or len(column.plain) < 2:
        return None
    if column.key in vocabulary.CALENDAR_WORDS and column.is_whole:
        return "part of the date, not readings"
    if vocabulary.is_time_name(column.name) and (np.diff(column.plain) >= 0).all():
        return "times, not readings"
    if column.key in vocabulary.COUNTER_NAMES and column.is_whole:
        steps = np.diff(column.plain)
        in_order = column.key in ("", "id", "index", "record") and (steps > 0).all()
        if in_order or max((steps == 1).mean(), (steps == -1).mean()) > 0.7:
            return "a row counter, not readings"
    return None


def _accompanies(column: Column, sheet: Sheet, times: pd.Index | None) -> str | None:
    """Why a column is no series whatever its name, if its values show that."""
    values = column.plain
    if values is None or len(values) < 3 or not isinstance(times, pd.DatetimeIndex):
        return None
    is_padded = column.is_whole and column.sample[0][0] == "0" and values[0] > 0
    is_id = is_padded or column.name in sheet.leading or vocabulary.is_id_name(column.name)
    if is_id and values[0] and (values == values[0]).all():
        return "a label, not readings"
    # Rows from all along the column settle this as well as all of them would.
    rows = np.unique(np.linspace(0, len(values) - 1, 200).astype(int))
    if holds_compact_dates(column) or _restates_time(column.key, values[rows], times[rows]):
        return "part of the date, not readings"
    return None


def _restates_time(key: str, values: np.ndarray, times: pd.DatetimeIndex) -> bool:
    if not values.any() or np.isnan(values).any():
        return False
    minutes = 60 * times.hour + times.minute
    fields = [times.year]
    # A short rise by one a day could be a reading, unless its name or its fall gives it away.
    if key in _CALENDAR_KEYS or (len(values) > 9 and (np.diff(values) < -9).any()):
        fields += [times.month, times.day, times.day_of_year]
    if key in _CALENDAR_KEYS:
        fields += [times.hour, times.minute, times.second, minutes / 60]
    if any(np.allclose(values, field, rtol=0, atol=0.01) for field in fields):
        return True
    if len(np.unique(values)) < 10 or values.min() < 0 or values.max() > 2400:
        return False
    decimal_year = np.abs(values - times.year - times.day_of_year / 366).max() < 1 / 12
    # The clock as 930, perhaps in another zone.
    offsets = np.unique((values // 100 * 60 + values % 100 - minutes) % 1440)
    hhmm = len(offsets) == 1 and offsets[0] % 30 == 0 and (values % 100 < 60).all()
    return bool(decimal_year or (hhmm and values.max() >= 100))
