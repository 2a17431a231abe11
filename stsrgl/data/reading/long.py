"""Tables with a row per reading: a time, a sensor and one or more values."""

import numpy as np
import pandas as pd

from stsrgl.data.reading import vocabulary
from stsrgl.data.reading.block import Block
from stsrgl.data.reading.numerals import Numerals
from stsrgl.data.reading.outcome import Ambiguous, Log, listed, quoted
from stsrgl.data.reading.places import places_of
from stsrgl.data.reading.sheet import Column, Sheet, clean_name, combine, first_rows
from stsrgl.data.reading.wide import series_columns
from stsrgl.errors import InputError
from stsrgl.tables import check_size

MAX_VARIABLES = 1_000

_DESCRIPTIONS = {
    *vocabulary.SENSOR_NAMES,
    *vocabulary.PLACE_NAMES["latitude"],
    *vocabulary.PLACE_NAMES["longitude"],
    *vocabulary.HEIGHT_NAMES,
    "sensorsid",
}


def sensor_columns(sheet: Sheet, times: pd.Index, log: Log) -> list[Column] | None:
    """The columns that tell the sensors apart, or None if the table is wide."""
    if log.options.sensor_columns:
        return sheet.named(log.options.sensor_columns)
    if log.options.layout == "wide":
        return None
    moments = pd.factorize(times)[0]
    parameter = _parameter(sheet)
    named = [column for key in vocabulary.SENSOR_NAMES if (column := sheet.find([key]))]
    repeats = moments.max() < 0.75 * len(moments)
    named = [c for c in named if _can_label(c)] or [c for c in named if c.is_empty and repeats]
    if parameter:  # Then a sensor's id is one instrument of a place, and the place is the node.
        named.sort(key=lambda column: column.key.startswith("sensor"))
    keys = named[:1]
    known = [moments, *(column.labels[0] for column in [*keys, parameter] if column)]
    taken = combine(known)
    while extra := _separating_column(sheet.without([*keys, *filter(None, [parameter])]), taken):
        keys.append(extra)
        taken = combine([taken, extra.labels[0]])
    if keys or parameter:
        return keys
    unsure = _interleaved_column(sheet, times)
    if log.options.layout == "long" and not unsure:
        names = [column.name for column in sheet.columns]
        raise Ambiguous(
            "It is unclear which column names the sensor.",
            "sensor_columns",
            dict.fromkeys(names[:8], ""),
        )
    if unsure and log.options.layout is None:
        raise Ambiguous(
            f"Column {quoted(unsure.name)} may name the sensor that each row comes from.",
            "layout",
            {"long": "it does", "wide": "it is only a remark"},
        )
    return [unsure] if unsure else None


def _parameter(sheet: Sheet) -> Column | None:
    column = sheet.find(vocabulary.PARAMETER_NAMES)
    return column if column and column.kind == "text" else None


def _can_label(column: Column) -> bool:
    if column.kind == "number" and column.plain is not None:
        return column.is_whole and 2 * column.distinct <= len(column.cells)
    return column.kind == "text" or (column.kind == "number" and _has_words(column))


def _has_words(column: Column) -> bool:
    return any(cell.lower().islower() for cell in column.sample)


def _separating_column(sheet: Sheet, taken: np.ndarray) -> Column | None:
    """A column of labels that accounts for most rows which share a time and a sensor."""
    rows, groups = len(taken), taken.max() + 1
    if groups > 0.9 * rows:
        return None
    best, fewest = None, (rows - groups) / 4
    for column in sorted(sheet.columns[:50], key=lambda column: column.kind != "text"):
        if column.key in vocabulary.VALUE_NAMES or not _can_label(column):
            continue
        # Readings that happen to be whole numbers differ too, but do not recur at every time.
        if column.kind == "number" and column.distinct * groups > 2.5 * rows:
            continue
        if column.kind == "number" and not _others_hold_numbers(sheet, column):
            continue
        repeats = rows - 1 - combine([taken, column.labels[0]]).max()
        if repeats < fewest and 2 * column.distinct <= rows:
            best, fewest = column, repeats
    return best


def _others_hold_numbers(sheet: Sheet, column: Column) -> bool:
    return any(other.kind == "number" for other in sheet.columns if other is not column)


def _interleaved_column(sheet: Sheet, times: pd.Index) -> Column | None:
    """Labels whose rows each keep a steadier clock than the table does as a whole."""
    ticks = pd.Series(times.asi8 if isinstance(times, pd.DatetimeIndex) else times)

    def steadiness(steps: pd.Series) -> float:
        return float(((steps / steps.median() - 1).abs() < 0.2).sum() / max(steps.count(), 1))

    for column in sheet.columns[:50]:
        if column.kind == "text" and 1 < column.distinct <= len(ticks) / 4:
            steps = ticks.diff()
            apart = steadiness(ticks.groupby(column.labels[0]).diff())
            restarts = min((steps < 0).sum(), (steps > 0).sum()) == column.distinct - 1
            if apart > 0.8 and (restarts or steadiness(steps) < 0.6):
                return column
    return None


