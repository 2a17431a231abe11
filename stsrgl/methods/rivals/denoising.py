"""Smooth-signal graphs that clean the signal as they learn: Dong's model and GL-LRSS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from stsrgl.methods.iterative import iteration_limit, tolerance, until_settled
from stsrgl.methods.rivals.citations import BOOK, GAPS
from stsrgl.methods.rivals.inputs import accepted, mean_filled, squared_distances
from stsrgl.methods.rivals.similarity import NEIGHBOUR_GRID, NeighbourSettings
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import log_scale, setting
from stsrgl.solvers.algebra import laplacian_of, relative_change
from stsrgl.solvers.descent import after
from stsrgl.solvers.low_rank import singular_values
from stsrgl.solvers.smooth_graph import even_degrees, neighbour_scales, price_steps
from stsrgl.solvers.smooth_signal import LowRankSmoothing

_SIGNAL_STEPS, _GRAPH_STEPS, _GRAPH_RESIDUAL = 5, 100, 1e-6
_GRID = {**NEIGHBOUR_GRID, "smoothing": (0.0003, 0.003, 0.03, 0.1, 0.3, 1.0, 3.0)}


@dataclass(frozen=True)
class DenoisingSettings(NeighbourSettings):
    smoothing: float = setting(
        0.03,
        "Smoothing α",
        "How far the signal is pulled towards its neighbours on the graph.",
        **log_scale(1e-6, 1e3, span=(0.001, 10.0)),
    )
    max_iter: int = iteration_limit(40)
    tol: float = tolerance(1e-4)


@dataclass(frozen=True)
class LrssSettings(DenoisingSettings):
    gamma: float = setting(
        0.1,
        "Rank penalty γ",
        "As a share of the typical singular value of the changes. Higher gives a lower rank.",
        **log_scale(0, 100.0, span=(0.001, 10.0)),
    )


class _GraphStep:
    """min tr(X L Xᵀ) + penalty · ‖L‖² with tr L = n, each time from the last solution."""

    def __init__(self, first: Array, neighbours: int) -> None:
        reach, self._gap = neighbour_scales(squared_distances(first), neighbours)
        self._prices = reach / self._gap
        self._penalty = len(first) * self._gap / 4

    def solve(self, X: Array) -> Array:
        steps = price_steps(squared_distances(X) / self._gap, 0.5, even_degrees(0.5), self._prices)
        for done, step in enumerate(steps):
            if step.residual < _GRAPH_RESIDUAL or done == _GRAPH_STEPS:
                break
        self._prices = step.prices
        return laplacian_of(step.weights)

    def value(self, X: Array, L: Array) -> float:
        return float(np.vdot(X @ L, X) + self._penalty * np.vdot(L, L))


def _denoising(Y: Array, settings: DenoisingSettings) -> Iterator[Snapshot]:
    X, alpha = Y, settings.smoothing
    graph = _GraphStep(X, settings.neighbours)
    L = graph.solve(X)
    for iteration in count(1):
        signal = Y @ np.linalg.inv(np.eye(len(L)) + alpha * L)
        laplacian = graph.solve(signal)
        changes = {"signal": relative_change(signal, X), "laplacian": relative_change(laplacian, L)}
        X, L = signal, laplacian
        objective = float(np.linalg.norm(X - Y) ** 2) + alpha * graph.value(X, L)
        yield Snapshot(iteration, signal=X, laplacian=L, objective=objective, changes=changes)


def _lrss(Y: Array, settings: LrssSettings) -> Iterator[Snapshot]:
    model, X, alpha = LowRankSmoothing(Y), Y, settings.smoothing
    first = model.differences(Y)
    gamma = settings.gamma * float(np.linalg.norm(first)) / min(Y.shape) ** 0.5
    graph = _GraphStep(first, settings.neighbours)
    L = graph.solve(first)
    for iteration in count(1):
        signal = after(_SIGNAL_STEPS, model.steps(L, alpha, gamma, X))
        moves = model.differences(signal)
        laplacian = graph.solve(moves)
        change = max(relative_change(signal, X), relative_change(laplacian, L))
        X, L = signal, laplacian
        misfit = np.linalg.norm(moves - first) ** 2
        objective = float(misfit + alpha * graph.value(moves, L) + gamma * singular_values(X).sum())
        yield Snapshot(iteration, laplacian=L, objective=objective, changes={"laplacian": change})


def _run(steps: Callable, problem: Problem, settings: DenoisingSettings) -> Iterator[Snapshot]:
    Y = mean_filled(accepted(problem, sensors=500, cells=2_000_000))
    return until_settled(steps(Y, settings), settings.max_iter, settings.tol)


_SET_BY = "β is set to give each node about the chosen number of edges in the first round."
_GRAPH_PENALTY = r"\beta \|L\|_F^2"
_TRACE = r"\quad \operatorname{tr} L = n"

SMOOTH_DENOISING = Method(
    "Smooth signals, with denoising",
    "Smooth signals",
    "Learns the graph from a cleaned copy of the readings, and cleans them on that graph, in "
    f"turn. {_SET_BY} {GAPS} It then treats them as readings, so it fills gaps poorly.",
    r"\min_{X,\, L \in \mathcal{L}}\; \|X - Y\|_F^2 "
    rf"+ \alpha \operatorname{{tr}}(X^\top L X) + {_GRAPH_PENALTY}, {_TRACE}",
    f"{BOOK}, after Dong, Thanou, Frossard and Vandergheynst, ICASSP, 2015",
    ("signal", "laplacian"),
    DenoisingSettings("smooth-denoising"),
    partial(_run, _denoising),
    tuning=_GRID,
)
GL_LRSS = Method(
    "GL-LRSS",
    "Undirected graph",
    "Learns the graph on which the step-to-step changes of a low-rank copy of the readings are "
    f"smooth. {_SET_BY} {GAPS} Unconfirmed: the objective was checked against the paper's "
    "abstract and a third party's code only, and taking R as each sensor's lag-1 "
    "autocorrelation was not checked.",
    r"\min_{X,\, L \in \mathcal{L}}\; \|\Delta(X - Y)\|_F^2 "
    rf"+ \alpha \operatorname{{tr}}(\Delta X^\top L\, \Delta X) + {_GRAPH_PENALTY} "
    rf"+ \gamma \|X\|_*, {_TRACE}, \quad \Delta x_t = x_t - R x_{{t-1}}",
    "Liu, Guo, You, Zhao, Peng and Wang, “Graph Learning for Spatiotemporal Signals With Long- "
    "and Short-Term Characterization”, IEEE Transactions on Signal and Information Processing "
    "over Networks, 2020",
    ("laplacian",),
    LrssSettings("gl-lrss"),
    partial(_run, _lrss),
    tuning={**_GRID, "gamma": (0.0, 0.03, 0.1, 0.5, 1.5)},
)
