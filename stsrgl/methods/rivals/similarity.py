"""Graphs that weigh each pair of nodes on its own."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stsrgl.methods.rivals.citations import BOOK, GAPS
from stsrgl.methods.rivals.graph_stream import finished_graph
from stsrgl.methods.rivals.inputs import accepted, mean_filled, squared_distances
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting

NEIGHBOUR_GRID = {"neighbours": (1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 54, 80, 120)}
_WIDTH_NEIGHBOURS = 8
_FAINTEST = 1e-6  # of the largest weight


@dataclass(frozen=True)
class NeighbourSettings(Settings):
    neighbours: int = setting(
        7,
        "Neighbours",
        "About how many edges each node gets.",
        low=1,
        high=2_000,
        span=(1, 40),
    )


@dataclass(frozen=True)
class GaussianSettings(Settings):
    width: float = setting(
        0.25,
        "Width σ",
        f"As a share of the radius that holds {_WIDTH_NEIGHBOURS} neighbours on average. Higher "
        "reaches further.",
        **log_scale(0.01, 100.0, span=(0.05, 3.0)),
    )


def radius_for(Z: Array, neighbours: int) -> float:
    """The distance, in the sense of Z, within which nodes have that many neighbours on average."""
    pairs = Z[np.triu_indices(len(Z), 1)]
    rank = min(len(Z) * neighbours // 2, len(pairs)) - 1
    return float(np.partition(pairs, rank)[rank])


def _run_distance(problem: Problem, settings: NeighbourSettings) -> Iterator[Snapshot]:
    Z = squared_distances(mean_filled(accepted(problem)))
    yield finished_graph(1.0 * (radius_for(Z, settings.neighbours) >= Z))


def _run_gaussian(problem: Problem, settings: GaussianSettings) -> Iterator[Snapshot]:
    Z = squared_distances(mean_filled(accepted(problem)))
    variance = settings.width**2 * (radius_for(Z, _WIDTH_NEIGHBOURS) or Z.max() or 1.0)
    weights = np.exp(-Z / (2 * variance)) - np.diag(np.ones(len(Z)))
    yield finished_graph(weights * (weights > _FAINTEST * weights.max()))


def _run_nearest(problem: Problem, settings: NeighbourSettings) -> Iterator[Snapshot]:
    Z = squared_distances(mean_filled(accepted(problem)))
    reach = np.sort(Z, axis=1)[:, min(settings.neighbours, len(Z) - 1)]
    yield finished_graph(1.0 * (np.maximum.outer(reach, reach) >= Z))


DISTANCE_GRAPH = Method(
    "Thresholded distance graph",
    "Similarity",
    "Joins every two nodes that lie within one fixed distance. γ is the distance that gives the "
    f"chosen number of neighbours on average, so outlying nodes get none. {GAPS}",
    r"w_{ij} = 1 \text{ if } \|x_i - x_j\|^2 \le \gamma",
    BOOK,
    ("laplacian",),
    NeighbourSettings("distance-graph"),
    _run_distance,
    tuning=NEIGHBOUR_GRID,
)
GAUSSIAN_GRAPH = Method(
    "Gaussian graph",
    "Similarity",
    "Joins every two nodes, with a weight that fades with their distance. Weights under a "
    f"millionth of the largest are left out. {GAPS}",
    r"w_{ij} = \exp\big(-\|x_i - x_j\|^2 / 2\sigma^2\big)",
    BOOK,
    ("laplacian",),
    GaussianSettings("gaussian-graph"),
    _run_gaussian,
    tuning={"width": (0.15, 0.18, 0.2, 0.22, 0.25, 0.3, 0.4, 0.6, 1.0)},
)
KNN_GRAPH = Method(
    "k-nearest-neighbour graph",
    "Similarity",
    f"Joins each node to its k closest nodes, and to any that tie with the last of them. {GAPS}",
    r"w_{ij} = 1 \text{ if } x_i \text{ is among the } k \text{ closest to } x_j "
    r"\text{, or the reverse}",
    BOOK,
    ("laplacian",),
    NeighbourSettings("knn-graph", neighbours=6),
    _run_nearest,
    tuning=NEIGHBOUR_GRID,
)
