"""Outer loops for min Σ_{i<j} (cost_ij w_ij + h(w_ij)) − logdet(L(w) + J) over w ≥ 0."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, laplacian_of
from stsrgl.solvers.bsum import weight_step
from stsrgl.solvers.laplacian import newton_steps

# The value of a concave penalty h, and its slope, at every weight.
Penalty = Callable[[Array], tuple[Array, Array]]

_STEPS_PER_ROUND = 2
_FAINTEST = 1e-30  # keeps a dying weight out of the subnormal range, where arithmetic is slow


def minimax_concave(level: float, concavity: float) -> Penalty:
    """A slope of `level` at zero that falls linearly, to nothing at w = concavity · level."""

    def penalty(W: Array) -> tuple[Array, Array]:
        capped = np.minimum(W, concavity * level)
        return capped * (level - capped / (2 * concavity)), level - capped / concavity

    return penalty


def logarithmic(level: float, epsilon: float) -> Penalty:
    """level · log(1 + w / ε), which counts edges as ε shrinks."""
    return lambda W: (level * np.log1p(W / epsilon), level / (epsilon + W))


def reweighted_steps(
    cost: Array, penalty: Penalty, W: Array
) -> Iterator[tuple[Array, float, float]]:
    """Replace h by its tangent, which lies above it, descend, and repeat.

    Yields the weights, the objective and the optimality residual, for as long as they improve.
    """
    while True:
        value, slope = penalty(W)
        steps = newton_steps(cost + slope, W)
        here = next(steps)
        yield W, here.objective + float((value - slope * W).sum()) / 2, here.residual
        better = list(islice(steps, _STEPS_PER_ROUND))
        if not better:
            return
        W = better[-1].weights


def multiplicative_steps(cost: Array) -> Iterator[tuple[Array, float]]:
    """GLE-MM for h = 0: w ← w √(resistance / cost). Yields the weights and the objective.

    It starts from the complete graph, because a weight of zero could never grow.
    """
    n = len(cost)
    pairs = 1 - np.eye(n)
    W = pairs * 2 * (n - 1) / np.vdot(pairs, cost)
    while True:
        covariance, logdet = inverse_and_logdet(laplacian_of(W) + 1 / n)
        yield W, float(np.vdot(cost, W)) / 2 - logdet
        W = pairs * np.maximum(weight_step(W, covariance, cost, tau=0.0), _FAINTEST)
