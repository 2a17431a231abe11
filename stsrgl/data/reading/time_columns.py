"""Find the columns that hold the time: by their names, and failing that by their values."""

import numpy as np
import pandas as pd

from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.row_times import (
    COMPACT_LAYOUTS,
    counts_days,
    dates_from_parts,
    seconds_of_day,
)
from stsrgl.data.reading.sheet import Column, Sheet, combine
from stsrgl.data.reading.vocabulary import (
    CALENDAR_NAMES,
    LOOSE_TIME_NAMES,
    POSITION_NAMES,
    SENSOR_NAMES,
    cell_kind,
    is_time_name,
)
from stsrgl.phrases import quoted

_ROWS_AS_STEPS = {NONE: "take the rows as consecutive steps"}
# A time with no telling name comes early in the row, and shows itself only over several rows.
_SEARCHED, _FEWEST_ROWS = 12, 8


def find_time_columns(sheet: Sheet, log: Log) -> list[Column]:
    if given := log.options.time_columns:
        return [] if given == (NONE,) else sheet.named(given)
    if dated := [column for column in sheet.columns if column.kind == "date"]:
        return _with_clock([max(dated, key=_merit)], sheet)
    if parts := _named_parts(sheet):
        return _with_clock(parts, sheet)
    named = max((c for c in sheet.columns if _counts_time(c, sheet)), key=_merit, default=None)
    # A column called "time" may be only the clock, and one called "year" only the year.
    partial = named is None or named.key in CALENDAR_NAMES["year"] or _is_clock([named])
    if partial and (found := _time_by_values(sheet)):
        return found
    if named:
        return _with_clock([named], sheet)
    for column in sheet.columns:
        if is_time_name(column.name) and not column.is_empty:
            raise Ambiguous(
                f"Column {quoted(column.name)} has {quoted(column.sample[0])}, which is not a "
                "date that can be read. Write dates as 2024-01-31.",
                "time_columns",
                _ROWS_AS_STEPS,
            )
    return sheet.columns[:1] if _starts_with_row_numbers(sheet) else []


def _starts_with_row_numbers(sheet: Sheet) -> bool:
    """Before nothing but series, a column that numbers the rows is the step under any name."""
    if len(sheet.columns) < 2 or not sheet.columns[0].counts_rows or sheet.find(POSITION_NAMES):
        return False
    return sheet.columns[0].sample[0] in ("0", "1") and all(
        column.kind != "text" and cell_kind(column.name) != "date" for column in sheet.columns
    )


def _merit(column: Column) -> tuple[bool, ...]:
    return is_time_name(column.name), "utc" in column.key, column.key.startswith("dat")


def _named_parts(sheet: Sheet) -> list[Column]:
    """The year with the month and perhaps the day, or with the day of the year."""
    year, month, day, count = (
        sheet.find(CALENDAR_NAMES[part]) for part in ("year", "month", "day", "dayofyear")
    )
    day, count = (part if part and part.kind == "number" else None for part in (day, count))
    if not year or not all(map(str.isdigit, year.sample)):
        return []
    if month and day:
        return [year, month, day]
    second = count or month or day
    return [year, second] if second else []


def _counts_time(column: Column, sheet: Sheet) -> bool:
    named = is_time_name(column.name) or column.key in CALENDAR_NAMES["year"]
    if not (named or column.key in LOOSE_TIME_NAMES) or column.kind != "number":
        return False
    if named or column.plain is None:
        return named
    steps = np.diff(column.plain[~np.isnan(column.plain)])
    return column is sheet.columns[0] and (steps < 0).sum() <= 0.2 * (steps > 0).sum()


def holds_compact_dates(column: Column) -> bool:
    """Whether the cells are dates such as 20240131, which no readings all are by chance."""
    cells = column.sample if all(map(str.isdecimal, column.sample)) else []
    layout = COMPACT_LAYOUTS.get(len(cells[0])) if len(cells) > 2 else None
    if not layout or any(len(c) != len(cells[0]) or c[:2] not in ("19", "20") for c in cells):
        return False
    valid = pd.to_datetime(cells, format=layout, errors="coerce").notna().all()
    return bool(valid and (len(cells[0]) > 6 or len(set(cells)) > _FEWEST_ROWS))


def _time_by_values(sheet: Sheet) -> list[Column]:
    for place, column in enumerate(sheet.columns[:_SEARCHED]):
        if column.key in SENSOR_NAMES or not column.is_whole:
            continue
        if holds_compact_dates(column) or _is_unix_time(column):
            date = [column]
        elif not (date := _parts_by_values(*sheet.columns[place : place + 3])):
            continue
        found = _with_clock(date, sheet)
        if any(each.distinct > 1 for each in found) and len(found) < len(sheet.columns):
            return found
    return []


