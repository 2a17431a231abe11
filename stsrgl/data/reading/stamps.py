"""Turn the text of dates and times into timestamps."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.vocabulary import STAMP
from stsrgl.phrases import quoted

_ORDERS = {"day-first": "%d-%m-{}", "month-first": "%m-%d-{}", "year-first": "{}-%m-%d"}
_ZONE_HOURS = {
    **dict.fromkeys(["z", "utc", "gmt", "wet"], 0),
    **{"west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
    **{"jst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
_SECOND = 1_000_000


def parse_stamps(cells: pa.Array, log: Log) -> pd.DatetimeIndex:
    """NaT for a cell that is no valid time. Each distinct cell is parsed once."""
    with suppress(pa.ArrowInvalid):  # Plain ISO 8601 needs none of what follows.
        cells[:50].cast(pa.timestamp("us"))
        return pd.DatetimeIndex(cells.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False))
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return _parse_distinct(encoded.dictionary, log).take(encoded.indices.to_numpy())


def _parse_distinct(cells: pa.Array, log: Log) -> pd.DatetimeIndex:
    parts = pc.extract_regex(pc.replace_substring_regex(cells, r"[\s\pZ]+", " "), STAMP)
    text = {
        field.name: pc.utf8_lower(part).fill_null("").to_pandas()
        for field, part in zip(parts.type, parts.flatten(), strict=True)
    }
    codes, dates = pd.factorize(text["date"])
    clock = _time_of_day(text["hour"], text["minute"], text["second"], text["half"])
    wall = pd.DatetimeIndex(_parse_dates(pd.Series(dates), log).to_numpy()[codes] + clock)
    codes, zones = pd.factorize(text["zone"])
    offsets = np.array([_offset_seconds(zone) for zone in zones])[codes]
    return _with_offsets(wall.where(~np.isinf(offsets)), offsets, log)


def _time_of_day(
    hour: pd.Series, minute: pd.Series, second: pd.Series, half: pd.Series
) -> np.ndarray:
    """24:00, which loggers write for the end of a day, is the next midnight."""
    hours, minutes, seconds = (
        pa.array(part.replace("", "0").str.replace(",", ".")).cast(pa.float64()).to_numpy()
        for part in (hour, minute, second)
    )
    hours = np.where((half != "") & (hours <= 12), hours % 12 + 12 * half.str.match("p"), hours)
    total = 3600 * hours + 60 * minutes + seconds
    valid = (total <= 86400) & (minutes < 60) & (seconds < 61)
    elapsed = np.round(total * _SECOND).astype("timedelta64[us]")
    return np.where(valid, elapsed, np.timedelta64("NaT"))


def _parse_dates(dates: pd.Series, log: Log) -> pd.Series:
    dashed = dates.str.replace(r"[/.年月]|m(?=\d)", "-", regex=True).str.removesuffix("日")
    dashed = dashed.str.replace(r"[- ]?q(\d)$", lambda q: f"-{3 * int(q[1]) - 2}", regex=True)
    parsed = pd.Series(pd.NaT, index=dates.index, dtype="datetime64[us]")
    for pattern, cells, layout in (
        (r"\d{4}-\d+-\d+", dashed, "%Y-%m-%d"),
        (r"\d{8}", dashed, "%Y%m%d"),
        (r"\d{4}-\d+", dashed, "%Y-%m"),
        (r"\d\d?-\d{4}", dashed, "%m-%Y"),
        (r"[a-z]{3}-\d\d", dashed, "%b-%y"),
        (r"\d{4}w\d\d1", dashed.str.replace("-", "") + "1", "%GW%V%u"),
        (r".*[a-z]{3}.*\d{4}|\d.*[a-z]{3}.*", dates, "mixed"),
    ):
        if (chosen := cells.str.fullmatch(pattern)).any():
            parsed[chosen] = pd.to_datetime(cells[chosen], format=layout, errors="coerce")
    if (open_order := dashed.str.fullmatch(r"\d\d?-\d\d?-\d+")).any():
        parsed[open_order] = _in_order(dashed[open_order], dates[open_order], log)
    # A year of two digits is not far in the future.
    ahead = ~dates.str.contains(r"\d{4}") & (parsed.dt.year > pd.Timestamp.now().year + 10)
    return parsed.mask(ahead, parsed - pd.DateOffset(years=100)) if ahead.any() else parsed


def _in_order(dashed: pd.Series, written: pd.Series, log: Log) -> pd.Series:
    """Dates such as 03/04/2020, in the one order of day and month that fits them all."""
    readings = {
        order: pd.to_datetime(dashed, format=layout.format("%Y"), errors="coerce")
        .where(dashed.str.contains(r"\d{4}"))
        .fillna(pd.to_datetime(dashed, format=layout.format("%y"), errors="coerce"))
        for order, layout in _ORDERS.items()
    }
    order = log.options.date_order
    if order is None:
        order = _only_order(readings, written)
        if not readings["day-first"].equals(readings["month-first"]):
            log.settled["date_order"] = order
    if (example := readings[order].first_valid_index()) is not None:
        meaning = _spelled_out(readings[order][example])
        log.note(f"Read dates {order}: {written[example]} is {meaning}.", "date_order")
    return readings[order]


def _only_order(readings: dict[str, pd.Series], written: pd.Series) -> str:
    most = max(dates.count() for dates in readings.values())
    fitting = {order: dates for order, dates in readings.items() if dates.count() == most}
    spans = {order: dates.max() - dates.min() for order, dates in fitting.items()}
    # Year-first with two digits is rare: it stays in the running only where it is tidier.
    if len(fitting) > 1 and "year-first" in fitting:
        others = [span for order, span in spans.items() if order != "year-first"]
        if not most or spans["year-first"] >= min(others):
            del fitting["year-first"]
    # Nobody who writes dates with points puts the month first.
    if "day-first" in fitting and written.str.contains(".", regex=False).all():
        fitting.pop("month-first", None)
    first, *others_left = fitting.values()
    for other in others_left:
        differs = first.notna() & other.notna() & (first != other)
        if differs.any() or not first.equals(other):
            at = differs.idxmax()
            raise Ambiguous(
                f"Dates such as {written[at]} can be read in more than one order.",
                "date_order",
                {order: _spelled_out(dates[at]) for order, dates in fitting.items()},
            )
    return next(iter(fitting))


def _spelled_out(date: pd.Timestamp) -> str:
    return "no date" if pd.isna(date) else f"{date.day} {date.month_name()} {date.year}"


def _offset_seconds(zone: str) -> float:
    """NaN where there is no zone, and infinity for one that is unknown."""
    if zone in _ZONE_HOURS or not zone:
        return 3600.0 * _ZONE_HOURS.get(zone, np.nan)
    if not (found := re.search(r"([-+])(\d\d??):?(\d\d)?$", zone)) or int(found[2]) > 14:
        return np.inf
    return float(f"{found[1]}1") * (3600 * int(found[2]) + 60 * int(found[3] or 0))


def _with_offsets(wall: pd.DatetimeIndex, offsets: np.ndarray, log: Log) -> pd.DatetimeIndex:
    valid = wall.notna()
    stated = valid & np.isfinite(offsets)
    if not stated.any() or log.options.timezone == NONE:
        return wall
    if (valid & ~stated).any():
        raise Ambiguous(
            f"Some times have a zone and others, such as {quoted(wall[valid & ~stated][0])}, "
            "have none.",
            "timezone",
            {NONE: "take all clocks as written"},
        )
    shift = np.where(stated, offsets, 0).astype("timedelta64[s]")
    moments = (wall - shift).tz_localize("UTC")
    if len(distinct := np.unique(offsets[stated])) == 1:
        return moments.tz_convert(int(distinct[0])) if distinct[0] else moments
    if log.options.timezone:
        return moments
    if (wall - wall.normalize()).nunique() == 1:
        log.note("Kept the local dates and dropped their changing offsets from UTC.", "timezone")
        return wall
    log.note("Converted the times to UTC, because their offsets differ.", "timezone")
    return moments
