"""The posterior precision within each run of missing cells, as one banded matrix.

Long gaps are what slows conjugate gradients down, and they hold most of each fill's variance,
so both the preconditioner and the variance estimate treat them exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array

_SHORTEST_RUN = 3  # shorter runs gain too little over the diagonal


@dataclass(frozen=True, eq=False)
class GapRuns:
    """The cells of the long gaps, run after run and in time order within each."""

    flat: Array  # positions in the flattened (T, n) table
    remaining: Array  # cells after this one in its run

    @classmethod
    def of(cls, missing: Array) -> "GapRuns":
        sensor, first, length = runs_of(missing)
        sensor, first, length = (each[length >= _SHORTEST_RUN] for each in (sensor, first, length))
        position = np.arange(length.sum()) - np.repeat(length.cumsum() - length, length)
        rows, columns = np.repeat(first, length) + position, np.repeat(sensor, length)
        remaining = np.repeat(length, length) - 1 - position
        return cls(rows * missing.shape[1] + columns, remaining)


class GapBlocks:
    """`bands[k, c]` couples cell c with the cell k steps later at the same sensor."""

    def __init__(self, runs: GapRuns, bands: Array) -> None:
        self.runs = runs
        inside = np.arange(len(bands))[:, None] <= runs.remaining
        bands = bands * inside
        # As L D Lᵀ. With one lag, LAPACK's tridiagonal routines are several times faster.
        if len(bands) == 2 and len(runs.flat):
            self.pivots, bands[1, :-1], _ = lapack.dpttrf(bands[0], bands[1, :-1])
            self._factor = bands  # its first row is not read
        else:
            factor = lapack.dpbtrf(bands, lower=True)[0]
            self.pivots, self._factor = factor[0] ** 2, factor / factor[0]

    def solve(self, values: Array, out: Array) -> None:
        """Overwrite the gap cells of `out` with the blocks' solution for (T, n) `values`."""
        own, factor = values.take(self.runs.flat), self._factor
        if not len(own):
            return
        if len(factor) == 2:
            own = lapack.dpttrs(self.pivots, factor[1, :-1], own)[0]
        else:
            own = lapack.dtbtrs(factor, own, "L", "N", "U")[0] / self.pivots
            own = lapack.dtbtrs(factor, own, "L", "T", "U")[0]
        out.ravel()[self.runs.flat] = own

    def inverse_diagonal(self) -> Array:
        """Takahashi's recursion, from the end of every run at once."""
        width, cells = len(self._factor) - 1, len(self.runs.flat)
        below, pivots = self._factor[1:], self.pivots
        inverse = np.zeros((width + 1, cells + width))  # banded like `bands`
        later = np.arange(1, width + 1)
        distance, earlier = np.abs(later[:, None] - later), np.minimum.outer(later, later)
        by_depth = np.argsort(self.runs.remaining, kind="stable")
        for here in np.split(by_depth, np.bincount(self.runs.remaining).cumsum()[:-1]):
            known = inverse[distance[:, :, None], earlier[:, :, None] + here]
            inverse[1:, here] = -(known * below[:, here]).sum(axis=1)
            inverse[0, here] = 1 / pivots[here] - (inverse[1:, here] * below[:, here]).sum(axis=0)
        return inverse[0, :cells]
