"""The part of the preconditioner that knows the strong edges.

Strongly linked sensors can all move together at almost no cost. Where nothing holds such a pattern,
as in a blackout or a forecast, conjugate gradients cell by cell would take hundreds of steps to
find it, and would seem to have converged long before. So those patterns are solved for exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from stsrgl.problem import Array
from stsrgl.solvers.algebra import outer_roots

# A pattern's precision, as a share of what its cells would have one by one. A step with one
# loose pattern has all its soft ones solved for.
_LOOSE, _SOFT = 0.1, 0.5
_ONSET = 0.1  # the cost of beginning a shift, beside that of keeping it up for one step
_MOST_PATTERNS = 32
_SPARE_MODES = 5000  # allowed beyond one for each step, so that work follows the table's size


def soft_patterns(transition: Array, precision: Array) -> tuple[Array, Array]:
    """The (k,) lowest stiffnesses of a shift that lasts a few steps, and their (k, n) patterns."""
    n = len(precision)
    forgotten = np.eye(n) - transition.reshape(n, -1, n).sum(axis=1)
    cost = forgotten.T @ precision @ forgotten + _ONSET * precision
    stiffness, vectors = np.linalg.eigh(cost / outer_roots(cost))
    soft = np.flatnonzero(stiffness[:_MOST_PATTERNS] < _SOFT)
    patterns = vectors.T[soft] / np.sqrt(cost.diagonal())
    return stiffness[soft], patterns / np.sqrt(patterns**2 @ precision.diagonal())[:, None]


@dataclass(frozen=True, eq=False)
class LooseModes:
    """A mode is one pattern at one step. They are in time order, so their precision is banded."""

    rows: Array  # (modes,)
    shapes: Array  # (modes, n) the pattern, faded at the cells that a reading holds
    factor: Array  # Cholesky's, in LAPACK's lower bands

    @classmethod
    def of(
        cls,
        soft: tuple[Array, Array],
        precision: Array,
        taps: Array,
        ahead: Array,
        prior_diagonal: Array,
        leverage: Array,
    ) -> "LooseModes | None":
        """`taps` is (lags + 1, n, n), and `ahead[t, p]` weighs the innovation at step t + p."""
        (stiffness, patterns), lags = soft, len(taps) - 1
        # A reading holds a pattern no more firmly than its cell is tied to the other cells.
        hold = prior_diagonal * leverage
        firmness = stiffness + hold @ (patterns**2).T.astype(hold.dtype) / ahead[:, :1]
        loose = np.flatnonzero((firmness < _SOFT) & (firmness < _LOOSE).any(axis=1, keepdims=True))
        if not len(loose):
            return None
        loosest = loose[np.argsort(firmness.take(loose))[: len(hold) + _SPARE_MODES]]
        rows, kinds = np.divmod(np.sort(loosest), len(patterns))

        modes = np.arange(len(rows))
        width = (np.searchsorted(rows, rows + lags, "right") - modes).max()
        later = np.minimum(modes + np.arange(width)[:, None], modes[-1])
        apart, responses = rows[later] - rows, patterns @ taps.mT
        coupling = responses[:, None] @ (responses @ precision).mT
        bands = np.zeros(later.shape)
        for p in range(lags + 1):  # through each innovation that holds both modes
            shared = coupling[p, np.maximum(p - apart, 0), kinds, kinds[later]]
            bands += ahead[rows, p] * shared * (apart <= p)
        held = patterns[kinds] * np.sqrt(hold[rows])
        for k in range(np.bincount(rows).max()):
            bands[k] += np.einsum("ij,ij->i", held, held[later[k]]) * (apart[k] == 0)
        factor, failed = lapack.dpbtrf(bands, lower=True)
        shapes = patterns[kinds].astype(hold.dtype) * (1 - leverage[rows])
        return None if failed else cls(rows, shapes, factor)

    def add_solution(self, values: Array, out: Array) -> None:
        """Add the modes' solution for (T, n) `values` to `out`."""
        pulls = np.einsum("ij,ij->i", self.shapes, values[self.rows])
        sizes = lapack.dpbtrs(self.factor, pulls, lower=True)[0].astype(out.dtype)
        firsts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        out[self.rows[firsts]] += np.add.reduceat(self.shapes * sizes[:, None], firsts)