def _is_unix_time(column: Column) -> bool:
    """Seconds or milliseconds since 1970, in steps more even than any meter's."""
    if len(column.cells) < _FEWEST_ROWS or column.plain is None:
        return False
    in_range = all(len(cell) in (10, 13) and cell[0] == "1" for cell in column.sample)
    return in_range and _usual_step(np.diff(column.plain)) is not None


def _parts_by_values(year: Column, *following: Column) -> list[Column]:
    """A year, then a month and day or a day of the year, which count the days or months."""
    rows = len(year.cells)
    if rows < _FEWEST_ROWS or not following or not following[0].is_whole:
        return []
    if 4 * year.distinct > rows or not all(1800 <= float(cell) <= 2100 for cell in year.sample):
        return []
    parts = [following[0]]
    if following[1:] and following[1].is_whole and not counts_days(following[0]):
        parts += [following[1]] * _repeats([year, *parts])
    dates = dates_from_parts(year, parts)
    unit = "D" if parts[1:] or counts_days(parts[0]) else "M"
    steps = np.diff(dates.to_numpy().astype(f"datetime64[{unit}]").astype(np.int64))
    counts_up = not steps.any() or _usual_step(steps) == 1
    return [year, *parts] if counts_up and not dates.hasnans else []


def _usual_step(steps: np.ndarray) -> float | None:
    """The step forward that most of the moves take, if there is one."""
    sizes, counts = np.unique(steps[steps != 0], return_counts=True)
    if not len(sizes) or counts.max() < 0.7 * counts.sum() or not sizes[counts.argmax()] > 0:
        return None
    return float(sizes[counts.argmax()])


def _numbered(date: list[Column]) -> np.ndarray:
    return combine(column.labels[0] for column in date)


def _repeats(date: list[Column]) -> bool:
    return bool(_numbered(date).max() + 1 < 0.75 * len(date[0].cells))


def _with_clock(date: list[Column], sheet: Sheet) -> list[Column]:
    """`date`, and the columns with the time of day where it names a day and no more."""
    first, *rest = date
    if rest:
        is_day = len(rest) == 2 or counts_days(rest[0])
    elif first.kind == "number":
        is_day = all(len(cell) == 8 for cell in first.sample)
    else:
        is_day = not any(":" in cell and "00:00:00" not in cell for cell in first.sample)
    return date + (_clock_for(date, sheet) if is_day else [])


def _clock_for(date: list[Column], sheet: Sheet) -> list[Column]:
    others = sheet.without(date)
    repeats = _repeats(date)
    clocks = [c for c in others.columns if c.kind == "clock" and (repeats or is_time_name(c.name))]
    if clocks:
        like = _merit(date[0])[1:]
        return [max(clocks, key=lambda c: (is_time_name(c.name), _merit(c)[1:] == like))]
    timed = (column for column in others.columns if is_time_name(column.name))
    hour = others.find(CALENDAR_NAMES["hour"]) or next(timed, None)
    if hour and (repeats or date[1:]) and _is_clock([hour]):
        clock = [hour]
        for part in ("minute", "second") if all(len(c) < 3 for c in hour.sample) else ():
            if not (finer := others.find(CALENDAR_NAMES[part])) or not finer.is_whole:
                break
            clock.append(finer)
        return clock
    following = sheet.columns[sheet.columns.index(date[-1]) + 1 :][:3]
    # A column of readings must remain.
    candidates = (following[:count] for count in (2, 1) if repeats and count < len(following))
    return next((clock for clock in candidates if _runs_round_the_clock(clock, date)), [])


def _is_clock(columns: list[Column]) -> bool:
    """Whether nearly all rows give a time of day in numbers. The rest are refused by row later."""
    if any(column.kind != "number" for column in columns):
        return False
    filled = len(columns[0].cells) - columns[0].cells.null_count
    return bool(np.isfinite(seconds_of_day(columns)).sum() >= 0.9 * filled)


def _runs_round_the_clock(clock: list[Column], date: list[Column]) -> bool:
    """Sensors numbered 1, 2, 3 count up too, but do not run on into the next day."""
    unfit = any(column.key in SENSOR_NAMES for column in clock)
    if unfit or len(clock[0].cells) < _FEWEST_ROWS or not _is_clock(clock):
        return False
    seconds = seconds_of_day(clock)
    steps = np.diff(seconds) % 86400
    step = _usual_step(steps)
    # Minutes that never change under hours that do are as likely a reading.
    if step is None or clock[-1].distinct == 1:
        return False
    at_midnight = steps[np.diff(seconds) < 0]
    return bool(2 * (at_midnight == step).sum() >= len(at_midnight))
