"""The L-step: a sparse precision for the innovations, and its reading as a Laplacian.

The Laplacian form is Θ = S (L(w) + κI) S, with diagonal node scales S. κ is the precision of the
common mode, and keeps a sensor with no edges defined. Every attractive precision has this form for
exactly one S, so the step solves the convex problem in Θ and S is read off afterwards.
"""

from itertools import islice

import numpy as np

from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, laplacian_of, outer_roots, weights_of
from stsrgl.solvers.laplacian import edge_costs, newton_steps


def sparse_precision(
    scatter: Array, penalty: Array, start: Array, signed: bool, steps: int, enough: float = 0
) -> tuple[Array, Array]:
    """Lower tr(Θ scatter) − logdet Θ + Σ_{i≠j} penalty_ij |Θ_ij|. Returns Θ and its inverse.

    It takes `steps` Newton steps, or fewer if the residual falls under `enough`.
    """
    scale = outer_roots(scatter)
    scaled = start * scale
    iterates = newton_steps(
        edge_costs(scatter / scale),
        weights_of(scaled) + np.diag(scaled.sum(axis=1)),
        penalty=2 * penalty / scale,
        base=np.zeros_like(scatter),
        loops=True,
        signed=signed,
        inner_steps=8,
    )
    for last in islice(iterates, steps + 1):
        if last.residual < enough:
            break
    return last.precision / scale, last.covariance * scale


def diffuse_precision(sparse: Array, covariance: Array, allowed: Array) -> Array:
    """The inverse of `covariance`, or a step towards it from `sparse` along the allowed edges."""
    dense = inverse_and_logdet(covariance)[0]
    if allowed.all():
        return dense

    def misfit(precision: Array) -> float:
        try:
            return float(np.vdot(precision, covariance)) - inverse_and_logdet(precision)[1]
        except np.linalg.LinAlgError:
            return np.inf

    step = dense - laplacian_of(weights_of(dense) * ~allowed) - sparse
    return min((sparse + share * step for share in (0, 0.25, 0.5, 1)), key=misfit)


def attractive(precision: Array) -> Array:
    """Without the negative edges. Moving them onto the diagonal keeps Θ positive definite."""
    negative = np.maximum(-weights_of(precision), 0)
    return precision - negative + np.diag(negative.sum(axis=1))


def node_scales(precision: Array) -> Array:
    """The diagonal of S, with geometric mean 1, that gives S⁻¹ Θ S⁻¹ equal row sums."""
    # Damped Newton on the self-concordant ½ uᵀΘu − Σ log u, whose minimiser is 1 / S.
    u = 1 / np.sqrt(precision.diagonal())
    u *= np.sqrt(len(u) / (u @ precision @ u))
    for _ in range(50):
        gradient = precision @ u - 1 / u
        step = np.linalg.solve(precision + np.diag(u**-2), gradient)
        u = u - step / max(1, 2 * (step / u).max())
        if gradient @ step < 1e-8:
            break
    return np.exp(np.log(u).mean()) / u
