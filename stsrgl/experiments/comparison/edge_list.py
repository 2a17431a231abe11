"""A known graph from a file with one row per edge."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import clean_name
from stsrgl.data.reading.sources import Source, load
from stsrgl.errors import InputError
from stsrgl.methods.iterative import MAX_SENSORS_IN_ONE_MODEL

_SYNONYMS = {"from": "source", "to": "target"}
_COLUMNS = ("source", "target", "weight")


def with_known_graph(dataset: Dataset, file: Source, directed: bool = False) -> Dataset:
    """`dataset` with its `laplacian`, or if `directed` its `transition`, taken from `file`.

    The columns are source, target and optionally weight: named in a header, or in that order.
    """
    sensors = dataset.values.columns
    if len(sensors) > MAX_SENSORS_IN_ONE_MODEL:
        raise InputError(f"A known graph can have {MAX_SENSORS_IN_ONE_MODEL:,} sensors at most.")
    names = sensors.astype(str)
    edges = _named_columns(_cells(file), names)
    if "lag" in edges:  # as in an exported list of arrows; only lag 1 is scored
        edges = edges[edges["lag"] == "1"]
    source, target = (_positions(edges[end], names) for end in ("source", "target"))
    weight = _weights(edges)
    matrix = np.zeros((len(names),) * 2)
    matrix[target, source] = weight
    if not directed:
        matrix[source, target] = weight
    if (clash := np.flatnonzero(matrix[target, source] != weight)).size:
        first, second = edges.iloc[clash[0]][["source", "target"]]
        raise InputError(f"The edge between {first} and {second} is listed with two weights.")
    if not (matrix - np.diag(np.diag(matrix))).any():
        raise InputError("The edge list has no edge between two sensors.")
    if directed:
        return replace(dataset, transition=pd.DataFrame(matrix, sensors, sensors))
    laplacian = np.diag(matrix.sum(axis=1)) - matrix  # self-loops cancel
    return replace(dataset, laplacian=pd.DataFrame(laplacian, sensors, sensors))


def _cells(file: Source) -> pd.DataFrame:
    """Every row as text, the first included: only the sensors' names tell if it is a header."""
    log = Log(ReadOptions(header_row=1))
    try:
        sheet = open_sheet(load([file])[0].data, log)
    except Ambiguous as doubt:
        raise InputError(f"{doubt.cause} Save the edge list as CSV in UTF-8.") from doubt
    if sheet.rows[0] > 2:  # the reader takes a second row of words for units, and passes over it
        raise InputError("Row 2 of the edge list is not an edge like the others. Correct it.")
    columns: list[list[str]] = []
    for number, column in enumerate(sheet.columns, start=1):
        codes, texts = column.labels
        first = column.name.removesuffix(f" ({number})")  # which the reader adds to a repeat
        first = first if first in (each[0] for each in columns) else column.name
        columns.append([first, *np.array([*map(clean_name, texts)], dtype=object)[codes]])
    cells = pd.DataFrame(dict(enumerate(columns)), dtype=str)
    return cells[(cells != "").any(axis=1)]


def _named_columns(cells: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    if cells.shape[1] < 2:
        raise InputError("An edge list needs two columns, source and target, and may have weight.")
    top = cells.iloc[0]
    header = [_SYNONYMS.get(cell.lower(), cell.lower()) for cell in top]
    if {"source", "target"} <= set(header):
        named = cells.iloc[1:].set_axis(header, axis=1)
        named = named.loc[:, ~named.columns.duplicated()]
        # A lone third column is the weight, whatever it is called.
        others = named.columns.difference([*_COLUMNS, "lag"])
        return named.rename(
            columns={others[0]: "weight"} if len(others) == len(top) - 2 == 1 else {}
        )
    if cells.shape[1] > len(_COLUMNS):
        raise InputError("Name the edge list's columns source, target and weight in its first row.")
    is_header = not (top.iloc[:2].isin(names).any() or _numbers(top.iloc[2:]).notna().any())
    return cells.iloc[int(is_header) :].set_axis(_COLUMNS[: len(top)], axis=1)


def _positions(ends: pd.Series, names: pd.Index) -> np.ndarray:
    positions = names.get_indexer(ends)
    if (positions < 0).any():
        raise InputError(
            f"The edge list names {ends[positions < 0].iloc[0]!r}, which is not a sensor of this "
            f"table. Its sensors have names such as {names[0]!r}."
        )
    return positions


def _weights(edges: pd.DataFrame) -> np.ndarray:
    if "weight" not in edges:
        return np.ones(len(edges))
    weight = _numbers(edges["weight"]).to_numpy()
    if not np.isfinite(weight).all():
        source, target, text = edges[~np.isfinite(weight)].iloc[0][list(_COLUMNS)]
        raise InputError(f"The edge from {source} to {target} has {text!r} for a weight.")
    return weight


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
