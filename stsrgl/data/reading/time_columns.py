"""Find the columns that hold the time, and give each row its time."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stsrgl.data.reading.numerals import Numerals
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log, counted, listed, quoted
from stsrgl.data.reading.sheet import Column, Sheet
from stsrgl.data.reading.stamps import parse_stamps
from stsrgl.data.reading.vocabulary import (
    CALENDAR_NAMES,
    LOOSE_TIME_NAMES,
    POSITION_NAMES,
    cell_kind,
    is_time_name,
)
from stsrgl.errors import InputError

_PARTS = ("year", "month", "day", "hour", "minute", "second")
_COMPACT = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_ROWS_AS_STEPS = {NONE: "take the rows as consecutive steps"}


def find_time_columns(sheet: Sheet, log: Log) -> list[Column]:
    if given := log.options.time_columns:
        return [] if given == (NONE,) else sheet.named(given)
    date = max((c for c in sheet.columns if c.kind == "date"), key=_merit, default=None)
    if date is None and len(parts := _calendar_parts(sheet)) > 1:
        return parts + (_clock_for(parts[0], sheet) if len(parts) == 3 else [])
    numbers = (column for column in sheet.columns if _counts_time(column, sheet))
    date = date or max(numbers, key=_merit, default=None)
    if date is not None:
        return [date, *_clock_for(date, sheet)]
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


def _calendar_parts(sheet: Sheet) -> list[Column]:
    """Year, month, day and so on, as far as the sheet has them."""
    parts: list[Column] = []
    by_count = sheet.find(CALENDAR_NAMES["dayofyear"]) and not sheet.find(CALENDAR_NAMES["day"])
    for part in ("year", "dayofyear", *_PARTS[3:]) if by_count else _PARTS:
        column = sheet.without(parts).find(CALENDAR_NAMES[part])
        if column is None or not (part == "month" or all(map(str.isdigit, column.sample))):
            break
        parts.append(column)
    return parts


def _counts_time(column: Column, sheet: Sheet) -> bool:
    named = is_time_name(column.name) or column.key in CALENDAR_NAMES["year"]
    if not (named or column.key in LOOSE_TIME_NAMES) or column.kind != "number":
        return False
    if named or column.plain is None:
        return named
    steps = np.diff(column.plain[~np.isnan(column.plain)])
    return column is sheet.columns[0] and (steps < 0).sum() <= 0.2 * (steps > 0).sum()


def _clock_for(date: Column, sheet: Sheet) -> list[Column]:
    """The column or columns with the time of day, where `date` lacks it."""
    if any(":" in cell and "00:00:00" not in cell for cell in date.sample):
        return []
    others = sheet.without([date])
    repeats = date.distinct < 0.75 * len(sheet.rows)
    clocks = [c for c in others.columns if c.kind == "clock" and (repeats or is_time_name(c.name))]
    if clocks:
        return [
            max(
                clocks,
                key=lambda clock: (is_time_name(clock.name), _merit(clock)[1:] == _merit(date)[1:]),
            )
        ]
    if date.kind == "number" and not all(len(cell) == 8 for cell in date.sample):
        return []
    hour = others.find(CALENDAR_NAMES["hour"]) or next(
        (column for column in others.columns if is_time_name(column.name)), None
    )
    if hour is None or not repeats or not all(c.isdigit() and len(c) <= 6 for c in hour.sample):
        return []
    minute = others.find(CALENDAR_NAMES["minute"])
    return [hour, minute] if minute and minute.is_whole else [hour] * (not hour.is_empty)


def timed_rows(sheet: Sheet, columns: list[Column], log: Log) -> tuple[Sheet, pd.Index]:
    """The rows that have a time, without the time columns, and those times."""
    if not columns:
        log.note("Found no time column: the rows are consecutive steps.", "time_columns")
        filled = np.flatnonzero(sheet.filled_cells())
        if not len(filled):
            raise InputError("The file has no rows of data.")
        sheet = sheet.take(np.arange(len(sheet.rows)) <= filled[-1])
        return sheet, pd.RangeIndex(len(sheet.rows))
    names = listed((column.name or "the first column" for column in columns), 6)
    log.note(f"Took the time from {names}.", "time_columns")
    times = read_times(columns, sheet, log)
    timed = np.asarray(times.notna())
    if timed.all():
        return sheet.without(columns), times
    _check_untimed(sheet, columns, timed, log)
    return sheet.without(columns).take(timed), times[timed]


def read_times(columns: list[Column], sheet: Sheet, log: Log) -> pd.Index:
    """Timestamps, or plain numbers where the file only counts time. Null where a row has none."""
    first, *rest = columns
    if first.key in CALENDAR_NAMES["year"] and first.kind == "number":
        clock = (
            [rest.pop()] if len(rest) == 3 and rest[-1].key not in CALENDAR_NAMES["hour"] else []
        )
        days = _from_parts(first, rest)
        return _with_clock(days, clock, log) if clock else days
    if first.kind == "number":
        times = _from_numbers(first, sheet, log)
    elif first.is_text:
        times = parse_stamps(first.cells, log)
    else:
        times = pd.DatetimeIndex(first.cells.to_pandas()).as_unit("us")
        times = times.tz_localize(None) if log.options.timezone == NONE else times
    return _with_clock(times, rest, log) if rest else times


def _numbers(column: Column) -> pd.Series:
    return pd.to_numeric(column.cells.to_pandas(), errors="coerce").astype(float)


def _from_parts(year: Column, rest: list[Column]) -> pd.DatetimeIndex:
    years = _numbers(year)
    parts = {"year": years.where(years.between(1000, 9999)), "month": 1, "day": 1}
    elapsed = pd.Series(0.0, index=years.index)
    by_count = bool(rest) and rest[0].key in CALENDAR_NAMES["dayofyear"]
    seconds = {"dayofyear": 86400, "hour": 3600, "minute": 60, "second": 1}
    for part, column in zip(list(seconds) if by_count else _PARTS[1:], rest, strict=False):
        numbers = _numbers(column).where(lambda values: values.between(0, 366))
        if part in seconds:
            elapsed += (numbers - (part == "dayofyear")) * seconds[part]
        elif column.kind == "text":
            short = column.cells.to_pandas().str[:3]
            parts[part] = pd.to_datetime(short, format="%b", errors="coerce").dt.month
        else:
            parts[part] = numbers.where(numbers <= 31)
    days = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return pd.DatetimeIndex(days + pd.to_timedelta(elapsed, unit="s")).as_unit("us")


def _with_clock(days: pd.Index, clock: list[Column], log: Log) -> pd.DatetimeIndex:
    if not isinstance(days, pd.DatetimeIndex) or len(clock) > 2:
        raise InputError("Give the date's column first, then the hour's and the minute's.")
    texts = [column.cells.cast(pa.string()) for column in clock]
    if clock[0].kind == "date":  # A spreadsheet puts a dummy date before a time of day.
        texts[0] = pc.replace_substring_regex(texts[0], r"^\S+ ", "")
    if clock[0].kind == "number":
        # 930 is 09:30, where the column goes past 24.
        digits = 2 * -(-(pc.max(pc.utf8_length(texts[0])).as_py() or 0) // 2)
        texts = [pc.utf8_lpad(texts[0], digits, "0"), *(pc.utf8_lpad(t, 2, "0") for t in texts[1:])]
    dates = pa.array(days.tz_localize(None).to_numpy().astype("datetime64[D]"), from_pandas=True)
    time = pc.binary_join_element_wise(*texts, ":")
    return parse_stamps(pc.binary_join_element_wise(dates.cast(pa.string()), time, " "), log)


def _from_numbers(column: Column, sheet: Sheet, log: Log) -> pd.Index:
    quiet = Log(log.options.replace(missing="text"))
    numbers = pd.Index(Numerals(sheet, quiet).read([column])[:, 0])
    numbers = numbers.where(np.abs(numbers) < 9e18)
    if numbers.isna().all() or column.key in ("step", "timestep"):
        return numbers
    low, middle, high = np.nanquantile(numbers, [0, 0.5, 1])
    layout = _COMPACT.get(len(str(int(middle))))
    if layout and str(int(middle))[:2] in ("18", "19", "20") and not (numbers % 1 > 0).any():
        digits = numbers.astype("Int64").astype("str")
        dates = pd.to_datetime(digits, format=layout, errors="coerce")
        if dates.notna().sum() > 0.9 * numbers.notna().sum():
            return pd.DatetimeIndex(dates).as_unit("us")
    for unit, scale in (("seconds", 1e6), ("milliseconds", 1e3), ("microseconds", 1), ("ns", 1e-3)):
        if 3e14 < middle * scale < 5e15 and max(-low, high) * scale < 1e17:
            log.note(f"Read the time as {unit} since 1970, in UTC.", "timezone")
            return _from_microseconds(np.round(numbers * scale)).tz_localize("UTC")
    counts_days = "dat" in column.key or (column.name.lower() == "time" and high - low < 20_000)
    if counts_days and low > 15_000 and high < 70_000:
        # Spreadsheets count days from 30 December 1899, too coarsely for parts of a second.
        dates = _from_microseconds(np.round((numbers - 25569) * 86400) * 1e6)
        log.note(f"Read the time as spreadsheet day numbers: {low:g} is {dates.min()}.")
        return dates
    return numbers


def _from_microseconds(numbers: pd.Index) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(numbers.to_numpy().astype("datetime64[us]"))


def _check_untimed(sheet: Sheet, columns: list[Column], timed: np.ndarray, log: Log) -> None:
    """Empty rows, notes, repeated headers and a footer may go. A reading without a time may not."""
    untimed = sheet.take(~timed)
    places = [sheet.columns.index(column) for column in columns]
    texts = [untimed.columns[j].cells.cast(pa.string()).fill_null("") for j in places]
    cells = pc.binary_join_element_wise(*texts, " ").to_pandas().str.strip()
    filled = untimed.filled_cells()
    is_footer = untimed.rows > sheet.rows[timed].max() if timed.any() else False
    is_header = texts[0].to_pandas().isin([columns[0].name or None])
    is_note = (filled <= 1) & (cells != "") | (filled == 0)
    faulty = (cells.str.match(r"\d") | ~(is_footer | is_header | is_note)).to_numpy()
    if faulty.any() or not timed.any():
        row, cell = untimed.rows[faulty.argmax()], cells[faulty.argmax()]
        fault = f"has {quoted(cell)}, which is not a valid time" if cell else "has no time"
        raise InputError(f"Row {row} {fault}. Correct or delete that row.")
    if empty := int((filled == 0).sum()):
        log.note(f"Dropped {counted(empty, 'empty row')}.")
    if (filled > 0).any():
        rows = untimed.rows[filled > 0]
        log.note(
            f"Dropped {counted(len(rows), 'row')} with no time, from row {rows[0]}: "
            f"{listed(cells[filled > 0].unique(), 3)}."
        )
