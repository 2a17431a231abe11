"""Graphs from smooth signals: GSP-Log, GSP-L2 and the book's (5.3) and (5.4)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stsrgl.methods.iterative import iteration_limit
from stsrgl.methods.rivals.citations import BOOK, GAPS, KALOFOLIAS
from stsrgl.methods.rivals.graph_stream import finished_graph, optimality_tolerance, until_optimal
from stsrgl.methods.rivals.inputs import accepted, mean_filled, squared_distances
from stsrgl.methods.rivals.similarity import NEIGHBOUR_GRID, NeighbourSettings, radius_for
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.solvers.smooth_graph import (
    PricedGraph,
    even_degrees,
    log_degrees,
    neighbour_scales,
    price_steps,
)


@dataclass(frozen=True)
class SmoothSettings(NeighbourSettings):
    max_iter: int = iteration_limit(100)
    tol: float = optimality_tolerance(1e-5)


def _log(Z: Array, reach: Array, gap: float) -> Iterator[PricedGraph]:
    # A node's degree is both gap / 2c and 1 / reach. Dividing Z by its reach makes that 1.
    unit = reach.mean()
    return price_steps(Z / unit, gap / unit / 2, log_degrees, reach / unit)


def _squared(Z: Array, reach: Array, gap: float) -> Iterator[PricedGraph]:
    return price_steps(Z / gap, 0.5, even_degrees(0.5), reach / gap)


def _fixed(Z: Array, reach: Array, gap: float) -> Iterator[PricedGraph]:
    return price_steps(Z / gap, 0.5, even_degrees(np.inf), reach / gap)


def _run(
    problem: Problem,
    settings: SmoothSettings,
    *,
    solver: Callable[[Array, Array, float], Iterator[PricedGraph]],
) -> Iterator[Snapshot]:
    Z = squared_distances(mean_filled(accepted(problem)))
    steps = solver(Z, *neighbour_scales(Z, settings.neighbours))
    # The steps are on the dual, so there is no objective to show until the end.
    graphs = ((step.weights, None, step.residual) for step in steps)
    return until_optimal(graphs, settings.max_iter, settings.tol)


def _run_adjacency(problem: Problem, settings: NeighbourSettings) -> Iterator[Snapshot]:
    Z = squared_distances(mean_filled(accepted(problem)))
    kept = radius_for(Z, settings.neighbours)
    level = Z[kept < Z].min(initial=np.inf)
    weights = np.maximum(level - Z, 0) if np.isfinite(level) else (2 * kept or 1.0) - Z
    np.fill_diagonal(weights, 0)
    yield finished_graph(weights * len(Z) / weights.sum())


_SET_BY = "is set from the distances, to give each node about the chosen number of edges."
_VARIATION = r"\min_{W \in \mathcal{W}}\; \tfrac12 \operatorname{tr}(WZ) + \gamma \|W\|_F^2"

GSP_LOG = Method(
    "GSP-Log",
    "Undirected graph",
    "Puts weight between sensors whose readings are close, with a logarithmic barrier that "
    f"leaves no sensor without an edge. α only scales the result, and β {_SET_BY} {GAPS}",
    r"\min_{W \in \mathcal{W}}\; \|W \odot Z\|_1 - \alpha \mathbf{1}^\top \log(W \mathbf{1}) "
    r"+ \beta \|W\|_F^2",
    KALOFOLIAS,
    ("laplacian",),
    SmoothSettings("gsp-log"),
    partial(_run, solver=_log),
    tuning=NEIGHBOUR_GRID,
)
GSP_L2 = Method(
    "GSP-L2",
    "Undirected graph",
    "Shares a fixed total weight among close sensors, with a penalty on large degrees. An "
    f"outlying sensor can end with no edge. α {_SET_BY} {GAPS}",
    r"\min_{W \in \mathcal{W}}\; \|W \odot Z\|_1 + \alpha \|W \mathbf{1}\|^2 + \alpha \|W\|_F^2, "
    r"\quad \|W\|_1 = n",
    KALOFOLIAS,
    ("laplacian",),
    SmoothSettings("gsp-l2"),
    partial(_run, solver=_squared),
    tuning=NEIGHBOUR_GRID,
)
SMOOTH_LAPLACIAN = replace(
    GSP_L2,
    title="Smooth signals, Laplacian form",
    family="Smooth signals",
    description="The Laplacian on which the signals vary least. Its trace is fixed, since the "
    f"empty graph would otherwise win, and that makes it GSP-L2's problem. γ {_SET_BY} {GAPS}",
    equation=r"\min_{L \in \mathcal{L}}\; \operatorname{tr}(X^\top L X) + \gamma \|L\|_F^2, "
    r"\quad \operatorname{tr} L = n",
    citation=f"{BOOK}, problem (5.3)",
    defaults=SmoothSettings("smooth-laplacian"),
)
SMOOTH_ADJACENCY = replace(
    SMOOTH_LAPLACIAN,
    title="Smooth signals, adjacency form",
    description="The edge weights on which the signals vary least. Their total is fixed, since the "
    "empty graph would otherwise win. Nothing controls the degrees, so weight falls off linearly "
    f"with squared distance, and outlying nodes get no edge. γ {_SET_BY} {GAPS}",
    equation=rf"{_VARIATION}, \quad \|W\|_1 = n",
    citation=f"{BOOK}, problem (5.4)",
    defaults=NeighbourSettings("smooth-adjacency"),
    run=_run_adjacency,
)
FIXED_DEGREES = replace(
    SMOOTH_LAPLACIAN,
    title="Smooth signals, fixed degrees",
    description="Every node shares one unit of weight among its closest nodes. The weights are "
    f"symmetric, as in the book. γ {_SET_BY} {GAPS}",
    equation=rf"{_VARIATION}, \quad W \mathbf{{1}} = \mathbf{{1}}",
    citation=f"{BOOK}, after Nie, Wang, Jordan and Huang, AAAI, 2016",
    defaults=SmoothSettings("fixed-degrees"),
    run=partial(_run, solver=_fixed),
)
LOG_DEGREES = replace(
    GSP_LOG,
    title="Smooth signals, log degrees",
    family="Smooth signals",
    citation=f"{BOOK}, after {KALOFOLIAS}",
    defaults=SmoothSettings("log-degrees"),
)
