"""Signals that are smooth on a given graph. X and Y are (T, n); M marks Y's readings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property
from scipy.linalg import lapack

from stsrgl.problem import Array
from stsrgl.solvers.descent import accelerated, conjugate_gradients
from stsrgl.solvers.low_rank import shrink_singular_values


def recovery_steps(
    readings: Array, levels: Array, changes: Array, start: Array
) -> Iterator[tuple[Array, float]]:
    """min ‖M ∘ (X − Y)‖² + Σ_t x_tᵀ levels x_t + Σ_t Δx_tᵀ changes Δx_t, with its objective.

    Δx_t = x_t − x_{t−1}, and both matrices are positive semidefinite. The preconditioner solves
    each sensor exactly along time, so a long outage costs no more steps than a short one.
    """
    M = ~np.isnan(readings.T)  # sensor × time, so that each tridiagonal system is contiguous
    Y = np.where(M, readings.T, 0.0)
    link = np.zeros(Y.shape)
    link[:, :-1] = np.diag(changes)[:, None]
    diagonal = M + np.diag(levels)[:, None] + link + np.roll(link, 1, axis=1)
    factor = lapack.dpttrf(np.where(diagonal > 0, diagonal, 1).ravel(), -link.ravel()[:-1])[:2]

    def apply(X: Array) -> Array:
        image = M * X + levels @ X if levels.any() else M * X
        if changes.any():
            pull = changes @ np.diff(X)
            image[:, 1:] += pull
            image[:, :-1] -= pull
        return image

    def precondition(residual: Array) -> Array:
        return lapack.dpttrs(*factor, residual.ravel())[0].reshape(Y.shape)

    first = start.T.copy()
    residual = Y - apply(first)
    for step, _ in conjugate_gradients(apply, precondition, residual):
        X = first + step
        yield X.T, float(np.vdot(Y, Y - X) - np.vdot(X, residual))


@dataclass(frozen=True, eq=False)
class LowRankSmoothing:
    """GL-LRSS's signal step: min ‖Δ(X − Y)‖² + α tr(ΔX L ΔXᵀ) + γ‖X‖_*, for a complete Y.

    Here Δx_t = x_t − r ∘ x_{t−1}, for each sensor's lag-1 autocorrelation r, and Δx_1 = x_1.
    """

    Y: Array

    @cached_property
    def memory(self) -> Array:
        energy = (self.Y**2).sum(axis=0)
        return (self.Y[1:] * self.Y[:-1]).sum(axis=0) / np.where(energy > 0, energy, 1)

    def differences(self, X: Array) -> Array:
        result = X.copy()
        result[1:] -= self.memory * X[:-1]
        return result

    def steps(self, L: Array, alpha: float, gamma: float, start: Array) -> Iterator[Array]:
        metric, target = np.eye(len(L)) + alpha * L, self.differences(self.Y)
        curvature = (1 + np.abs(self.memory).max()) ** 2 * np.linalg.eigvalsh(metric)[-1]

        def step(X: Array) -> Array:
            pull = self.differences(X) @ metric - target
            pull[:-1] -= self.memory * pull[1:]
            return shrink_singular_values(X - pull / curvature, gamma / (2 * curvature))

        return accelerated(step, start)