def long_blocks(sheet: Sheet, times: pd.Index, keys: list[Column], log: Log) -> list[Block]:
    """A block for each variable: each column of values, for each parameter that a column names."""
    sensors, names = _sensors(sheet, keys)
    rest = sheet.without(keys)
    parameter, unit = _parameter(rest), rest.find(vocabulary.UNIT_NAMES)
    if keys:
        log.note(
            f"Read a row per reading, with the sensor in {listed(key.name for key in keys)}.",
            "sensor_columns",
        )
    nodes = places_of(rest, first_rows(sensors), names, log)
    described = [c for c in rest.columns if c.key in _DESCRIPTIONS or c in (parameter, unit)]
    numerals = Numerals(sheet, log)
    candidates = series_columns(rest.without(described), numerals, Log(log.options))
    main = [column for column in candidates if column.key in vocabulary.VALUE_NAMES]
    # Columns beside the value, such as limits and counts, must not stop the reading.
    if main and log.options.variable not in [column.name for column in candidates]:
        candidates = [c for c in candidates if c in main or _is_clean(c)]
    values = numerals.read(candidates)
    blocks = []
    for label, measure, rows in _groups(parameter, unit, sensors):
        codes, present = pd.factorize(sensors[rows])
        for j, column in enumerate(candidates):
            named = column not in main or (not label and len(candidates) > 1)
            blocks.append(
                Block(
                    times[rows],
                    codes[:, None],
                    [names[code] for code in present],
                    values[rows, j][:, None],
                    variable=" ".join(filter(None, [label, column.name if named else ""])),
                    unit=measure or column.unit,
                    minor=column not in main if main else _is_fixed(values[:, j], sensors),
                    nodes=nodes,
                )
            )
    return blocks


def _is_clean(column: Column) -> bool:
    return column.plain is not None and not np.isinf(column.plain).any()


def _is_fixed(values: np.ndarray, sensors: np.ndarray) -> bool:
    """Whether a column only describes each sensor, as its height does."""
    fixed = np.array_equal(values, values[first_rows(sensors)][sensors], equal_nan=True)
    return bool(fixed and sensors.max() > 0)


def _sensors(sheet: Sheet, keys: list[Column]) -> tuple[np.ndarray, list[str]]:
    if not keys:
        return np.zeros(len(sheet.rows), dtype=int), [""]
    codes = combine(key.labels[0] for key in keys)
    check_size(1, codes.max() + 1)
    rows = first_rows(codes)
    parts = [[key.labels[1][code] for code in key.labels[0][rows]] for key in keys]
    names = [clean_name(" ".join(each)) for each in zip(*parts, strict=True)]
    if "" in names:
        row = sheet.rows[rows[names.index("")]]
        raise InputError(f"Row {row} names no sensor in {quoted(keys[0].name)}. Correct that row.")
    merged, distinct = pd.factorize(np.array(names, dtype=object))
    return merged[codes], list(distinct)


def _groups(
    parameter: Column | None, unit: Column | None, sensors: np.ndarray
) -> list[tuple[str, str, np.ndarray | slice]]:
    """The name, unit and rows of each parameter. One that comes in two units counts as two."""
    if unit and not parameter and combine([sensors, unit.labels[0]]).max() == sensors.max():
        return [("", unit.labels[1][0] if unit.distinct == 1 else "", slice(None))]
    if not (parameter or unit):
        return [("", "", slice(None))]
    frame = pd.DataFrame(
        {
            role: np.array(column.labels[1], dtype=object)[column.labels[0]] if column else ""
            for role, column in (("name", parameter), ("unit", unit))
        }
    )
    # A row with no reading often has no unit either.
    stated = frame["unit"].mask(frame["unit"] == "").groupby(frame["name"]).transform("first")
    frame["unit"] = frame["unit"].mask(frame["unit"] == "", stated).fillna("")
    groups = frame.groupby(["name", "unit"], sort=False).indices
    if len(groups) > MAX_VARIABLES:
        raise InputError(f"The file has more variables than the limit of {MAX_VARIABLES:,}.")
    names = [name for name, _ in groups]
    return [
        (clean_name(name if names.count(name) == 1 else f"{name} ({measure})"), measure, rows)
        for (name, measure), rows in groups.items()
    ]


def steps_within_sensors(sheet: Sheet, keys: list[Column]) -> pd.Index:
    """Without a time column, rows can be lined up only if every sensor has as many."""
    labels = [column.labels[0] for column in [*keys, _parameter(sheet)] if column]
    series = combine(labels)
    if len(set(np.bincount(series))) > 1:
        raise Ambiguous(
            "The rows name their sensors, but no column was recognised as the time.",
            "time_columns",
            dict.fromkeys([column.name for column in sheet.without(keys).columns[:8]], ""),
        )
    return pd.Index(pd.Series(series).groupby(series).cumcount())
