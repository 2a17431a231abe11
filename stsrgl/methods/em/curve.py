"""Pull in the long tail of skewed sensors, in a way that no change of units can alter."""

from dataclasses import dataclass, replace

import numpy as np

from stsrgl.problem import Array

_BEND = 0.15  # standard deviations from the short end to where the curve would be vertical
_LEAST_SKEW, _FEWEST_READINGS = 0.5, 15


def skewness(standardised: Array) -> Array:
    """Of each column, with its extremes clipped so that one glitch does not decide it."""
    clipped = np.clip(standardised, -4, 4)
    clipped = clipped - np.nanmean(clipped, axis=0)
    squares = clipped * clipped
    skew = np.nanmean(squares * clipped, axis=0) / (np.nanmean(squares, axis=0) + 1e-12) ** 1.5
    return skew * ((~np.isnan(clipped)).sum(axis=0) >= _FEWEST_READINGS)


def is_skewed(standardised: Array) -> Array:
    return np.abs(skewness(standardised)) > _LEAST_SKEW


@dataclass(frozen=True, eq=False)
class Curve:
    """A Box-Cox curve from each skewed sensor's short end, standardised afterwards.

    Past both ends of the readings it goes on straight, so that it never amplifies an extrapolation.
    """

    power: Array  # (n,) 1 leaves a sensor as it is
    side: Array  # (n,) +1 where the long tail is at the top, −1 at the bottom
    knee: Array  # (n,) where the curve starts
    reach: Array  # (n,) and how far it goes, in units of _BEND
    center: Array
    scale: Array

    @classmethod
    def straight(cls, sensors: int) -> "Curve":
        ones = np.ones(sensors, np.float32)
        return cls(ones, ones, 0 * ones, 0 * ones, 0 * ones, ones)

    @classmethod
    def of(cls, standardised: Array, power: float, gradual: bool = False) -> "Curve":
        """A `gradual` bend grows with the skew, so that a few more rows cannot switch it on."""
        if power == 1:
            return cls.straight(standardised.shape[1])
        skew, ones = skewness(standardised), np.ones(standardised.shape[1], standardised.dtype)
        excess = np.abs(skew) / _LEAST_SKEW - 1
        if not (excess > 0).any():
            return cls.straight(len(skew))
        if gradual:
            powers = ones + (power - ones) * excess.clip(0, 1)
        else:
            powers = np.where(excess > 0, power, ones)
        side, counts = np.where(skew < 0, -ones, ones), (~np.isnan(standardised)).sum(axis=0)
        ordered = np.sort(standardised * side, axis=0)
        knee, top = np.take_along_axis(ordered, np.stack([counts // 200, counts - 1]), axis=0)
        curve = cls(powers, side, knee, (top - knee) / _BEND, 0 * ones, ones)
        bent = curve.forward(standardised)
        scale = np.nanstd(bent, axis=0)
        return replace(curve, center=np.nanmean(bent, axis=0), scale=np.where(scale > 0, scale, 1))

    def forward(self, values: Array) -> Array:
        if self._is_identity:
            return values
        distance = (values * self.side - self.knee) / _BEND
        on_curve = np.clip(distance, 0, self.reach)
        raised = (1 + on_curve) ** self.power
        bent = (raised - 1) / self.power + (distance - on_curve) * raised / (1 + on_curve)
        return (bent * self.side - self.center) / self.scale

    def backward(self, values: Array) -> Array:
        if self._is_identity:
            return values
        bent = (values * self.scale + self.center) * self.side
        on_curve = np.clip(bent, 0, ((1 + self.reach) ** self.power - 1) / self.power)
        raised = 1 + self.power * on_curve
        root = raised ** (1 / self.power)
        distance = root - 1 + (bent - on_curve) * root / raised
        return (distance * _BEND + self.knee) * self.side

    @property
    def _is_identity(self) -> bool:
        return bool((self.power == 1).all())
