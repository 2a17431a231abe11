"""Graphs on which given signals are smooth: min ⟨W, Z⟩ + c‖W‖² + g(W1) over edge weights W.

Z holds the squared distances between nodes, and g controls the degrees. With a price u_i on each
node's degree the best weights are W_ij = max(0, u_i + u_j − 2 Z_ij) / 4c, so Newton's method
needs only the n prices: they minimise the dual c‖W(u)‖² + g*(−u).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stsrgl.problem import Array

# g*(−u) and its gradient and Hessian. The gradient is minus the degrees that g asks for.
DegreeTerm = Callable[[Array], tuple[float, Array, Array]]

_SHORTEST_STEP = 1e-10
_SMALLEST_GAP = 1e-4  # of the mean distance; ties would otherwise ask for c = 0


@dataclass(frozen=True, eq=False)
class PricedGraph:
    """`residual` is the largest relative difference between a degree and what g asks for."""

    weights: Array
    prices: Array
    residual: float


def log_degrees(prices: Array) -> tuple[float, Array, Array]:
    """g(d) = −Σ log d_i."""
    value = -np.log(prices).sum() if prices.min() > 0 else np.inf
    return value, -1 / prices, np.diag(prices**-2)


def even_degrees(weight: float) -> DegreeTerm:
    """g(d) = weight · ‖d‖² with Σ d_i = n. An infinite weight fixes every degree at 1."""

    def term(prices: Array) -> tuple[float, Array, Array]:
        n, centred = len(prices), prices - prices.mean()
        value = centred @ centred / (4 * weight) - prices.sum()
        return value, centred / (2 * weight) - 1, (np.eye(n) - 1 / n) / (2 * weight)

    return term


def neighbour_scales(Z: Array, neighbours: int) -> tuple[Array, float]:
    """Each node's distance to the first node left out, and the mean total lead of those before it.

    A node whose weights are max(0, reach − Z_ij) / gap has that many edges and a degree near 1.
    """
    ranked = np.sort(Z, axis=1)[:, 1:]
    ranked = np.column_stack([ranked, 2 * ranked[:, -1]])
    count = min(neighbours, len(Z) - 1)
    smallest = _SMALLEST_GAP * (float(Z.mean()) or 1.0)
    reach = ranked[:, count]
    gap = (reach[:, None] - ranked[:, :count]).sum(axis=1).mean()
    return np.maximum(reach, smallest), max(float(gap), smallest)


def price_steps(Z: Array, c: float, term: DegreeTerm, prices: Array) -> Iterator[PricedGraph]:
    """Yield the start and then each damped Newton step, until rounding prevents any more."""
    apart = 2 * Z + np.diag(np.full(len(Z), np.inf))

    def evaluate(u: Array) -> tuple[float, Array, Array, Array]:
        W = np.maximum(u[:, None] + u - apart, 0) / (4 * c)
        value, slope, curvature = term(u)
        return c * np.vdot(W, W) + value, W, slope, curvature

    value, W, slope, curvature = evaluate(prices)
    while True:
        gradient = W.sum(axis=1) + slope
        residual = float(np.abs(gradient / np.maximum(-slope, -0.1 * slope.mean())).max())
        yield PricedGraph(W, prices, residual)
        # The damping gives a node with no edge, or a bipartite component, some curvature.
        damping = 0.01 * min(residual, 1.0) + 1e-12
        present = W > 0
        hessian = (np.diag(present.sum(axis=1) + damping) + present) / (4 * c) + curvature
        step = -np.linalg.solve(hessian, gradient)
        length = 1.0
        while (trial := evaluate(prices + length * step))[0] >= value:
            length /= 2
            if length < _SHORTEST_STEP:
                return
        prices, (value, W, slope, curvature) = prices + length * step, trial
