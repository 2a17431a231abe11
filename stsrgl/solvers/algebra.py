"""Laplacian algebra and the measures that solvers share."""

import numpy as np
from scipy.linalg import lapack

from stsrgl.problem import Array
from stsrgl.solvers.threads import UNTHREADED_SIZE


def laplacian_of(weights: Array) -> Array:
    """D − W for symmetric (n, n) edge weights with a zero diagonal."""
    return np.diag(weights.sum(axis=1)) - weights


def weights_of(laplacian: Array) -> Array:
    """The edge weights W of D − W."""
    return np.diag(np.diag(laplacian)) - laplacian


def pair_distances(gram: Array) -> Array:
    """The adjoint of the Laplacian operator: G_ii + G_jj − 2 G_ij for every pair."""
    diagonal = np.diag(gram)
    return diagonal[:, None] + diagonal - 2 * gram


def inverse_and_logdet(matrix: Array) -> tuple[Array, float]:
    """Invert a positive definite matrix. Raises LinAlgError for any other."""
    factor = np.linalg.cholesky(matrix)
    root = _upper_inverse(factor.T)
    return root @ root.T, 2 * float(np.log(np.diag(factor)).sum(dtype=float))


def _upper_inverse(upper: Array) -> Array:
    """Invert an upper triangular matrix by halves.

    SciPy and NumPy each bring a BLAS, and their idle threads spin against each other. So SciPy
    gets only blocks too small to wake its threads.
    """
    if len(upper) <= UNTHREADED_SIZE:
        return lapack.get_lapack_funcs("trtri", (upper,))(upper, lower=False)[0]
    half = len(upper) // 2
    first, second = _upper_inverse(upper[:half, :half]), _upper_inverse(upper[half:, half:])
    inverse = np.zeros_like(upper)
    inverse[:half, :half], inverse[half:, half:] = first, second
    inverse[:half, half:] = -first @ upper[:half, half:] @ second
    return inverse


def outer_roots(matrix: Array) -> Array:
    """√(M_ii M_jj), which turns a covariance into a correlation."""
    root = np.sqrt(matrix.diagonal())
    return np.outer(root, root)


def soft_threshold(values: Array, threshold: Array | float) -> Array:
    return values - np.clip(values, -threshold, threshold)


def relative_change(new: Array, old: Array) -> float:
    size = max(np.linalg.norm(new), np.linalg.norm(old))
    return float(np.linalg.norm(new - old) / size) if size else 0.0
