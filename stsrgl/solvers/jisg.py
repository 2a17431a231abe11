"""A structural VAR and its signal, in turn.

    minimise  Σ_t ‖x_t − A⁰x_t − A¹x_{t−1}‖² + μ‖M ∘ (X − Y)‖² + λ₁‖B‖₁ + λ₂‖B‖²

over X and B = [A⁰ A¹], with diag A⁰ = 0 and zeros before the first step. X and Y are (T, n), and
M marks Y's readings.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from stsrgl.problem import Array, Snapshot
from stsrgl.solvers.algebra import relative_change, soft_threshold
from stsrgl.solvers.descent import accelerated, after, conjugate_gradients
from stsrgl.solvers.moments import Moments

_GRAPH_STEPS, _SIGNAL_STEPS = 40, 8


@dataclass(frozen=True)
class ElasticNet:
    """μ, λ₁ and λ₂."""

    fidelity: float
    lasso: float
    ridge: float


def graph_step(B: Array, X: Array, penalties: ElasticNet) -> Array:
    """Improve the elastic net of every sensor at once."""
    moments = Moments.of(X)
    gram = np.block([[moments.present, moments.cross], [moments.cross.T, moments.past]])
    target = gram[: len(B)].copy()
    gram += penalties.ridge * np.eye(len(gram))
    curvature = np.linalg.eigvalsh(gram)[-1]
    keep, push = np.eye(len(gram)) - gram / curvature, target / curvature

    def step(B: Array) -> Array:
        shrunk = soft_threshold(B @ keep + push, penalties.lasso / (2 * curvature))
        np.fill_diagonal(shrunk, 0)
        return shrunk

    return after(_GRAPH_STEPS, accelerated(step, B))


def signal_step(X: Array, B: Array, Y: Array, M: Array, fidelity: float) -> tuple[Array, float]:
    """Move X towards the Kalman smoother's mean, and return the first two terms of the objective.

    Conjugate gradients take O(T n²) a step, where the smoother's recursion takes O(T n³).
    """
    n = len(B)
    now, before = np.eye(n) - B[:, :n], B[:, n:]
    own, carried, link = now.T @ now, before.T @ before, now.T @ before
    both, trust = own + carried, fidelity * M
    diagonal = trust + np.diag(both)

    def apply(X: Array) -> Array:
        image = X @ both + trust * X
        image[-1] -= X[-1] @ carried
        image[1:] -= X[:-1] @ link.T
        image[:-1] -= X[1:] @ link
        return image

    target = fidelity * Y
    residual = target - apply(X)
    X = X + after(_SIGNAL_STEPS, conjugate_gradients(apply, lambda R: R / diagonal, residual))[0]
    return X, float(np.vdot(target, Y - X) - np.vdot(X, residual))


def iterate(readings: Array, start: Array, penalties: ElasticNet) -> Iterator[Snapshot]:
    """Alternate for ever. The transition is A¹, and `model` is A⁰."""
    M = ~np.isnan(readings)
    Y, n = np.where(M, readings, 0.0), readings.shape[1]
    X, B = start, np.zeros((n, 2 * n))
    for iteration in count(1):
        graphs = graph_step(B, X, penalties)
        signal, fit = signal_step(X, graphs, Y, M, penalties.fidelity)
        changes = {"signal": relative_change(signal, X), "transition": relative_change(graphs, B)}
        X, B = signal, graphs
        yield Snapshot(
            iteration,
            signal=X,
            transitions=B[None, :, n:],
            objective=float(
                fit + penalties.lasso * np.abs(B).sum() + penalties.ridge * np.vdot(B, B)
            ),
            changes=changes,
            model=B[:, :n],
        )
