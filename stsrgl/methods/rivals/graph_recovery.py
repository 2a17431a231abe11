"""Fills that are smooth on a known graph, or on CGL's: TVGS and Graph-Tikhonov."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stsrgl.methods.iterative import iteration_limit, tolerance, until_settled
from stsrgl.methods.rivals.gmrf import CGL
from stsrgl.methods.rivals.inputs import accepted, line_filled
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.algebra import laplacian_of, relative_change
from stsrgl.solvers.smooth_signal import recovery_steps


def _weight(default: float, label: str, meaning: str) -> Any:
    return setting(default, label, meaning, **log_scale(0, 1e4, span=(1e-4, 10.0)))


@dataclass(frozen=True)
class RecoverySettings(Settings):
    max_iter: int = iteration_limit(200)
    tol: float = tolerance(1e-5)


@dataclass(frozen=True)
class TvgsSettings(RecoverySettings):
    smoothness: float = _weight(
        0.01, "Smoothness λ", "How strongly neighbours on the graph are made to change alike."
    )


@dataclass(frozen=True)
class TikhonovSettings(RecoverySettings):
    space: float = _weight(0.01, "Space γ1", "How strongly neighbours on the graph are made alike.")
    time: float = _weight(0.003, "Time γ2", "How strongly consecutive steps are made alike.")


def _recover(
    problem: Problem, settings: RecoverySettings, penalties: Callable[[Array], tuple[Array, Array]]
) -> Iterator[Snapshot]:
    """`penalties` turns the Laplacian, at trace n, into the matrices for levels and for changes."""
    readings = accepted(problem)
    start, done = line_filled(readings), 0
    if problem.graph is None:
        for learning in CGL.run(problem, CGL.defaults):
            done = learning.iteration
            yield Snapshot(done, signal=start, stage="Learning the graph")
        assert learning.laplacian is not None
        laplacian = learning.laplacian
    else:
        laplacian = laplacian_of(problem.graph / (problem.graph.max() or 1.0))
    laplacian = laplacian * len(laplacian) / (np.trace(laplacian) or 1.0)

    def snapshots() -> Iterator[Snapshot]:
        before = start
        steps = recovery_steps(readings, *penalties(laplacian), start)
        for iteration, (X, objective) in enumerate(steps, start=done + 1):
            change = relative_change(X, before) if iteration > done + 1 else 1.0
            last = Snapshot(iteration, signal=X, objective=objective, changes={"signal": change})
            yield last
            before = X
        yield replace(last, iteration=last.iteration + 1, converged=True)

    yield from until_settled(snapshots(), settings.max_iter, settings.tol)


def _run_tvgs(problem: Problem, settings: TvgsSettings) -> Iterator[Snapshot]:
    return _recover(problem, settings, lambda L: (0 * L, settings.smoothness * L))


def _run_tikhonov(problem: Problem, settings: TikhonovSettings) -> Iterator[Snapshot]:
    return _recover(
        problem, settings, lambda L: (settings.space * L, settings.time * np.eye(len(L)))
    )


_MISFIT = r"\min_X\; \|M \odot (X - Y)\|_F^2"
_GRAPH = "L is the graph that you give, or else CGL's at its defaults, scaled to trace n."

TVGS = Method(
    "TVGS",
    "Recovery",
    f"Fills the gaps so that neighbouring sensors rise and fall together. {_GRAPH} The "
    "objective leaves the level of a step with no readings open, and the solver settles it "
    "from a start at linear interpolation.",
    rf"{_MISFIT} + \lambda \operatorname{{tr}}(\Delta X^\top L\, \Delta X)",
    "Qiu, Mao, Shen, Wang, Li and Gu, “Time-Varying Graph Signal Reconstruction”, IEEE Journal "
    "of Selected Topics in Signal Processing, 2017",
    ("signal",),
    TvgsSettings("tvgs"),
    _run_tvgs,
    takes_graph=True,
    tuning={"smoothness": (0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1e3)},
)
GRAPH_TIKHONOV = Method(
    "Graph-Tikhonov",
    "Recovery",
    "Fills the gaps so that each cell is close to its neighbours on the graph and to its own "
    f"last and next value. {_GRAPH} Unconfirmed: this is the standard time-vertex Tikhonov "
    "problem, and was not checked against the text of the cited paper.",
    rf"{_MISFIT} + \gamma_1 \operatorname{{tr}}(X^\top L X) + \gamma_2 \|\Delta X\|_F^2",
    "Perraudin, Loukas, Grassi and Vandergheynst, “Towards Stationary Time-Vertex Signal "
    "Processing”, ICASSP, 2017",
    ("signal",),
    TikhonovSettings("graph-tikhonov"),
    _run_tikhonov,
    takes_graph=True,
    tuning={
        "space": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0),
        "time": (0.0, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0),
    },
)
