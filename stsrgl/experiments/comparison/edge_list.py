"""A known graph from a file with one row per edge."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.sources import Source, load
from stsrgl.errors import InputError
from stsrgl.experiments.comparison.edge_rows import Rows, rows_of
from stsrgl.methods.iterative import MAX_SENSORS_IN_ONE_MODEL
from stsrgl.phrases import counted

_SYNONYMS = {"from": "source", "to": "target"}
_ROLES = ("source", "target", "weight", "lag", "type")
_ROW_LABEL = re.compile(r"|id|index|key|label|row|x|unnamed: \d+|__index_level_\d+__")


def with_known_graph(dataset: Dataset, file: Source, directed: bool = False) -> Dataset:
    """`dataset` with its `laplacian`, or if `directed` its `transition`, taken from `file`.

    The columns are source, target and optionally weight: named in a header, or in that order.
    """
    return read_known_graph(dataset, file, directed)[0]


def read_known_graph(dataset: Dataset, file: Source, directed: bool) -> tuple[Dataset, str]:
    """Like `with_known_graph`, and also sentences that say what was read."""
    sensors = dataset.values.columns
    if len(sensors) > MAX_SENSORS_IN_ONE_MODEL:
        raise InputError(f"A known graph can have {MAX_SENSORS_IN_ONE_MODEL:,} sensors at most.")
    names = sensors.astype(str)
    edges, columns_read = _edges(rows_of(load([file])[0].data, set(names)), names)
    matrix = _matrix(edges, names, directed)
    links = (matrix != 0) & ~np.eye(len(names), dtype=bool)
    if not links.any():
        raise InputError("The edge list has no edge between two sensors.")
    found = counted(links.sum(), "arrow") if directed else counted(links.sum() // 2, "edge")
    said = f"Read {found} between {(links | links.T).any(axis=0).sum():,} sensors. {columns_read}"
    if directed:
        return replace(dataset, transition=pd.DataFrame(matrix, sensors, sensors)), said
    laplacian = np.diag(matrix.sum(axis=1)) - matrix  # self-loops cancel
    return replace(dataset, laplacian=pd.DataFrame(laplacian, sensors, sensors)), said


def _matrix(edges: pd.DataFrame, names: pd.Index, directed: bool) -> np.ndarray:
    if "lag" in edges:  # as in an exported list of arrows; only lag 1 is scored
        edges = edges[_numbers(edges["lag"]) == 1]
    source, target = (_positions(edges[end], names) for end in ("source", "target"))
    weight = _weights(edges)
    mutual = np.full(len(edges), not directed)
    if "type" in edges:  # Gephi's column
        mutual |= (edges["type"].str.lower() == "undirected").to_numpy()
    matrix = np.zeros((len(names),) * 2)
    matrix[target, source] = weight
    matrix[source[mutual], target[mutual]] = weight[mutual]
    if (clash := np.flatnonzero(matrix[target, source] != weight)).size:
        first, second = edges.iloc[clash[0]][["source", "target"]]
        raise InputError(f"The edge between {first} and {second} is listed with two weights.")
    return matrix


def _edges(rows: Rows, names: pd.Index) -> tuple[pd.DataFrame, str]:
    """The columns that have a role, under its name, and a sentence on which they are."""
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1 and not names.isin(rows[0]).any():
        rows = [["", *rows[0]], *rows[1:]]  # R's write.table gives the row names no heading
    cells = pd.DataFrame(rows, dtype=str).fillna("")
    cells = cells.loc[:, (cells != "").any()]
    cells.columns = range(cells.shape[1])
    if cells.shape[1] < 2:
        raise InputError("An edge list needs two columns, source and target, and may have weight.")
    top = cells.iloc[0]
    headings = [_SYNONYMS.get(cell.lower(), cell.lower()) for cell in top]
    places = {role: headings.index(role) for role in _ROLES if role in headings}
    is_header = {"source", "target"} <= places.keys()
    if not is_header:
        first = _first_end(cells, names)
        places |= {"source": first, "target": first + 1}
        is_header = _is_header(top, first, names)
    body = cells.iloc[int(is_header) :]
    others = [place for place in cells.columns[places["target"] :] if place not in places.values()]
    if is_header:
        others = [place for place in others if _may_be_weights(headings[place], body[place])]
    if "weight" not in places and others:
        if len(others) > 1:
            raise InputError(
                "Name the edge list's columns source, target and weight in its first row."
            )
        places["weight"] = others[0]
    titles = [repr(cell) if is_header and cell else f"column {at + 1}" for at, cell in top.items()]
    edges = body[list(places.values())].set_axis(list(places), axis=1)
    return edges, _columns_read(places, titles)


def _first_end(cells: pd.DataFrame, names: pd.Index) -> int:
    """The source's column: the first, unless that holds row numbers or row names."""
    if cells.shape[1] < 3:
        return 0
    if cells.iloc[0, 0] == "" or (cells.shape[1] > 3 and _counts_rows(cells[0].iloc[1:], 1)):
        return 1
    known = cells.iloc[:, :3].isin(set(names)).sum()
    return int(known[2] > known[0])


def _is_header(top: pd.Series, first: int, names: pd.Index) -> bool:
    if top.iloc[0] == "":
        return True
    if top.iloc[first : first + 2].isin(names).any():
        return False
    return _counts_rows(top, 2) or not _numbers(top.iloc[first + 2 :]).notna().any()


def _may_be_weights(heading: str, cells: pd.Series) -> bool:
    is_label = _ROW_LABEL.fullmatch(heading) or _counts_rows(cells, 3)
    return not is_label and _numbers(cells).notna().mean() >= 0.5


def _counts_rows(cells: pd.Series, fewest: int) -> bool:
    """Whether these are at least `fewest` whole numbers that count up from the start."""
    numbers = _numbers(cells).to_numpy()
    return len(numbers) >= fewest and numbers[0] in (0, 1, 2) and (np.diff(numbers) == 1).all()


def _columns_read(places: dict[str, int], titles: list[str]) -> str:
    said = f"They run from {titles[places['source']]} to {titles[places['target']]}"
    said += f", weighted by {titles[places['weight']]}." if "weight" in places else ", at weight 1."
    ignored = [title for place, title in enumerate(titles) if place not in places.values()]
    said += " Only lag 1 counts." * ("lag" in places)
    return f"{said} Ignored: {', '.join(ignored)}." if ignored else said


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
        source, target, text = edges[~np.isfinite(weight)].iloc[0][list(_ROLES[:3])]
        raise InputError(f"The edge from {source} to {target} has {text!r} for a weight.")
    return weight


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
