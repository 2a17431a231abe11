"""Edge weights from a solver, as snapshots."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from stsrgl.methods.iterative import tolerance
from stsrgl.problem import Array, Snapshot
from stsrgl.solvers.algebra import laplacian_of, relative_change

# The `tol` of a method that can measure how far it is from optimal.
optimality_tolerance = partial(tolerance, until="the optimality conditions hold to within")


def until_optimal(
    steps: Iterable[tuple[Array, float | None, float]], max_iter: int, tol: float
) -> Iterator[Snapshot]:
    """Pass on (weights, objective, residual) until the residual is small or cannot be improved."""
    before = None
    for done, (weights, objective, residual) in enumerate(steps, start=1):
        laplacian, optimal = laplacian_of(weights), residual <= tol
        snapshot = Snapshot(
            done,
            laplacian=laplacian,
            objective=objective,
            changes={"laplacian": 1.0 if before is None else relative_change(laplacian, before)},
            progress=1.0 if optimal else done / max_iter,
            converged=optimal,
        )
        yield snapshot
        if optimal or done == max_iter:
            return
        before = laplacian
    yield replace(snapshot, iteration=done + 1, progress=1.0)


def finished_graph(weights: Array, precision: Array | None = None) -> Snapshot:
    """The only snapshot of a method that computes its weights directly."""
    weights = weights - np.diag(np.diag(weights))
    if precision is None:
        # Degrees that count each weight's size keep the partial correlations within ±1.
        precision = np.diag(np.abs(weights).sum(axis=1)) - weights
    return Snapshot(
        1, laplacian=laplacian_of(weights), precision=precision, progress=1.0, converged=True
    )
