"""The A-step: minimise ½ tr(Θ E(A)) + Σ penalty |A|, where E is the innovations' second moment."""

from dataclasses import dataclass

import numpy as np

from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, outer_roots, soft_threshold
from stsrgl.solvers.descent import conjugate_gradients, solve_roughly
from stsrgl.solvers.moments import Moments

_RELAXATION = 1.6
_FEWEST_STEPS, _MOST_WORK = 6, 2e9  # of ADMM; a large network stays within those multiplications
_SQUARINGS = 11
_RIDGE_STEPS = 20


@dataclass(frozen=True, eq=False)
class Curvature:
    """The map B → R B C for two correlation matrices, which is diagonal in their eigenbases."""

    rows: Array
    columns: Array
    values: Array  # (len(rows), len(columns))
    stiffness: float  # of ADMM's coupling

    @classmethod
    def of(cls, row_moment: Array, column_moment: Array) -> "Curvature":
        row_values, rows = _correlation_eigen(row_moment)
        column_values, columns = _correlation_eigen(column_moment)
        stiffness = 0.3 * float(np.sqrt(max(np.median(column_values), 1e-4)))
        return cls(rows, columns, np.outer(row_values, column_values), stiffness)

    def rotated(self, matrix: Array) -> Array:
        return self.rows.T @ matrix.astype(np.float32, copy=False) @ self.columns

    def unrotated(self, matrix: Array) -> Array:
        return self.rows @ matrix @ self.columns.T

    def lasso(
        self, linear: Array, penalty: Array, start: Array, dual: Array, steps: int
    ) -> tuple[Array, Array]:
        """ADMM on ½ ⟨B, R B C⟩ − ⟨linear, B⟩ + Σ penalty |B|. Returns B and the dual variable."""
        damping = 1 / (self.values + self.stiffness)
        target = self.rotated(linear) * damping
        damping *= self.stiffness
        sparse, slack, threshold = (
            each.astype(np.float32)
            for each in (start, dual / self.stiffness, penalty / self.stiffness)
        )
        affordable = int(_MOST_WORK / self.values.size / len(self.columns))
        for _ in range(min(steps, max(affordable, _FEWEST_STEPS))):
            dense = self.unrotated(target + damping * self.rotated(sparse - slack))
            slack += _RELAXATION * dense + (1 - _RELAXATION) * sparse
            sparse = soft_threshold(slack, threshold)
            slack -= sparse
        return sparse, slack * self.stiffness


def entry_scales(moments: Moments, precision: Array) -> Array:
    """√(Θ_ii G_jj): an entry of A times this is its effect in conditional standard deviations."""
    return np.sqrt(np.outer(precision.diagonal(), moments.past.diagonal()))


def sparse_transition(
    moments: Moments,
    precision: Array,
    penalty: Array,
    start: Array,
    dual: Array,
    steps: int,
) -> tuple[Array, Array]:
    """Returns A and the dual variable; passing both back continues the solve."""
    scale = entry_scales(moments, precision)
    sparse, dual = Curvature.of(precision, moments.past).lasso(
        precision @ moments.cross / scale, penalty / scale, start * scale, dual / scale, steps
    )
    return sparse / scale, dual * scale


def diffuse_transition(
    moments: Moments, sparse: Array, ridge: Array, allowed: Array | bool = True
) -> tuple[Array, Array]:
    """Add the many weak effects that `sparse` leaves, by ridge regression on the `allowed` entries.

    Returns the whole A and the innovations' moment with the ridge's own term.
    """
    unexplained, past = moments.cross - sparse @ moments.past, moments.past + np.diag(ridge)
    inverse = inverse_and_logdet(past)[0]
    if np.all(allowed):
        extra = unexplained @ inverse
        explained = extra @ unexplained.T
    else:
        iterates = conjugate_gradients(
            lambda x: x @ past * allowed, lambda x: x @ inverse * allowed, unexplained * allowed
        )
        extra = solve_roughly(iterates, _RIDGE_STEPS, shrink=1e-4)
        explained = extra @ (2 * unexplained - extra @ past).T
    return sparse + extra, moments.innovation_scatter(sparse) - (explained + explained.T) / 2


def stabilised(transition: Array) -> Array:
    """Damp an explosive A to the edge of stability, or long gaps and forecasts would run away."""
    n, size = transition.shape
    power = np.vstack([transition, np.eye(size - n, size)]).astype(np.float32)
    # Far enough out, the norm of the companion matrix's powers grows by its spectral radius.
    log_norm = log_radius = 0.0
    for squarings in range(_SQUARINGS):
        power = power @ power
        power[np.abs(power) < 1e-15] = 0  # denormals are slow
        norm = float(np.linalg.norm(power))
        if norm == 0 or 2 * log_norm + np.log(norm) < 0:
            return transition
        power /= norm
        log_radius = (log_norm + np.log(norm)) / 2**squarings
        log_norm = 2 * log_norm + np.log(norm)
    return transition * np.repeat(np.exp(-max(log_radius, 0) * np.arange(1, size // n + 1)), n)


def _correlation_eigen(matrix: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix / outer_roots(matrix))
    return np.maximum(values, 0).astype(np.float32), vectors.astype(np.float32)
