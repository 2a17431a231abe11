"""Links as sparse lists, and which of them an accepted share of false ones lets through."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]
ARROW_LEVEL = 0.9  # of the interval for an arrow's weight
EDGE_COLUMNS = ("source", "target", "weight", "partial_correlation", "chance")
ARROW_COLUMNS = ("source", "target", "lag", "weight", "chance", "lower", "upper")
_KEYS = ("lag", "source", "target")
# Sure links must not buy a place for hopeless ones: none is this much likelier to be false than
# the accepted share.
_MOST_DOUBT = 7


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every link with a chance worth keeping. `source` and `target` are column numbers."""

    edges: pd.DataFrame  # EDGE_COLUMNS, with each pair once
    arrows: pd.DataFrame  # ARROW_COLUMNS
    lags: int

    @classmethod
    def none(cls, lags: int = 1) -> "Candidates":
        edges, arrows = (
            pd.DataFrame({name: np.zeros(0, int if name in _KEYS else float) for name in columns})
            for columns in (EDGE_COLUMNS, ARROW_COLUMNS)
        )
        return cls(edges, arrows, lags)

    @classmethod
    def joined(cls, parts: Iterable["Candidates"]) -> "Candidates":
        """One list, in which a link that several parts hold is the one with the highest chance."""
        parts = list(parts)
        edges, arrows = (
            _columns(pd.concat(each))
            for each in zip(*((part.edges, part.arrows) for part in parts), strict=True)
        )
        return _each_once(edges, arrows, parts[0].lags)

    def renumbered(self, columns: Array) -> "Candidates":
        """With `columns[k]` in place of each end k."""
        edges, arrows = (
            each | {end: columns[each[end]] for end in ("source", "target")}
            for each in map(_columns, (self.edges, self.arrows))
        )
        return _each_once(edges, arrows, self.lags)

    def accepted(self, false_share: float) -> "Candidates":
        """The likeliest links, as many as keep the expected share of false ones within the limit.

        Edges, arrows between sensors and each sensor's own memory are three separate accounts.
        """
        edges, arrows = _columns(self.edges), _columns(self.arrows)
        is_own, chances = arrows["source"] == arrows["target"], arrows["chance"]
        own, between = (_least_chance(chances[each], false_share) for each in (is_own, ~is_own))
        return Candidates(
            _rows(edges, edges["chance"] >= _least_chance(edges["chance"], false_share)),
            _rows(arrows, chances >= np.where(is_own, own, between)),
            self.lags,
        )

    def to_arrays(self) -> dict[str, Array]:
        """These names are the saved format."""
        return {
            "lags": np.array(self.lags),
            **{f"edges/{name}": self.edges[name].to_numpy() for name in EDGE_COLUMNS},
            **{f"arrows/{name}": self.arrows[name].to_numpy() for name in ARROW_COLUMNS},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], sensors: int) -> "Candidates":
        edges = pd.DataFrame({name: arrays[f"edges/{name}"] for name in EDGE_COLUMNS})
        arrows = pd.DataFrame({name: arrays[f"arrows/{name}"] for name in ARROW_COLUMNS})
        ends = np.concatenate([each[["source", "target"]] for each in (edges, arrows)])
        lags = int(arrays["lags"])
        if not (np.isin(ends, range(sensors)).all() and arrows["lag"].between(1, lags).all()):
            raise ValueError("the links do not fit the table")
        return cls(edges, arrows, lags)


def edges_in(laplacian: Array, precision: Array | None) -> pd.DataFrame:
    """The list for a method that gives a matrix, and no chances."""
    precision = laplacian if precision is None else precision
    first, second = np.nonzero(np.triu(laplacian, 1))
    spread = np.sqrt(np.abs(np.diag(precision)))
    partial = -precision[first, second] / spread[first] / spread[second]
    columns = (first, second, -laplacian[first, second], partial)
    return pd.DataFrame(dict(zip(EDGE_COLUMNS, columns, strict=False)))


def arrows_in(transitions: Array) -> pd.DataFrame:
    """The same for (lags, n, n) transitions."""
    lag, target, source = np.nonzero(transitions)
    columns = (source, target, lag + 1, transitions[lag, target, source])
    return pd.DataFrame(dict(zip(ARROW_COLUMNS, columns, strict=False)))


def _columns(links: pd.DataFrame) -> Columns:
    """The live view lists links at every round, and pandas would take longer than the round."""
    return {name: links[name].to_numpy() for name in links.columns}


def _rows(links: Columns, chosen: Array) -> pd.DataFrame:
    return pd.DataFrame({name: each[chosen] for name, each in links.items()}, copy=False)


def _each_once(edges: Columns, arrows: Columns, lags: int) -> Candidates:
    source, target = np.sort([edges["source"], edges["target"]], axis=0)
    edges = edges | {"source": source, "target": target}
    pairs = _likeliest(edges, ["source", "target"])
    return Candidates(
        _rows(edges, pairs[source[pairs] != target[pairs]]),
        _rows(arrows, _likeliest(arrows, ["lag", "target", "source"])),
        lags,
    )


def _likeliest(links: Columns, keys: list[str]) -> Array:
    """The row of the highest chance for each value of the keys, in their order."""
    order = np.lexsort([-links["chance"], *(links[key] for key in reversed(keys))])
    return order[np.any([np.diff(links[key][order], prepend=-1) for key in keys], axis=0)]


def _least_chance(chances: Array, false_share: float) -> float:
    doubts = np.sort(1 - chances)
    within = np.cumsum(doubts) <= false_share * np.arange(1, len(doubts) + 1)
    within &= doubts <= _MOST_DOUBT * false_share
    return float(np.sort(chances)[::-1][within].min(initial=np.inf))
