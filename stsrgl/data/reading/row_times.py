"""Give each row its time, from the columns that hold it."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stsrgl.data.reading.numerals import Numerals, lenient_numbers
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log, NoRows
from stsrgl.data.reading.sheet import Column, Sheet
from stsrgl.data.reading.stamps import parse_stamps
from stsrgl.data.reading.vocabulary import CALENDAR_NAMES, cell_kind
from stsrgl.errors import InputError
from stsrgl.phrases import counted, listed, quoted

COMPACT_LAYOUTS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# Room for a total, a mean and the extremes under even a short table.
_LONGEST_FOOTER = 5


def timed_rows(sheet: Sheet, columns: list[Column], log: Log) -> tuple[Sheet, pd.Index]:
    """The rows that have a time, without the time columns, and those times."""
    if not columns:
        log.note("Found no time column: the rows are consecutive steps.", "time_columns")
        filled = np.flatnonzero(sheet.filled_cells())
        if not len(filled):
            raise NoRows
        sheet = sheet.take(np.arange(len(sheet.rows)) <= filled[-1])
        return sheet, pd.RangeIndex(len(sheet.rows))
    names = listed((column.name or "the first column" for column in columns), 6)
    log.note(f"Took the time from {names}.", "time_columns")
    times = read_times(columns, sheet, log)
    timed = np.asarray(times.notna())
    before = list(takewhile(lambda column: column not in columns, sheet.columns))
    if any(c.kind == "number" for c in sheet.without([*before, *columns]).columns):
        sheet = replace(sheet, leading=frozenset(column.name for column in before))
    if timed.all():
        return sheet.without(columns), times
    _check_untimed(sheet, columns, timed, log)
    return sheet.without(columns).take(timed), times[timed]


def read_times(columns: list[Column], sheet: Sheet, log: Log) -> pd.Index:
    """Timestamps, or plain numbers where the file only counts time. Null where a row has none."""
    first, *rest = columns
    if first.kind == "number" and (first.key in CALENDAR_NAMES["year"] or (rest and _years(first))):
        count = 1 if rest and counts_days(rest[0]) else 2
        times, rest = dates_from_parts(first, rest[:count]), rest[count:]
    elif first.kind == "number":
        times = _from_numbers(first, sheet, log)
    elif first.is_text:
        times = parse_stamps(first.cells, log)
    else:
        times = pd.DatetimeIndex(first.cells.to_pandas()).as_unit("us")
        times = times.tz_localize(None) if log.options.timezone == NONE else times
    return _with_clock(times, rest, log) if rest else times


def _years(column: Column) -> bool:
    return all(len(cell) == 4 for cell in column.sample)


def counts_days(column: Column) -> bool:
    """Whether the column after the year is the day of the year, and not the month."""
    if column.key in CALENDAR_NAMES["month"] or column.kind != "number":
        return False
    named = column.key in (*CALENDAR_NAMES["dayofyear"], *CALENDAR_NAMES["day"])
    return named or bool((lenient_numbers(column) > 12).any())


def dates_from_parts(year: Column, rest: list[Column]) -> pd.DatetimeIndex:
    """`rest` is the month and perhaps the day, or the day of the year, which may have decimals."""
    years = pd.Series(lenient_numbers(year))
    parts = {"year": years.where(years.between(1000, 9999)), "month": 1, "day": 1}
    elapsed = pd.Series(0.0, index=years.index)
    for part, column in zip(("month", "day"), rest, strict=False):
        numbers = pd.Series(lenient_numbers(column)).where(lambda values: values.between(0, 367))
        if part == "month" and counts_days(column):
            elapsed = ((numbers - 1) * 86400).round()
        elif column.kind == "text":
            short = column.cells.to_pandas().str[:3]
            parts[part] = pd.to_datetime(short, format="%b", errors="coerce").dt.month
        else:
            parts[part] = numbers.where(numbers <= 31)
    days = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return pd.DatetimeIndex(days + pd.to_timedelta(elapsed, unit="s")).as_unit("us")


def seconds_of_day(clock: list[Column]) -> np.ndarray:
    """From hours, minutes and seconds, or from one of 9.5, 9.30 and 930. NaN where invalid."""
    hours, *finer = (np.where(abs(n) < 1e6, n, np.nan) for n in map(lenient_numbers, clock))
    if not finer:
        hours, *finer = _unpacked_clock(hours, clock[0].sample)
    total = 3600 * hours
    for part, size in zip(finer, (60, 1), strict=False):
        total += size * np.where((part >= 0) & (part < 60), part, np.nan)
    total = np.where((total >= 0) & (total <= 86400), total, np.nan)
    return total if finer else total.round()


def _unpacked_clock(numbers: np.ndarray, written: list[str]) -> list[np.ndarray]:
    top = np.fmax.reduce(numbers)
    digits = max((len(cell) for cell in written if cell.isdigit()), default=0)
    if top > 2400 or digits > 4:
        return [numbers // 10_000, numbers // 100 % 100, numbers % 100]
    if top >= 100 or digits > 2:
        return [numbers // 100, numbers % 100]
    # Decimal hours pass .59, unless they are all halves.
    hundredths = np.round(numbers % 1 * 100, 6)
    with_minutes = not (hundredths >= 60).any() and (hundredths % 25 > 0).any()
    return [numbers // 1, hundredths] if with_minutes else [numbers]


def _with_clock(days: pd.Index, clock: list[Column], log: Log) -> pd.DatetimeIndex:
    if not isinstance(days, pd.DatetimeIndex) or len(clock) > 3:
        raise InputError("Give the date's column first, then the hour's and the minute's.")
    days = days.tz_localize(None).normalize()
    if clock[0].kind == "number":
        return (days + pd.to_timedelta(seconds_of_day(clock), unit="s")).round("us").as_unit("us")
    texts = [column.cells.cast(pa.string()) for column in clock]
    if clock[0].kind == "date":  # A spreadsheet puts a dummy date before a time of day.
        texts[0] = pc.replace_substring_regex(texts[0], r"^\S+ ", "")
    dates = pa.array(days.to_numpy().astype("datetime64[D]"), from_pandas=True)
    time = pc.binary_join_element_wise(*texts, ":")
    return parse_stamps(pc.binary_join_element_wise(dates.cast(pa.string()), time, " "), log)


def _from_numbers(column: Column, sheet: Sheet, log: Log) -> pd.Index:
    quiet = Log(log.options.replace(missing="text"))
    numbers = pd.Index(Numerals(sheet, quiet).read([column])[:, 0])
    numbers = numbers.where(np.abs(numbers) < 9e18)
    if numbers.isna().all() or column.key in ("step", "timestep"):
        return numbers
    low, middle, high = np.nanquantile(numbers, [0, 0.5, 1])
    layout = COMPACT_LAYOUTS.get(len(str(int(middle))))
    if layout and str(int(middle))[:2] in ("18", "19", "20") and not (numbers % 1 > 0).any():
        digits = numbers.astype("Int64").astype("str")
        dates = pd.to_datetime(digits, format=layout, errors="coerce")
        if dates.notna().sum() > 0.9 * numbers.notna().sum():
            return pd.DatetimeIndex(dates).as_unit("us")
    for unit, scale in (("seconds", 1e6), ("milliseconds", 1e3), ("microseconds", 1), ("ns", 1e-3)):
        if 3e14 < middle * scale < 5e15 and max(-low, high) * scale < 1e17:
            log.note(f"Read the time as {unit} since 1970, in UTC.", "timezone")
            return _from_microseconds(np.round(numbers * scale)).tz_localize("UTC")
    in_days = "dat" in column.key or (column.name.lower() == "time" and high - low < 20_000)
    if in_days and low > 15_000 and high < 70_000:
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
        others = (c.cells[int(faulty.argmax())] for c in untimed.columns[:50])
        words = [str(other) for other in others if other.is_valid]
        if words[1:] and all(cell_kind(word) == "text" for word in words):
            raise _ask_header(f"Row {row} has {quoted(cell)} for a time, and only words.", row)
        fault = f"has {quoted(cell)}, which is not a valid time" if cell else "has no time"
        raise InputError(f"Row {row} {fault}. Correct or delete that row.")
    lost = untimed.rows[(filled > 1) & ~is_header.to_numpy()]
    if len(lost) > max(timed.sum(), _LONGEST_FOOTER) and log.options.header_row is None:
        cause = f"Most rows have no time in {quoted(columns[0].name)}, from row {lost[0]} on."
        raise _ask_header(cause, lost[0])
    if empty := int((filled == 0).sum()):
        log.note(f"Dropped {counted(empty, 'empty row')}.")
    if (filled > 0).any():
        rows = untimed.rows[filled > 0]
        log.note(
            f"Dropped {counted(len(rows), 'row')} with no time, from row {rows[0]}: "
            f"{listed(cells[filled > 0].unique(), 3)}."
        )


def _ask_header(cause: str, row: int) -> Ambiguous:
    return Ambiguous(
        f"{cause} The file may hold two tables; to read the first, delete the second.",
        "header_row",
        {str(row): "read the table that starts there"},
    )
