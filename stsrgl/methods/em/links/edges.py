"""Each edge's score and weight, from a lightly penalised precision of the completed readings."""

from dataclasses import dataclass

import numpy as np

from stsrgl.known_links import Verdicts
from stsrgl.methods.em.fitting.precision import node_scales, sparse_precision
from stsrgl.methods.em.links.completed import Completed
from stsrgl.problem import Array
from stsrgl.solvers.algebra import (
    laplacian_of,
    outer_roots,
    pair_distances,
    weights_of,
)
from stsrgl.solvers.descent import after
from stsrgl.solvers.laplacian import newton_steps, tree_weights

_PRICE, _STEADY_PRICE, _DOUBTFUL_PRICE = 0.3, 0.5, 3.0  # standard errors
_MOST_STEPS, _SETTLED = 16, 0.03  # standard errors by which any edge may still be off
_STEADY = 0.8  # of the variance that the total of unrelated sensors would have
_FEWEST_SENSORS = 5
_MOST_NOISE = 0.8  # of a sensor's variance given the others
_REFITS, _SCALE_STEPS = 3, 10


@dataclass(frozen=True, eq=False)
class EdgeTest:
    """Each array is (n, n)."""

    scatter: Array
    precision: Array
    scores: Array
    is_steady: bool  # whether the shocks cancel out in the total, as the paper's do

    @classmethod
    def of(cls, table: Completed, start: Array, signed: bool, verdicts: Verdicts) -> "EdgeTest":
        """`start` is a sparse precision for shocks of unit variance."""
        scatter, n, counts = table.scatter, len(start), table.together * table.steps
        total = (scatter / outer_roots(scatter)).sum()
        is_steady = not signed and n >= _FEWEST_SENSORS and total < _STEADY * n
        precision, fitted = start / outer_roots(scatter), scatter
        if is_steady:
            # Positive edges cannot describe that, and would weaken in trying. A common shock, as
            # large as the others, leaves them only the differences between the sensors to fit.
            common = scatter.diagonal().mean()
            fitted = scatter + common
            precision = laplacian_of(_connected(weights_of(precision), scatter))
            precision *= (n - 1) / np.vdot(precision, scatter)
            precision += np.eye(n) / (n * common)
        price = verdicts.priced(_STEADY_PRICE if is_steady else _PRICE)
        penalty = price / np.sqrt(table.steps) / outer_roots(table.precision)
        precision, covariance = sparse_precision(
            fitted, penalty, precision, signed, _MOST_STEPS, _SETTLED / np.sqrt(table.steps)
        )

        scale = outer_roots(precision)
        partial = weights_of(precision) / scale
        if not is_steady:  # a steady total leaves no room for noise
            # Noise at a sensor makes its neighbours seem linked to each other.
            share = np.minimum(table.shock_noise * precision.diagonal(), _MOST_NOISE)
            partial -= partial * (share / np.sqrt(1 - share)) @ partial * (not signed)
        # Add back what the penalty took, but not what an unfinished solve has yet to add.
        pull = np.clip((fitted - covariance) * scale * table.steps / np.sqrt(counts), -1, 1)
        scores = (partial * np.sqrt(counts) + pull) / np.sqrt(table.edge_inflation)
        return cls(scatter, precision, scores, bool(is_steady))

    def weights(self, signed: bool, believed: Array, steps: int) -> Array:
        if not self.is_steady:
            return edge_weights(self.precision, signed)
        weights = weights_of(self.precision)
        refitted = _laplacian_weights(self.scatter, weights, ~believed / np.sqrt(steps))
        return np.where(refitted > 0, refitted, weights)


def edge_weights(precision: Array, signed: bool) -> Array:
    """(n, n) W in Θ = S (L(W) + κI) S, or Θ's own weights if it may have negative ones."""
    scales = np.ones(len(precision)) if signed else node_scales(precision)
    return weights_of(precision) / np.outer(scales, scales)


def _laplacian_weights(scatter: Array, start: Array, doubts: Array) -> Array:
    """W in Θ = S L(W) S, by turns with S. The doubtful edges give way to the others."""
    n = len(scatter)
    weights, scales = _connected(start, scatter), np.ones(n)
    for _ in range(_REFITS):
        # At the optimum, each sensor has an equal share of the n − 1 degrees of freedom.
        energy = laplacian_of(weights) * scatter
        for _ in range(_SCALE_STEPS):
            scales *= ((1 - 1 / n) / np.clip(scales * (energy @ scales), 0.2, 5)) ** 0.3
        level = np.exp(np.log(scales).mean())
        scales, weights = scales / level, weights * level**2
        cost = pair_distances(scatter * np.outer(scales, scales))
        penalty = _DOUBTFUL_PRICE * doubts * cost
        iterates = newton_steps(cost + np.eye(n), weights, penalty=penalty, inner_steps=8)
        weights = after(2, iterates).weights
    return weights


def _connected(weights: Array, scatter: Array) -> Array:
    """With a faint spanning tree, since a Laplacian's solver cannot start from loose parts."""
    return weights + 0.01 * tree_weights(pair_distances(scatter))
