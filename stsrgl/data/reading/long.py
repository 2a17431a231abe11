"""Tables with a row per reading: a time, a sensor and one or more values."""

import numpy as np
import pandas as pd

from stsrgl.data.reading import vocabulary
from stsrgl.data.reading.block import Block
from stsrgl.data.reading.numerals import Numerals
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.places import places_of
from stsrgl.data.reading.sensor_columns import parameter_column
from stsrgl.data.reading.series_columns import series_columns
from stsrgl.data.reading.sheet import Column, Sheet, clean_name, combine, first_rows
from stsrgl.errors import InputError
from stsrgl.phrases import listed, quoted
from stsrgl.tables import check_size

MAX_VARIABLES = 1_000

_TYPOGRAPHY = str.maketrans("‘’´“”‐‑–—", "'''\"\"----")
_DESCRIPTIONS = {
    *vocabulary.SENSOR_NAMES,
    *vocabulary.POSITION_NAMES,
    *vocabulary.PLACE_NAMES["name"],
    "sensorsid",
}


def long_blocks(sheet: Sheet, times: pd.Index, keys: list[Column], log: Log) -> list[Block]:
    """A block for each variable: each column of values, for each parameter that a column names."""
    sensors, names = _sensors(sheet, keys)
    sensors, names = _respelled_as_one(sensors, names, times, log)
    rest = sheet.without(keys)
    parameter, unit = parameter_column(rest), rest.find(vocabulary.UNIT_NAMES)
    if keys:
        log.note(
            f"Read a row per reading, with the sensor in {listed(key.name for key in keys)}.",
            "sensor_columns",
        )
    nodes = places_of(rest, first_rows(sensors), names, log)
    described = [c for c in rest.columns if c.key in _DESCRIPTIONS or c in (parameter, unit)]
    # The row labels that pandas and R write, which need not count up once rows are filtered.
    described += [column for column in rest.columns[:1] if not column.name and column.is_whole]
    numerals = Numerals(sheet, log)
    candidates = series_columns(rest.without(described), times, numerals, log)
    main = [column for column in candidates if column.key in vocabulary.VALUE_NAMES]
    # Columns beside the value, such as limits and counts, must not stop the reading.
    if main and not any(column.name in log.options.variables for column in candidates):
        candidates = [c for c in candidates if c in main or _is_clean(c)]
    values = numerals.read(candidates)
    blocks = []
    for label, measure, rows in _groups(parameter, unit, sensors):
        whole = isinstance(rows, slice)
        codes, present = (sensors, range(len(names))) if whole else pd.factorize(sensors[rows])
        for j, column in enumerate(candidates):
            named = column not in main or (not label and len(candidates) > 1)
            blocks.append(
                Block(
                    times[rows],
                    codes[:, None],
                    [names[code] for code in present],
                    values[rows, j][:, None],
                    variable=" ".join(filter(None, [label, (column.name or "column 1") * named])),
                    unit=measure or column.stated_unit or vocabulary.bracketed_unit(label),
                    minor=column not in main if main else _is_fixed(values[:, j], sensors),
                    nodes=nodes,
                    instruments=sheet.instruments,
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


def _respelled_as_one(
    sensors: np.ndarray, names: list[str], times: pd.Index, log: Log
) -> tuple[np.ndarray, list[str]]:
    """Names that differ only in case or typography, and never share a time, are one sensor's."""
    alike = pd.factorize(np.array([name.translate(_TYPOGRAPHY).casefold() for name in names]))[0]
    if alike.max() + 1 == len(names):
        return sensors, names
    rows = pd.DataFrame({"alike": alike[sensors], "sensor": sensors, "time": times})
    rows = rows.drop_duplicates()
    apart = np.isin(alike, rows["alike"][rows.duplicated(["alike", "time"])])
    numbers = np.arange(len(names))
    owners = np.where(apart, numbers, first_rows(alike)[alike])
    if respelled := [names[number] for number in numbers[owners != numbers]]:
        log.note(f"Took {listed(respelled)} as other spellings of earlier sensors' names.")
    merged, kept = pd.factorize(owners)
    return merged[sensors], [names[number] for number in kept]


def _cleaned(column: Column) -> np.ndarray:
    codes, cells = column.labels
    return np.array([*map(clean_name, cells)], dtype=object)[codes]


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
            role: _cleaned(column) if column else ""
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
        (name if names.count(name) == 1 else f"{name} ({measure})".strip(), measure, rows)
        for (name, measure), rows in groups.items()
    ]
