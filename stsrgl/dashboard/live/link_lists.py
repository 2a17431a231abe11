"""A fit's lists of links by column number, with one row for each line that is drawn."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from stsrgl.figures.edges import Edges
from stsrgl.problem import Array

_FACTS = ("chance", "lower", "upper", "lag")


def numbered(links: pd.DataFrame, sensors: pd.Index) -> pd.DataFrame:
    """An arrow with several lags keeps its strongest."""
    ends = {end: sensors.to_flat_index().get_indexer(links[end]) for end in ("source", "target")}
    strongest_first = links.assign(**ends).sort_values("weight", key=abs, ascending=False)
    return strongest_first.drop_duplicates(list(ends), ignore_index=True)


def weights_in(links: pd.DataFrame, sensors: int) -> coo_array:
    """(n, n) with [i, j] for j → i. An edge, whose source comes first, is below the diagonal."""
    places = links["target"].to_numpy(int), links["source"].to_numpy(int)
    return coo_array((links["weight"].to_numpy(np.float32), places), (sensors, sensors))


def facts_of(edges: Edges, links: pd.DataFrame) -> dict[str, Array]:
    """What the list knows of each of these edges, besides its weight."""
    drawn = pd.DataFrame({"source": edges.source, "target": edges.target}, dtype=int)
    rows = drawn.merge(links, how="left", on=["source", "target"])
    return {name: rows[name].to_numpy(np.float32) for name in _FACTS if name in links}
