"""Tables that fold time: a row per year, month or day, and a column for each part of it."""

import calendar
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet, check_fields
from stsrgl.errors import InputError
from stsrgl.phrases import listed

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_abbr, calendar.month_name)
    for number, name in enumerate(names)
    if name
}
_DAY = re.compile(r"(?:d|day|dia|jour|tag|value)?(\d\d?)").fullmatch
# Bare numbers up to 24 are as likely sensors, while days show themselves in the short months.
_HOUR = re.compile(r"(?i)(?:h|hr|he|hour|hora)[ _]?(\d\d?)|(\d\d?)(?: ?h|:00(?::00)?)").fullmatch

_GHCN_LINE = re.compile(rb"[A-Z0-9-]{11}\d{6}[A-Z0-9*]{4}(?:[ \d-]{4}\d[^\r\n]{3}){30}")
_GHCN_FIELDS = {"station": (0, 11), "year": (11, 15), "month": (15, 17), "element": (17, 21)} | {
    f"day {day + 1}": (21 + 8 * day, 26 + 8 * day) for day in range(31)
}


def is_ghcn_daily(data: bytes) -> bool:
    return bool(_GHCN_LINE.match(data))


def read_ghcn_daily(data: bytes, log: Log) -> Sheet:
    """NOAA's .dly files, whose columns have fixed widths and no names."""
    check_fields(data.count(b"\n"), len(_GHCN_FIELDS))
    lines = pa.array(data.decode("latin-1").rstrip().splitlines())
    short = pa.compute.utf8_length(lines).to_numpy() < _GHCN_FIELDS["day 31"][1]
    if short.any():
        raise InputError(f"Row {short.argmax() + 1} is cut short. Download the file again.")
    log.note("Read GHCN-Daily, which gives temperatures in tenths of °C and rain in tenths of mm.")
    columns = [
        Column.of_text(name, pa.compute.utf8_slice_codeunits(lines, *span))
        for name, span in _GHCN_FIELDS.items()
    ]
    return Sheet(columns, 1 + np.arange(len(lines)))


def unfolded(sheet: Sheet, times: pd.Index, log: Log) -> tuple[Sheet, pd.Index]:
    """A row for each cell of a folded table, with the labels before it. Others stay as they are."""
    if log.options.layout == "wide" or not isinstance(times, pd.DatetimeIndex):
        return sheet, times
    fold = _fold(sheet, times) if len(sheet.columns) >= 12 and times.is_normalized else None
    if fold is None:
        return sheet, times
    parts, stamps = fold
    labels = sheet.columns[: sheet.columns.index(parts[0])]
    check_fields(stamps.size, len(labels) + 1)
    log.note(f"Read {listed((c.name for c in parts), 2)} as parts of each row's time.", "layout")
    cells = [column.cells for column in parts]
    if len({each.type for each in cells}) > 1:
        cells = [each.cast(pa.string()) for each in cells]
    rows, places = np.nonzero(~np.isnat(stamps))
    value = Column("value", pa.concat_arrays(cells).take(places * len(times) + rows))
    columns = [replace(column, cells=column.cells.take(rows)) for column in labels]
    columns = [column for column in columns if column.key != value.key]
    moments = pd.DatetimeIndex(stamps[rows, places].astype("datetime64[us]"))
    return replace(sheet, columns=[*columns, value], rows=sheet.rows[rows]), moments


def _fold(sheet: Sheet, times: pd.DatetimeIndex) -> tuple[list[Column], np.ndarray] | None:
    """The columns that divide the rows' time, and each cell's time: NaT on a day like 30 Feb."""
    days = times.tz_localize(None).to_numpy().astype("datetime64[D]")[:, None]
    months = days.astype("datetime64[M]")
    named = {_MONTHS[c.key]: c for c in sheet.columns if c.key in _MONTHS}
    if list(named) == [*range(1, 13)] and (times.day_of_year == 1).all():
        return list(named.values()), months + np.arange(12)
    named = {int(found[1]): c for c in sheet.columns if (found := _DAY(c.key))}
    if list(named) == [*range(1, 32)] and (times.day == 1).all():
        stamps = days + np.arange(31)
        exists = stamps.astype("datetime64[M]") == months
        if _lacks_readings(named[31], ~exists[:, -1]):
            return list(named.values()), np.where(exists, stamps, np.datetime64("NaT"))
    named = {int(found[1] or found[2]): c for c in sheet.columns if (found := _HOUR(c.name))}
    if list(named) in ([*range(24)], [*range(1, 25)]):
        return list(named.values()), days + np.array(list(named), dtype="timedelta64[h]")
    return None


def _lacks_readings(column: Column, rows: np.ndarray) -> bool:
    """Whether these rows are all empty, or all hold one code."""
    return len(np.unique(column.labels[0][rows])) <= 1
