"""US EPA AirData files, which give one instrument's day in several rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stsrgl.data.reading.numerals import lenient_numbers
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet, combine
from stsrgl.data.reading.vocabulary import PLACE_NAMES, UNIT_NAMES, cell_kind
from stsrgl.phrases import counted

_SITE_DIGITS = {"statecode": 2, "countycode": 3, "sitenum": 4}
# The EPA counts a day only if it has this share of its samples: 18 of 24 hours.
_LEAST_PERCENT = 75


def as_plain_long(sheet: Sheet, log: Log) -> Sheet | None:
    """An AirData sheet as time, site and value with one row per instrument; otherwise None."""
    if not sheet.find(["poc"]):
        return None
    sheet = sheet.take(sheet.filled_cells() > 0)
    instrument, site = sheet.find(["poc"]), _site(sheet)
    value = sheet.find(["arithmeticmean", "samplemeasurement"]) or next(
        (c for c in sheet.columns if re.fullmatch("daily.*concentration", c.key)), None
    )
    time = _time(sheet)
    if not (site and value and time and len(sheet.rows)):
        return None
    # AirData writes the month first, but a spreadsheet may have saved the file since.
    if not log.options.date_order and not any(map(_has_day_first, time.labels[1])):
        log.options = log.options.replace(date_order="month-first")
    code = sheet.find(["parametercode", "aqsparametercode"])
    same = combine(column.labels[0] for column in (time, site, instrument, code) if column)
    value = _without_partial_days(sheet, value, log)
    kept = _preferred_rows(sheet, same, value)
    log.note(f"Read EPA AirData: {value.name}, as the mean of each site's instruments.")
    if repeats := int((~kept).sum()):
        log.note(f"Counted each instrument once, which left out {counted(repeats, 'row')}.")
    described = [sheet.find(UNIT_NAMES), *map(sheet.find, PLACE_NAMES.values())]
    parameter = sheet.find(["parametername"]) or Column(
        "parameter", pa.repeat(value.name, len(sheet.rows))
    )
    columns = [time, site, parameter, replace(value, name="value"), *filter(None, described)]
    return replace(sheet, columns=columns, instruments=True).take(kept)


def _has_day_first(cell: str) -> bool:
    return cell_kind(cell) == "date" and bool(re.match(r"(1[3-9]|[23]\d)/|\d\d?\.", cell))


def _site(sheet: Sheet) -> Column | None:
    """The nine digits of state, county and site, with any leading zeros put back."""
    widths = {"siteid": 9} if sheet.find(["siteid"]) else _SITE_DIGITS
    parts = []
    for key, width in widths.items():
        if (column := sheet.find([key])) is None:
            return None
        digits = pc.replace_substring_regex(column.cells.cast(pa.string()), r"\.0$", "")
        parts.append(pc.utf8_lpad(digits, width, "0"))
    return Column("site", pc.binary_join_element_wise(*parts, ""))


def _time(sheet: Sheet) -> Column | None:
    """Hourly files are read in GMT, since their sites may lie in several zones."""
    date, clock = sheet.find(["dategmt"]), sheet.find(["timegmt"])
    if date and clock and date.is_text and clock.is_text:
        cells = pc.binary_join_element_wise(date.cells, clock.cells, "GMT", " ")
        return Column("Date GMT", cells)
    return None if sheet.find(["timelocal"]) else sheet.find(["datelocal", "date"])


def _without_partial_days(sheet: Sheet, value: Column, log: Log) -> Column:
    percent = sheet.find(["observationpercent", "percentcomplete"])
    if percent is None or not (partial := lenient_numbers(percent) < _LEAST_PERCENT).any():
        return value
    log.note(
        f"Left out {counted(partial.sum(), 'daily mean')} with under {_LEAST_PERCENT}% of the "
        "day's samples, as the EPA does."
    )
    return replace(value, cells=pc.if_else(pa.array(partial), None, value.cells))


def _preferred_rows(sheet: Sheet, same: np.ndarray, value: Column) -> np.ndarray:
    """Of the rows for one instrument and time, the one that is most nearly all it measured.

    That is a row with a value; then one that leaves out no exceptional event, such as a wildfire;
    then the 24-hour figure before a summary of shorter samples; then the first in the file.
    """

    def matches(key: str, pattern: str) -> np.ndarray:
        if (column := sheet.find([key])) is None:
            return np.zeros(len(same), dtype=bool)
        codes, cells = column.labels
        return np.array([bool(re.search(pattern, cell, re.IGNORECASE)) for cell in cells])[codes]

    absent = value.unmarked.is_null().to_numpy(zero_copy_only=False)
    rank = 4 * absent + 2 * matches("eventtype", "exclu") + ~matches("sampleduration", "^24")
    order = np.argsort(rank, kind="stable")
    kept = np.zeros(len(same), dtype=bool)
    kept[order] = ~pd.Series(same[order]).duplicated()
    return kept
