"""Algorithm 1 of the paper, as its authors ran it.

X and Y are (T, n), so they are the transposes of the paper's. Y has zeros in its gaps and M marks
its readings. A is the transition matrix, W the edge weights, L = D − W and J = 11ᵀ/n. The
innovations are E = X − shift(X) Aᵀ, with zeros before the first step.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse.csgraph import connected_components

from stsrgl.problem import Array, Estimand, Snapshot
from stsrgl.solvers.algebra import (
    inverse_and_logdet,
    laplacian_of,
    pair_distances,
    relative_change,
    soft_threshold,
    weights_of,
)
from stsrgl.solvers.moments import Moments

_BRIDGE_WEIGHT = 1e-3  # of the mean weight of a complete graph with trace n


@dataclass(frozen=True)
class Penalties:
    """The paper's σ, α0 / T, α1 and τ."""

    noise: float
    alpha0: float
    alpha1: float
    tau: float


def starting_weights(Y: Array) -> Array:
    """max(0, J − pinv(C)) off the diagonal, scaled to tr L = n."""
    n = Y.shape[1]
    centred = Y - Y.mean(axis=0)
    covariance = centred.T @ centred / len(Y)
    inverse = np.linalg.pinv(covariance, rtol=n * np.finfo(float).eps, hermitian=True)
    W = np.triu(np.maximum(1 / n - inverse, 0), 1)
    W = (W + W.T) * (n / 2 / W.sum() if W.any() else 1)
    # A zero weight stays zero under (26), so separate components would keep L + J singular.
    components, label = connected_components(W > 0, directed=False)
    if components > 1:
        W = W + (label[:, None] != label) * _BRIDGE_WEIGHT / n
        W *= n / W.sum()
    return W


def signal_step(
    X: Array, Y: Array, M: Array, A: Array, L: Array, norm_L: float, noise: float
) -> Array:
    """(17): one gradient step on X."""
    E = X.copy()
    E[1:] -= X[:-1] @ A.T
    gradient = E @ L
    gradient[:-1] -= gradient[1:] @ A
    gradient += (M * X - Y) / noise**2
    theta = 1 / noise**2 + 2 * norm_L * (1 + _largest_eigenvalue(A.T @ A))
    return X - gradient / theta


def transition_step(A: Array, moments: Moments, L: Array, norm_L: float, alpha1: float) -> Array:
    """(21): one proximal gradient step on A."""
    beta = _largest_eigenvalue(moments.past) * norm_L
    if beta <= 0:
        return np.zeros_like(A)
    return soft_threshold(A - L @ (A @ moments.past - moments.cross) / beta, alpha1 / beta)


def weight_step(W: Array, covariance: Array, r: Array, tau: float) -> Array:
    """(26), damped by τw². `covariance` is (L + J)⁻¹ and r is the adjoint of K."""
    q = np.maximum(pair_distances(covariance), 0)
    damping = tau * W**2 * q
    below = damping + r
    return W * np.sqrt(np.divide(damping + q, below, out=np.ones_like(W), where=below > 0))


def iterate(
    readings: Array,
    penalties: Penalties,
    blocks: Collection[Estimand],
    transition: Array,
    start: Snapshot | None = None,
) -> Iterator[Snapshot]:
    """Update `blocks` in the paper's order, for ever, and hold the others at their start."""
    M = ~np.isnan(readings)
    Y = np.where(M, readings, 0.0)
    T, n = Y.shape
    X, A, W = Y.copy(), transition, starting_weights(Y)
    if start is not None:
        X = X if start.signal is None else start.signal
        A = A if start.transitions is None else start.transitions[0]
        W = W if start.laplacian is None else weights_of(start.laplacian)
    L, moments = laplacian_of(W), Moments.of(X)
    norm_L = _largest_eigenvalue(L)
    covariance, logdet = inverse_and_logdet(L + 1 / n)
    for iteration in count(1):
        before = {"signal": X, "transition": A, "laplacian": L}
        if "signal" in blocks:
            X = signal_step(X, Y, M, A, L, norm_L, penalties.noise)
            moments = Moments.of(X)
        if "transition" in blocks:
            A = transition_step(A, moments, L, norm_L, penalties.alpha1)
        r = np.maximum(pair_distances(moments.innovation_scatter(A)), 0) / T + 4 * penalties.alpha0
        if "laplacian" in blocks:
            W = weight_step(W, covariance, r, penalties.tau)
            L = laplacian_of(W)
            norm_L = _largest_eigenvalue(L)
            covariance, logdet = inverse_and_logdet(L + 1 / n)
        misfit = np.linalg.norm(M * X - Y) ** 2 / penalties.noise**2
        sparsity = 2 * penalties.alpha1 * np.abs(A).sum()
        after = {"signal": X, "transition": A, "laplacian": L}
        yield Snapshot(
            iteration,
            signal=X if "signal" in blocks else None,
            laplacian=L if "laplacian" in blocks else None,
            transitions=A[None] if "transition" in blocks else None,
            objective=float(misfit + sparsity + T * (np.vdot(W, r) / 2 - logdet)),  # (11)
            changes={block: relative_change(after[block], before[block]) for block in blocks},
        )


def _largest_eigenvalue(symmetric: Array) -> float:
    return float(np.linalg.eigvalsh(symmetric)[-1])
