"""A fit's lists of links by column number, with one row for each line that is drawn."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from stsrgl.candidates import Columns
from stsrgl.figures.edges import Edges
from stsrgl.problem import Array

_ENDS = ("source", "target")
_FACTS = ("chance", "lower", "upper", "lag")


def numbered(links: pd.DataFrame, sensors: pd.Index) -> Columns:
    """Sorted by source and then target. An arrow with several lags keeps its strongest."""
    columns = {name: links[name].to_numpy() for name in ("weight", *_FACTS) if name in links}
    columns |= {end: sensors.to_flat_index().get_indexer(links[end]) for end in _ENDS}
    order = np.argsort(-np.abs(columns["weight"]), kind="stable")
    firsts = np.unique(_pair(*(columns[end][order] for end in _ENDS)), return_index=True)[1]
    return {name: each[order[firsts]] for name, each in columns.items()}


def weights_in(links: Columns, sensors: int) -> coo_array:
    """(n, n) with [i, j] for j → i. An edge, whose source comes first, is below the diagonal."""
    places = links["target"], links["source"]
    return coo_array((links["weight"].astype(np.float32), places), (sensors, sensors))


def facts_of(edges: Edges, links: Columns) -> Columns:
    """What the list knows of each of these edges, besides its weight."""
    listed = pd.Index(_pair(links["source"], links["target"]))
    rows = listed.get_indexer(_pair(edges.source, edges.target))  # −1 takes the NaN
    return {
        name: np.append(links[name], np.nan)[rows].astype(np.float32)
        for name in _FACTS
        if name in links
    }


def _pair(source: Array, target: Array) -> Array:
    return source.astype(np.int64) << 32 | target.astype(np.int64)
