"""The A-step: minimise ½ tr(Θ E(A)) + Σ penalty |A|, where E is the innovations' second moment."""

import numpy as np

from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, outer_roots, soft_threshold
from stsrgl.solvers.moments import Moments

_RELAXATION = 1.6
_SQUARINGS = 11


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
    """ADMM in the eigenbases of Θ and of the past's moment G, where the quadratic is diagonal.

    Returns A and the dual variable; passing both back continues the solve.
    """
    scale = entry_scales(moments, precision)
    row_values, rows = _correlation_eigen(precision)
    column_values, columns = _correlation_eigen(moments.past)
    stiffness = 0.3 * np.sqrt(max(np.median(column_values), 1e-4))
    target = rows.T @ ((precision @ moments.cross) / scale).astype(np.float32) @ columns
    damping = 1 / (np.outer(row_values, column_values) + np.float32(stiffness))
    target *= damping
    damping *= stiffness
    sparse, slack, threshold = (
        each.astype(np.float32)
        for each in (start * scale, dual / scale / stiffness, penalty / scale / stiffness)
    )
    for _ in range(steps):
        dense = rows @ (target + damping * (rows.T @ (sparse - slack) @ columns)) @ columns.T
        slack += _RELAXATION * dense + (1 - _RELAXATION) * sparse
        sparse = soft_threshold(slack, threshold)
        slack -= sparse
    return sparse / scale, slack * scale * stiffness


def diffuse_transition(moments: Moments, sparse: Array, ridge: Array) -> tuple[Array, Array]:
    """Add the many weak effects that `sparse` leaves, by ridge regression.

    Returns the whole A and the innovations' moment with the ridge's own term.
    """
    unexplained = moments.cross - sparse @ moments.past
    extra = unexplained @ inverse_and_logdet(moments.past + np.diag(ridge))[0]
    explained = extra @ unexplained.T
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
