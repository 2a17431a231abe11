"""The graphical lasso, by ADMM: min tr(ΘR) − logdet Θ + α‖Θ‖₁,off.

scikit-learn's coordinate descent loses positive definiteness on strongly correlated sensors, such
as temperatures. The eigenvalue step here keeps it whatever R is.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from stsrgl.problem import Array
from stsrgl.solvers.algebra import relative_change, soft_threshold

_RELAXATION = 1.6
_REBALANCE_EVERY, _IMBALANCE = 5, 3.0


def precision_steps(R: Array, alpha: float) -> Iterator[tuple[Array, float]]:
    """Yield the sparse Θ and the larger of the relative primal and dual residuals, for ever."""
    price = alpha * (1 - np.eye(len(R)))
    sparse, dual, rho = np.eye(len(R)), np.zeros_like(R), alpha
    for iteration in count(1):
        values, basis = np.linalg.eigh(rho * sparse - dual - R)
        root = basis * np.sqrt(2 / (np.sqrt(values**2 + 4 * rho) - values))
        dense, before = root @ root.T, sparse
        relaxed = _RELAXATION * dense + (1 - _RELAXATION) * sparse
        sparse = soft_threshold(relaxed + dual / rho, price / rho)
        dual = dual + rho * (relaxed - sparse)
        primal_residual = relative_change(dense, sparse)
        dual_residual = float(rho * np.linalg.norm(sparse - before) / (alpha * len(R)))
        yield sparse, max(primal_residual, dual_residual)
        if iteration % _REBALANCE_EVERY == 0:
            if primal_residual > _IMBALANCE * dual_residual:
                rho *= 2
            elif dual_residual > _IMBALANCE * primal_residual:
                rho /= 2
