"""Matrix completion under a nuclear-norm penalty. X and Y are (T, n); M marks Y's readings."""

from collections.abc import Iterator

import numpy as np

from stsrgl.problem import Array, Snapshot
from stsrgl.solvers.algebra import relative_change
from stsrgl.solvers.descent import accelerated

_PATH_RATIO = 0.7


def singular_values(matrix: Array) -> Array:
    """In rising order, from the smaller Gram matrix, which is much quicker than an SVD."""
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    return np.sqrt(np.maximum(np.linalg.eigvalsh(tall.T @ tall), 0))


def shrink_singular_values(matrix: Array, threshold: float) -> Array:
    """The proximal map of threshold · ‖X‖_*."""
    if len(matrix) < matrix.shape[1]:
        return shrink_singular_values(matrix.T, threshold).T
    squares, basis = np.linalg.eigh(matrix.T @ matrix)
    kept = squares > threshold**2
    basis = basis[:, kept]
    return matrix @ (basis * (1 - threshold / np.sqrt(squares[kept])) @ basis.T)


def soft_impute(readings: Array, share: float, start: Array | None = None) -> Iterator[Snapshot]:
    """min ½‖M ∘ (X − Y)‖² + λ‖X‖_*, where λ is `share` of the λ that would give X = 0."""
    M = ~np.isnan(readings)
    Y = np.where(M, readings, 0.0)
    largest = singular_values(Y)[-1]
    threshold = share * largest
    # A step moves the fills by about the threshold, so from cold a small one is reached gradually.
    current = largest if start is None else threshold

    def step(X: Array) -> Array:
        nonlocal current
        current = max(threshold, _PATH_RATIO * current)
        return shrink_singular_values(np.where(M, Y, X), current)

    before = np.zeros_like(Y) if start is None else start
    for iteration, X in enumerate(accelerated(step, before), start=1):
        yield Snapshot(iteration, signal=X, changes={"signal": relative_change(X, before)})
        before = X
