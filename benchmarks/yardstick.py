"""The unit of time for every benchmark: 200 iterations of Algorithm 1 in plain NumPy.

This is a direct transcription, node × time as in the paper. It shares no code with the package
on purpose, so that making the package faster never moves the unit.
"""

import time
from collections.abc import Callable

import numpy as np

from stsrgl.problem import Array

ITERATIONS = 200


def plain_algorithm(readings: Array, iterations: int = ITERATIONS) -> tuple[Array, Array, Array]:
    """X, A and L at the paper's settings, from (T, n) readings with NaN in the gaps."""
    M, Y = ~np.isnan(readings.T), np.nan_to_num(readings.T)
    n, T = Y.shape
    sigma, alpha0, alpha1, tau = 0.1, 0.1 * T, 20.0, 50.0
    J, H, pairs = np.ones((n, n)) / n, np.eye(n) - 1, np.triu_indices(n, 1)

    def laplacian(w: Array) -> Array:
        W = np.zeros((n, n))
        W[pairs] = w
        return np.diag((W + W.T).sum(axis=1)) - W - W.T

    def adjoint(K: Array) -> Array:
        return np.diag(K)[pairs[0]] + np.diag(K)[pairs[1]] - 2 * K[pairs]

    def delayed(X: Array) -> Array:
        return np.hstack([np.zeros((n, 1)), X[:, :-1]])

    w = np.maximum(J - np.linalg.pinv(np.cov(Y, bias=True)), 0)[pairs]
    w *= n / (2 * w.sum())
    X, A, L = Y.copy(), np.zeros((n, n)), laplacian(w)
    for _ in range(iterations):
        norm_L = np.linalg.norm(L, 2)
        LE = L @ (X - A @ delayed(X))
        advanced = np.hstack([LE[:, 1:], np.zeros((n, 1))])
        gradient = LE - A.T @ advanced + (M * X - Y) / sigma**2
        X = X - gradient / (1 / sigma**2 + 2 * norm_L * (1 + np.linalg.norm(A, 2) ** 2))
        XD = delayed(X)
        beta = np.linalg.norm(XD, 2) ** 2 * norm_L
        V = A - L @ (A @ XD - X) @ XD.T / beta
        A = np.sign(V) * np.maximum(np.abs(V) - alpha1 / beta, 0)
        E = X - A @ XD
        q, r = adjoint(np.linalg.inv(L + J)), adjoint((E @ E.T + 2 * alpha0 * H) / T)
        w = w * np.sqrt((tau * w**2 * q + q) / (tau * w**2 * q + r))
        L = laplacian(w)
    return X, A, L


def yardstick_seconds(
    readings: Array, iterations: int = ITERATIONS, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Time the yardstick on a table. Fewer `iterations` are scaled up, for very large tables."""
    standardised = (readings - np.nanmean(readings, axis=0)) / np.nanstd(readings, axis=0)
    times = [clock()]
    for count in (0, iterations):
        plain_algorithm(standardised, count)
        times.append(clock())
    set_up, whole = np.diff(times)
    return float(set_up + (whole - set_up) * ITERATIONS / iterations)
