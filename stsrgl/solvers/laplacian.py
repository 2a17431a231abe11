"""Maximum-likelihood edge weights, by projected Newton steps on an active set.

    minimise  Σ_{i<j} (cost_ij w_ij + penalty_ij |w_ij|) + Σ_i cost_ii w_ii − logdet(Θ)
    where     Θ = L(w) + diag(w_ii) + base

By default w ≥ 0, there are no self-loops w_ii and base = J, which is the Laplacian problem (24)
of the paper. With free self-loops Θ ranges over the attractive precision matrices, and with
signed weights as well over all of them. Differences along edges keep the Hessian well
conditioned even when the sensors are almost collinear, which the entries of Θ do not.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, pair_distances
from stsrgl.solvers.descent import conjugate_gradients, solve_roughly

_SHORTEST_STEP = 1e-9
_DAMPING, _CLOSE = 10, 0.01
_LARGE = 65  # sensors from which the Hessian's products may use single precision
_DISTINCT = 0.01  # the least resistance, relative to the variances, that it resolves


@dataclass(frozen=True, eq=False)
class Iterate:
    """`residual` is the largest violation of optimality, relative to the edge's resistance."""

    weights: Array  # (n, n) symmetric, with the self-loops on the diagonal
    precision: Array
    covariance: Array
    objective: float
    residual: float


def edge_costs(covariance: Array) -> Array:
    """The costs for which the linear term is tr(Θ covariance)."""
    return pair_distances(covariance) + np.diag(np.diag(covariance))


def tree_weights(cost: Array) -> Array:
    """The exact optimum among trees: 1 / cost on the minimum spanning tree."""
    # A dense input would have its near-zero entries read as absent edges.
    tree = minimum_spanning_tree(np.triu(1 + cost / cost.max(), 1)).toarray() > 0
    return np.divide(1, cost, out=np.zeros_like(cost), where=tree | tree.T)


def newton_steps(
    cost: Array,
    weights: Array | None = None,
    *,
    penalty: Array | float = 0.0,
    base: Array | None = None,
    loops: bool = False,
    signed: bool = False,
    inner_steps: int = 25,
) -> Iterator[Iterate]:
    """Yield the start and then each improvement, until rounding prevents any more.

    `cost` is (n, n), symmetric and positive off the diagonal. `weights` is a warm start whose
    Θ is positive definite.
    """
    n = len(cost)
    offset = 1 / n if base is None else base
    price = penalty * (1 - np.eye(n))
    linear = (cost + np.diag(np.diag(cost))) / 2

    def evaluate(W: Array) -> tuple[Array, Array, float]:
        precision = np.diag(W.sum(axis=1) + np.diag(W)) - W + offset
        covariance, logdet = inverse_and_logdet(precision)
        value = np.vdot(linear, W) + np.vdot(price, np.abs(W)) / 2 - logdet
        return precision, covariance, float(value)

    W = tree_weights(cost) if weights is None else weights
    precision, covariance, objective = evaluate(W)
    while True:
        resistance = edge_costs(covariance)
        gradient = cost - resistance
        sign = np.where(W != 0, np.sign(W), -np.sign(gradient)) if signed else np.ones((n, n))
        slope = gradient + price * sign
        slope *= (W != 0) | (slope * sign < 0)
        np.fill_diagonal(slope, np.diag(gradient) * loops)
        violation = np.abs(slope) / resistance
        residual = float(violation.max())
        yield Iterate(W, precision, covariance, objective, residual)

        np.fill_diagonal(sign, 0)  # self-loops may change sign
        free = _free_pairs(W, violation, loops)
        direction = _direction(W, slope, sign, resistance, covariance, free, residual, inner_steps)
        length = 1.0
        while True:
            trial = W + length * direction
            trial *= trial * sign >= 0
            try:
                outcome = evaluate(trial)
                if outcome[2] < objective:
                    break
            except np.linalg.LinAlgError:
                pass  # the step left the positive definite cone
            length /= 2
            if length < _SHORTEST_STEP or residual < _SHORTEST_STEP:
                return
        W, (precision, covariance, objective) = trial, outcome


def _free_pairs(W: Array, violation: Array, loops: bool) -> tuple[Array, Array]:
    """The present edges and each node's few most wanted absent ones, then any self-loops."""
    n = len(W)
    wanted = violation * (W == 0)
    newcomers = min(n, 3 + int(np.count_nonzero(W)) // (2 * n))
    bar = np.partition(wanted, n - newcomers, axis=1)[:, n - newcomers]
    first, second = np.nonzero(np.triu((W != 0) | (wanted > np.minimum.outer(bar, bar) * 0.99), 1))
    nodes = np.arange(n if loops else 0)
    return np.concatenate([first, nodes]), np.concatenate([second, nodes])


def _direction(
    W: Array,
    slope: Array,
    sign: Array,
    resistance: Array,
    covariance: Array,
    free: tuple[Array, Array],
    residual: float,
    inner_steps: int,
) -> Array:
    """The Newton direction, with the weights that it would push through zero sent to zero."""
    first, second = free
    n, edges = len(W), int((first != second).sum())
    weight, gradient, side = W[free], slope[free], sign[free]
    curvature = resistance[free] ** 2
    # Near-twins can trade their edges at almost no cost, so that the Hessian is all but singular
    # close to the optimum. Damping that vanishes with the residual (Levenberg-Marquardt) keeps
    # the step bounded along those trades, and the convergence fast.
    damping = _DAMPING * residual * (residual < _CLOSE) * curvature
    loop_inverse = inverse_and_logdet(covariance**2)[0] if len(first) > edges else np.empty((0, 0))
    upper, is_edge = first * n + second, first != second

    # The direction need not be exact, but the differences between near-twins need every digit.
    scale = covariance.diagonal().max()
    rough = n >= _LARGE and resistance[free].min() > _DISTINCT * scale
    C = np.where(abs(covariance) > 1e-12 * scale, covariance, 0) if rough else covariance
    C = C.astype(np.float32 if rough else float, copy=False)

    nodes, ends = np.arange(n), (first[:edges], second[:edges])
    places = np.concatenate([*ends, nodes]), np.concatenate([*ends[::-1], nodes])
    change = coo_array((np.empty(2 * edges + n, C.dtype), places))

    def hessian(step: Array) -> Array:
        degrees = np.bincount(first, step, n) + np.bincount(ends[1], step[:edges], n)
        change.data[:] = np.concatenate([-step[:edges], -step[:edges], degrees])
        response = C @ (change @ C)
        own = response.diagonal().astype(float)
        return own[first] + is_edge * (own[second] - 2 * response.ravel()[upper]) + damping * step

    def precondition(values: Array) -> Array:
        scaled = values / curvature
        scaled[edges:] = loop_inverse @ values[edges:]
        return scaled * moving

    step = np.where(side * (weight - gradient / curvature) < 0, -weight, 0.0)
    moving = step == 0
    for _ in range(3):
        remainder = -gradient - hessian(step) if step.any() else -gradient
        # Solve loosely far from the optimum and tightly near it.
        iterates = conjugate_gradients(hessian, precondition, remainder)
        step += solve_roughly(iterates, inner_steps, shrink=min(0.03, residual))
        crossing = moving & (side * (weight + step) < 0)
        if not crossing.any():
            break
        step[crossing] = -weight[crossing]
        moving &= ~crossing
    direction = np.zeros((n, n))
    direction[free] = direction.T[free] = step if step @ gradient < 0 else -gradient / curvature
    return direction
