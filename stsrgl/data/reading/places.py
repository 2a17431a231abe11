"""Where the sensors are, from the table's own columns or from a second file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from stsrgl.data.reading.numerals import lenient_numbers, lone_numbers
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.sheet import Column, Sheet, clean_name
from stsrgl.data.reading.vocabulary import PLACE_NAMES, SENSOR_NAMES
from stsrgl.errors import InputError
from stsrgl.phrases import listed, quoted

_BOUNDS = {"latitude": 90, "longitude": 360, "x": np.inf, "y": np.inf}


def lists_places(sheet: Sheet) -> bool:
    """Whether a sheet has coordinates, and a column that gives each row's sensor a name."""
    axes = {role: sheet.find(PLACE_NAMES[role]) for role in _BOUNDS}
    in_degrees = axes["latitude"] and axes["longitude"]
    if not (in_degrees or (axes["x"] and axes["y"])):
        return False
    names = (*SENSOR_NAMES, *PLACE_NAMES["name"])
    return any(
        column.distinct == len(sheet.rows)
        for column in sheet.columns[:50]
        if column.kind == "text" or column.key in names or (in_degrees and column.is_whole)
    )


def places_of(
    sheet: Sheet, rows: np.ndarray, names: list[str], log: Log, *, planar: bool = False
) -> pd.DataFrame:
    """A table of nodes from the given row for each sensor.

    Among readings, x and y may be anything, so they count as coordinates only if `planar`.
    """
    nodes = pd.DataFrame(index=pd.Index(names, dtype="str"))
    for role, keys in PLACE_NAMES.items():
        if (column := sheet.find(keys)) is None or (column.key in ("x", "y") and not planar):
            continue
        column = replace(column, cells=column.cells.take(rows))
        if role not in _BOUNDS:
            nodes[role] = column.cells.cast(pa.string()).to_pandas().array
            continue
        in_degrees = role not in ("x", "y")
        numbers = lenient_numbers(column) if in_degrees else lone_numbers(column, sheet.rows[rows])
        if (outside := np.abs(numbers) > _BOUNDS[role]).any():
            log.note(f"Ignored the impossible {role} of {listed(nodes.index[outside])}.")
        nodes[role] = np.where(outside, np.nan, numbers)
    if "longitude" in nodes:
        nodes["longitude"] = nodes["longitude"].mask(lambda east: east > 180, lambda e: e - 360)
    for pair in (["latitude", "longitude"], ["x", "y"]):
        if nodes.reindex(columns=pair).dropna().empty:
            nodes = nodes.drop(columns=pair, errors="ignore")
    return nodes


def match_places(sheet: Sheet, sensors: pd.Index, log: Log) -> pd.DataFrame:
    """The nodes that a second file lists, matched on whichever column names most sensors."""
    key, rows = max(
        ((column, _rows_naming(column, sensors)) for column in sheet.columns[:50]),
        key=lambda pair: (pair[1] >= 0).sum(),
    )
    found = rows >= 0
    if not found.any():
        raise InputError(
            f"No column of the coordinates file names a sensor, such as {quoted(sensors[0])}. "
            "It needs a column with the sensors' names, and latitude and longitude or x and y."
        )
    return places_of(sheet.without([key]), rows[found], list(sensors[found]), log, planar=True)


def _rows_naming(column: Column, sensors: pd.Index) -> np.ndarray:
    """Each sensor's row, or -1. A spreadsheet may have changed the case or dropped zeros."""
    codes, cells = column.labels
    listing = [clean_name(cells[code]) for code in codes]
    exact = {name: row for row, name in reversed(list(enumerate(listing)))}
    loose = {_loosely(name): row for name, row in exact.items() if name not in sensors}
    return np.array([exact.get(name, loose.get(_loosely(name), -1)) for name in sensors])


def _loosely(name: str) -> str:
    return name.casefold().lstrip("0") or name[:1]
