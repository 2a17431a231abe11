"""Which edges of a graph to draw, and in which stroke."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, sparray

from stsrgl.figures import theme
from stsrgl.problem import Array


@dataclass(frozen=True)
class Stroke:
    """Edges are batched into one trace per stroke, since a trace per edge is slow."""

    name: str
    colour: str
    width: float
    opacity: float
    dash: str = "solid"


_STRENGTHS = ((0.9, 0.6), (1.5, 0.8), (2.3, 0.95))  # width and opacity, weak to strong
STROKES = (
    *(Stroke("positive", theme.POSITIVE, *strength) for strength in _STRENGTHS),
    *(Stroke("negative", theme.NEGATIVE, *strength, "4px,2px") for strength in _STRENGTHS),
    Stroke("found", theme.BLUE, 1.1, 0.75),
    Stroke("missed", theme.GREY, 1.2, 0.8, "2px,3px"),
    Stroke("false", theme.ORANGE, 1.1, 0.75),
)
FOUND, MISSED, FALSE = range(2 * len(_STRENGTHS), len(STROKES))


@dataclass(frozen=True, eq=False)
class Edges:
    """Parallel arrays, strongest edge first."""

    source: Array
    target: Array
    weight: Array
    rank: Array  # 1 where it is the strongest at one of its ends (for an arrow, at its target)
    stroke: Array  # position in STROKES

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, kept: Array | slice) -> "Edges":
        return Edges(*(column[kept] for column in vars(self).values()))


def strongest_lag(transitions: Array) -> Array:
    """(n, n) each arrow's weight at the lag where it is largest."""
    return np.take_along_axis(transitions, np.abs(transitions).argmax(axis=0)[None], axis=0)[0]


def edges_of(weights: Array | sparray, directed: bool) -> Edges:
    """The non-zero entries off the diagonal. `weights[i, j]` is the arrow j → i."""
    entries = coo_array(weights)
    kept = np.flatnonzero(entries.row != entries.col if directed else entries.row > entries.col)
    kept = kept[np.argsort(-np.abs(entries.data[kept]))]
    target, source, weight = entries.row[kept], entries.col[kept], entries.data[kept]
    if directed:
        rank = _occurrence(target)
    else:
        rank = _occurrence(np.column_stack([source, target]).ravel()).reshape(-1, 2).min(axis=1)
    # Strokes are relative to a typical strong edge, so that one outlier does not fade the rest.
    strong = np.quantile(np.abs(weight[rank == 1]), 0.8) if len(weight) else 1.0
    strength = np.digitize(np.abs(weight), [0.35 * strong, 0.8 * strong])
    return Edges(source, target, weight, rank, strength + len(_STRENGTHS) * (weight < 0))


def marked_edges(weights: Array, reference: Array, directed: bool) -> Edges:
    """The edges of either graph: found in both, missed by `weights`, or false in `weights`."""
    ours, theirs = (each / (np.abs(each).max() or 1) for each in (weights, reference))
    edges = edges_of(np.where(theirs != 0, theirs, ours), directed)
    in_ours, in_theirs = (each[edges.target, edges.source] != 0 for each in (ours, theirs))
    stroke = np.where(in_theirs, np.where(in_ours, FOUND, MISSED), FALSE)
    return Edges(edges.source, edges.target, edges.weight, edges.rank, stroke)


def _occurrence(nodes: Array) -> Array:
    """1 at each node's first appearance, 2 at its second, and so on."""
    order = np.argsort(nodes.astype(np.uint16), kind="stable")
    grouped = nodes[order]
    count = np.empty(len(nodes), dtype=int)
    count[order] = np.arange(1, len(nodes) + 1) - np.searchsorted(grouped, grouped)
    return count
