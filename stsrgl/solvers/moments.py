"""The second moments of a series and its own past: all that the graph steps need of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stsrgl.problem import Array

_CHUNK_ROWS = 4096  # bounds both the working memory and the rounding of float32 sums


@dataclass(frozen=True, eq=False)
class Moments:
    """With p_t = (x_{t−1}, …, x_{t−lags}), and zeros before the first step: x xᵀ, x pᵀ and p pᵀ."""

    present: Array  # (n, n)
    cross: Array  # (n, lags · n)
    past: Array  # (lags · n, lags · n)

    @classmethod
    def of(cls, X: Array) -> "Moments":
        """Sums over time, for one lag."""
        present = X.T @ X
        return cls(present, X[1:].T @ X[:-1], present - np.outer(X[-1], X[-1]))

    @classmethod
    def split(cls, joint: Array, n: int) -> "Moments":
        return cls(joint[:n, :n], joint[:n, n:], joint[n:, n:])

    @classmethod
    def expected(
        cls, mean: Array, deviations: Sequence[Array], lags: int, step_weights: Array
    ) -> "Moments":
        """Weighted means over time, of a series known by its mean and by draws around it."""
        joint = _joint(mean, lags, step_weights)
        for deviation in deviations:
            joint += _joint(deviation, lags, step_weights) / len(deviations)
        return cls.split(joint / len(mean), mean.shape[1])

    def innovation_scatter(self, A: Array) -> Array:
        """The same moment of x_t − A p_t."""
        half = (A @ self.past / 2 - self.cross) @ A.T
        return self.present + half + half.T


def _joint(X: Array, lags: int, step_weights: Array) -> Array:
    steps, n = X.shape
    joint = np.zeros(((lags + 1) * n,) * 2)
    roots = np.sqrt(step_weights).astype(X.dtype)[:, None]
    for first in range(0, steps, _CHUNK_ROWS):
        stop = min(first + _CHUNK_ROWS, steps)
        rows = np.zeros((stop - first, len(joint)), X.dtype)
        for lag in range(min(lags + 1, stop)):
            start = max(first, lag)
            block = rows[start - first :, lag * n : (lag + 1) * n]
            np.multiply(X[start - lag : stop - lag], roots[start:stop], out=block)
        joint += rows.T @ rows
    return joint
