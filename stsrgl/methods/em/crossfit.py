"""Readings hidden in the shape of the real gaps: what every choice in the pipeline is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stsrgl.holdout import gap_shaped
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.fitting.start import first_fill
from stsrgl.problem import Array

_HIDDEN_SHARE, _SMALL_TABLE_SHARE, _WANTED_HIDDEN = 0.12, 0.25, 500
_FEWEST_HIDDEN = 30
_BLACKOUT_SHARE = 0.01  # of the steps, at most
_MOST_SENSORS, _MOST_CELLS, _WINDOWS = 300, 1_000_000, 8


@dataclass(frozen=True, eq=False)
class Fold:
    """One choice of readings to hide."""

    readings: Array  # (T, n)
    hidden: Array  # (T, n) True at the hidden readings
    visible: Array  # (T, n) the readings without them

    @property
    def is_large_enough(self) -> bool:
        return bool(self.hidden.sum() >= _FEWEST_HIDDEN)

    def errors(self, fill: Array) -> Array:
        """(n,) each sensor's total absolute error on its hidden readings."""
        return np.abs(fill - self.readings).sum(axis=0, where=self.hidden, dtype=float)


@dataclass(frozen=True, eq=False)
class CrossFit:
    """Standardised (T, n) readings and their clock."""

    readings: Array
    clock: Clock

    def folds(self, blackouts: bool = False) -> Iterator[Fold]:
        """The same endless sequence for the same gaps. `blackouts` adds one to each fold."""
        observed, rng = ~np.isnan(self.readings), np.random.default_rng(0)
        share = np.clip(_WANTED_HIDDEN / observed.sum(), _HIDDEN_SHARE, _SMALL_TABLE_SHARE)
        while True:
            hidden = gap_shaped(observed, share, rng)
            if blackouts:
                first = rng.integers(len(hidden))
                dark = slice(first, first + 1 + int(rng.random() * _BLACKOUT_SHARE * len(hidden)))
                hidden[dark] = observed[dark]
            yield Fold(self.readings, hidden, np.where(hidden, np.float32(np.nan), self.readings))

    def of_related_sensors(self) -> "CrossFit":
        """In a large network, only those most like a sensor with a typical number of gaps."""
        sensors = self.readings.shape[1]
        if sensors <= _MOST_SENSORS:
            return self
        changes = np.diff(first_fill(self.readings), axis=0)
        changes /= np.linalg.norm(changes, axis=0) + 1e-12
        typical = np.argsort(np.isnan(self.readings).sum(axis=0), kind="stable")[sensors // 2]
        kept = np.sort(np.argsort(-np.abs(changes[:, typical] @ changes))[:_MOST_SENSORS])
        return CrossFit(self.readings[:, kept], self.clock)

    def of_few_windows(self, all_sensors: bool = False) -> "CrossFit":
        """In a long table, only a few windows that are spread as its readings are."""
        steps, sensors = self.readings.shape
        window = _MOST_CELLS // sensors // _WINDOWS
        if steps <= window * _WINDOWS:
            return self
        seen = (~np.isnan(self.readings)).sum(axis=1).cumsum()
        firsts = np.searchsorted(seen, seen[-1] * (np.arange(_WINDOWS) + 0.01) / _WINDOWS)
        rows = np.unique(firsts[:, None] + np.arange(window))
        rows = rows[rows < steps]
        part = self.readings[rows]
        kept = all_sensors | ~np.isnan(part).all(axis=0)
        return CrossFit(np.ascontiguousarray(part[:, kept]), self.clock.at(rows))
