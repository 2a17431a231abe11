"""One table as EM sees it, with everything that depends only on where its gaps are."""

from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from stsrgl.gap_runs import distances_to_readings
from stsrgl.methods.em.fitting.gap_blocks import GapRuns
from stsrgl.methods.em.fitting.signal import SINGLE, Perturbation
from stsrgl.methods.em.fitting.start import FirstGuess
from stsrgl.problem import Array

_CELLS_DRAWN = 60_000  # per round; small tables take several draws to come near it
_MOST_DRAWS = 3
_ANCHOR_STEPS = 5  # from a reading, at which the anchor has half of its pull
_SLOPE_RIDGE = 0.01  # per reading; it holds back the slope of a record that is short


@dataclass(frozen=True, eq=False)
class Overlap:
    """For each pair (i, j): the steps with a reading at i, and at j some fixed lag before."""

    steps: int
    counts: Array  # (n, n), at least 1
    inflation: Array  # (n, n) how much the E-step's draws widen a score that should be N(0, 1)

    @classmethod
    def of(cls, observed: Array, lag: int, draws: int) -> "Overlap":
        seen, steps = observed.astype(SINGLE), len(observed)
        counts = np.maximum(seen[lag:].T @ seen[: steps - lag], 1).astype(float)
        each = observed.sum(axis=0)
        both_missing = np.maximum(steps - each[:, None] - each + counts, 0)
        return cls(steps, counts, np.sqrt(1 + both_missing / counts / draws))


@dataclass(frozen=True, eq=False)
class Observations:
    """(T, n) float32 readings with NaN in the gaps, and the (T, m) regressors c_t."""

    readings: Array
    regressors: Array
    has_trend: bool = False  # as the last of them

    @cached_property
    def observed(self) -> Array:
        return ~np.isnan(self.readings)

    @cached_property
    def runs(self) -> GapRuns:
        return GapRuns.of(~self.observed)

    @cached_property
    def same_step(self) -> Overlap:
        return Overlap.of(self.observed, 0, len(self.perturbations))

    @cached_property
    def step_before(self) -> Overlap:
        return Overlap.of(self.observed, 1, len(self.perturbations))

    @cached_property
    def projector(self) -> Array:
        """(m, T) least squares on the regressors, without the directions that they barely span."""
        return np.linalg.pinv(self.regressors.astype(float), rtol=0.02).astype(SINGLE)

    @cached_property
    def perturbations(self) -> list[Perturbation]:
        """The same in every round, so that EM has a fixed point and solves can start warm."""
        count = min(max(_CELLS_DRAWN // self.readings.size, 1), _MOST_DRAWS)
        rng = np.random.default_rng(0)
        return [Perturbation.signs(self.readings.shape, rng) for _ in range(count)]

    @cached_property
    def first_guess(self) -> FirstGuess:
        if not self.has_trend:
            return FirstGuess.of(self.readings)
        # EM is slow to find a trend that its first fill bends back towards the mean.
        time, counts = (
            self.regressors[:, -1:],
            np.maximum(self.observed.sum(axis=0), 1).astype(SINGLE),
        )
        time = time - (time * self.observed).sum(axis=0) / counts
        spread = (time**2 * self.observed).sum(axis=0) + _SLOPE_RIDGE * counts
        line = time * (np.nansum(time * self.readings, axis=0) / spread)
        guess = FirstGuess.of(self.readings - line)
        return replace(guess, fill=guess.fill + line)

    def levels_of(self, fill: Array) -> Array:
        """(m, n) B, by least squares on a complete table."""
        return self.projector @ fill

    def anchored(self, fill: Array) -> Array:
        """`fill`, drawn to the first one deep in the gaps of a sensor that is mostly gaps.

        Otherwise that sensor's cycles and memory are learned from their own extrapolation, and
        run away.
        """
        sparse, pull = self._anchor
        fill = fill.copy() if len(sparse) else fill
        fill[:, sparse] += pull * (self.first_guess.fill[:, sparse] - fill[:, sparse])
        return fill

    @cached_property
    def _anchor(self) -> tuple[Array, Array]:
        missing = 1 - self.observed.mean(axis=0, dtype=SINGLE)
        sparse = np.flatnonzero(missing > 0.5)
        depth = distances_to_readings(self.observed[:, sparse]).astype(SINGLE)
        return sparse, np.minimum(3 * (missing[sparse] - 0.5), 1) * depth / (depth + _ANCHOR_STEPS)

    def centred(self, levels: Array) -> Array:
        """The readings less B c_t, with zeros in the gaps."""
        return np.where(self.observed, self.readings - self.regressors @ levels, SINGLE(0))
