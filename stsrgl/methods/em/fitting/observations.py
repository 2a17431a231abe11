"""One table as EM sees it, with everything that depends only on where its gaps are."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from stsrgl.methods.em.fitting.gap_blocks import GapRuns
from stsrgl.methods.em.fitting.signal import SINGLE, Perturbation
from stsrgl.methods.em.fitting.start import FirstGuess
from stsrgl.problem import Array

_CELLS_DRAWN = 60_000  # per round; small tables take several draws to come near it
_MOST_DRAWS = 3
_ANCHOR = 0.15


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
        return FirstGuess.of(self.readings)

    def levels_of(self, fill: Array) -> Array:
        """(m, n) B, by least squares on a complete table.

        In the gaps the fill is pulled a little towards the first one. Without that anchor, the
        cycles of a sensor with a long gap feed on their own extrapolation and run away.
        """
        pull = self.first_guess.fill - fill
        pull *= ~self.observed
        return self.projector @ fill + self._anchor * (self.projector @ pull)

    def centred(self, levels: Array) -> Array:
        """The readings less B c_t, with zeros in the gaps."""
        return np.where(self.observed, self.readings - self.regressors @ levels, SINGLE(0))

    @cached_property
    def _anchor(self) -> Array:
        missing = 1 - self.observed.mean(axis=0, dtype=SINGLE)
        return _ANCHOR + (1 - _ANCHOR) * missing**4
