"""Tell a long table from a wide one, by finding the columns that name each row's sensor."""

import calendar

import numpy as np
import pandas as pd

from stsrgl.data.reading import vocabulary
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import Column, Sheet, combine, ranked
from stsrgl.phrases import quoted

# A long table has few columns, so a wide one need not be searched to its end.
_SEARCHED = 50
_WEEKDAYS = {day.lower() for day in calendar.day_abbr}


def sensor_columns(sheet: Sheet, times: pd.Index, log: Log) -> list[Column] | None:
    """The columns that tell the sensors apart, or None if the table is wide."""
    if log.options.sensor_columns:
        return sheet.named(log.options.sensor_columns)
    if log.options.layout == "wide":
        return None
    ticks = pd.Series(times.asi8 if isinstance(times, pd.DatetimeIndex) else times, copy=False)
    moments = ranked(ticks.to_numpy())[0]
    parameter = parameter_column(sheet)
    named = [column for key in vocabulary.SENSOR_NAMES if (column := sheet.find([key]))]
    if parameter:  # Then a sensor's id is one instrument of a place, and the place is the node.
        named.sort(key=lambda column: column.key.startswith("sensor"))
    named.sort(key=lambda column: column.is_empty)
    keys = [column for column in named if _names_sensors(column, moments, ticks)][:1]
    known = [*keys, *filter(None, [parameter])]
    while extra := _separating_column(sheet.without(known), moments, known):
        keys.append(extra)
        known.append(extra)
    if keys or parameter:
        return keys
    return _unnamed_label(sheet, ticks, log)


def parameter_column(sheet: Sheet) -> Column | None:
    """The column that says which variable each row is of."""
    column = sheet.find(vocabulary.PARAMETER_NAMES)
    return column if column and column.kind == "text" else None


def _can_label(column: Column) -> bool:
    if column.kind == "number":
        return column.is_whole or any(map(str.isalpha, "".join(column.sample)))
    return column.kind == "text"


def _names_sensors(column: Column, moments: np.ndarray, ticks: pd.Series) -> bool:
    """A column of numbers called "sensor" may hold ids, or that sensor's readings."""
    repeats = moments.max() + 1 < 0.9 * len(moments)
    if not column.is_whole:
        return _can_label(column) or (column.is_empty and repeats)
    if repeats or column.distinct == 1:
        return True
    few = 2 * column.distinct <= len(moments)
    return few and (_steadiness(ticks.diff()) < 0.9 or _steadiness(_own_steps(column, ticks)) > 0.8)


def _combinations(moments: np.ndarray, columns: list[Column]) -> int:
    """How many different pairs of a time and labels the rows have."""
    labels = combine(column.labels[0] for column in columns) if columns else 0
    pairs = labels * (moments.max() + 1) + moments
    pairs.sort()
    return 1 + int((pairs[1:] != pairs[:-1]).sum())


def _separating_column(sheet: Sheet, moments: np.ndarray, known: list[Column]) -> Column | None:
    """A column of labels that accounts for most rows which share a time and a sensor."""
    rows, groups = len(moments), _combinations(moments, known)
    if groups > 0.9 * rows:
        return None
    columns = sheet.columns[:_SEARCHED]
    spare_numbers = sum(column.kind == "number" for column in columns) > 1
    best, fewest = None, (rows - groups) / 4
    for column in sorted(columns, key=lambda column: column.kind != "text"):
        if column.key in vocabulary.VALUE_NAMES or not _can_label(column):
            continue
        # Readings that happen to be whole numbers differ too, but do not recur at every time.
        recurs = column.distinct * groups <= 2.5 * rows and 2 * column.distinct <= rows
        if column.kind == "number" and not (spare_numbers and recurs):
            continue
        repeats = rows - _combinations(moments, [*known, column])
        if repeats < fewest and (column.distinct < rows or groups == 1):
            best, fewest = column, repeats
    return best


def _own_steps(column: Column, ticks: pd.Series) -> pd.Series:
    return ticks.groupby(column.labels[0]).diff()


def _steadiness(steps: pd.Series) -> float:
    """The share of steps that are near the usual one."""
    return float(((steps / steps.median() - 1).abs() < 0.2).sum() / max(steps.count(), 1))


def _keeps_own_clocks(column: Column, ticks: pd.Series) -> bool:
    """Whether each label's rows are evenly spaced, among or after those of the other labels."""
    if not _can_label(column) or not 1 < column.distinct <= len(ticks) / 4:
        return False
    if column.sample[0][:3].lower() in _WEEKDAYS or column.key in vocabulary.CALENDAR_WORDS:
        return False
    steps, own = ticks.diff(), _own_steps(column, ticks)
    restarts = min((steps < 0).sum(), (steps > 0).sum()) == column.distinct - 1
    uneven = (steps.dropna() != steps.median()).sum() >= len(ticks) / column.distinct / 2
    interleaved = uneven and own.abs().median() > 1.5 * steps.abs().quantile(0.4)
    return _steadiness(own) > 0.8 and (restarts or interleaved)


def _unnamed_label(sheet: Sheet, ticks: pd.Series, log: Log) -> list[Column] | None:
    """Where no two rows share a stamp, nothing proves that a column of labels names sensors."""
    # In an evenly spaced table, labels that take turns are shifts or tariffs.
    even = ticks.diff().nunique() <= 1
    searched = [] if even else sheet.columns[:_SEARCHED]
    unsure = next((column for column in searched if _keeps_own_clocks(column, ticks)), None)
    if log.options.layout == "long" and not unsure:
        raise Ambiguous(
            "It is unclear which column names the sensor.",
            "sensor_columns",
            dict.fromkeys([column.name for column in sheet.columns[:8]], ""),
        )
    if unsure and log.options.layout is None:
        raise Ambiguous(
            f"Column {quoted(unsure.name)} may name the sensor that each row comes from.",
            "layout",
            {"long": "it does", "wide": "it is only a remark"},
        )
    return [unsure] if unsure else None


def steps_within_sensors(sheet: Sheet, keys: list[Column]) -> pd.Index:
    """Without a time column, rows can be lined up only if every sensor has as many."""
    labels = [column.labels[0] for column in [*keys, parameter_column(sheet)] if column]
    series = combine(labels)
    if len(set(np.bincount(series))) > 1:
        raise Ambiguous(
            "The rows name their sensors, but no column was recognised as the time.",
            "time_columns",
            dict.fromkeys([column.name for column in sheet.without(keys).columns[:8]], ""),
        )
    return pd.Index(pd.Series(series).groupby(series).cumcount())
