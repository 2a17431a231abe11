"""Group-lasso VAR, one proximal gradient step per sample.

g_t stacks the last `lags` rows, newest first, and B = [A_1 … A_lags] is (n, lags · n). A group
holds one sensor's effect on another at every lag; a sensor's effect on itself is free.
"""

from collections.abc import Iterator

import numpy as np

from stsrgl.problem import Array


def tiso_steps(X: Array, lags: int, penalty: float, step: float) -> Iterator[Array]:
    """Descend on ½‖x_t − B g_t‖². Yields (lags, n, n) after every sample."""
    B, energy = np.zeros((X.shape[1], lags * X.shape[1])), 0.0
    for seen, (past, present) in enumerate(_samples(X, lags), start=1):
        energy += (past @ past - energy) / seen
        # The mean keeps a quiet sample from taking a huge step.
        rate = step / (max(energy, past @ past) or np.inf)
        B = _shrink_groups(B + np.outer(rate * (present - B @ past), past), rate * penalty)
        yield _by_lag(B)


def tirso_steps(
    X: Array, lags: int, penalty: float, step: float, forgetting: float
) -> Iterator[Array]:
    """Descend on the mean of that loss so far, with weights that fade by `forgetting` a step."""
    B = np.zeros((X.shape[1], lags * X.shape[1]))
    gram, cross, total = np.zeros((B.shape[1],) * 2), np.zeros_like(B), 0.0
    for past, present in _samples(X, lags):
        gram = forgetting * gram + np.outer(past, past)
        cross = forgetting * cross + np.outer(present, past)
        total = forgetting * total + 1
        rate = step / (np.trace(gram) or np.inf)
        B = _shrink_groups(B - rate * (B @ gram - cross), rate * total * penalty)
        yield _by_lag(B)


def _samples(X: Array, lags: int) -> Iterator[tuple[Array, Array]]:
    return ((X[t - lags : t][::-1].ravel(), X[t]) for t in range(lags, len(X)))


def _by_lag(B: Array) -> Array:
    return B.reshape(len(B), -1, len(B)).swapaxes(0, 1)


def _shrink_groups(B: Array, threshold: float) -> Array:
    if not threshold:
        return B
    groups = B.reshape(len(B), -1, len(B))
    size = np.sqrt(np.einsum("ikj,ikj->ij", groups, groups))
    kept = 1 - threshold / np.maximum(size, threshold)
    np.fill_diagonal(kept, 1)
    return (groups * kept[:, None]).reshape(B.shape)
