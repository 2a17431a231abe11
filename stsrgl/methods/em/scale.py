"""The one map from each sensor's readings to the model's scale, and back.

Every rounding and every random draw is tied to a column's place. Sorting the columns by their
content, after rounding away what a change of units leaves behind, makes both irrelevant.
"""

from dataclasses import dataclass

import numpy as np

from stsrgl.methods.em.curve import Curve
from stsrgl.problem import Array, mean_and_spread

_GRID = 2.0**20
_FARTHEST = 1e6  # standard deviations; float32 products stay finite


@dataclass(frozen=True, eq=False)
class ModelScale:
    """Standardise, sort the columns, then bend the skewed ones."""

    order: Array  # (n,) the table's column at each of the model's places
    center: Array  # (n,) in the table's order and units
    spread: Array
    curve: Curve  # in the model's order

    @classmethod
    def of(cls, readings: Array) -> "ModelScale":
        """With a straight curve, until the settings say how far to bend it."""
        n = readings.shape[1]
        unsorted = cls(np.arange(n), *mean_and_spread(readings), Curve.straight(n))
        ticks = np.nan_to_num(unsorted.standardise(readings), nan=0.5) * _GRID
        signature = np.random.default_rng(0).integers(1, 2**20, len(ticks)) @ ticks.astype(np.int64)
        return cls(
            np.argsort(signature, kind="stable"), unsorted.center, unsorted.spread, unsorted.curve
        )

    def standardise(self, readings: Array) -> Array:
        scaled = (readings - self.center) / self.spread * _GRID
        np.clip(np.rint(scaled, out=scaled), -_FARTHEST * _GRID, _FARTHEST * _GRID, out=scaled)
        return (scaled.astype(np.float32) / _GRID).take(self.order, axis=1)

    def enter(self, readings: Array) -> Array:
        return self.curve.forward(self.standardise(readings))

    def leave(self, values: Array) -> Array:
        return self.to_units(self.curve.backward(values))

    def to_units(self, standardised: Array) -> Array:
        return self.unsort(standardised) * self.spread + self.center

    def standardise_bounds(self, bounds: Array) -> Array:
        """(2, n), with open ends left infinite."""
        given = bounds.take(self.order, axis=1)
        return np.where(
            np.isinf(given),
            given,
            self.standardise(np.where(np.isinf(bounds), self.center, bounds)),
        )

    def unsort(self, values: Array) -> Array:
        """(..., n) values in the table's column order."""
        return values.take(np.argsort(self.order), axis=-1)
