"""Pull in the long tail of skewed sensors, in a way that no change of units can alter."""

from dataclasses import dataclass, replace

import numpy as np

from stsrgl.problem import Array

_KNEE = 0.15  # standard deviations; below the knee the curve goes on as a straight line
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
class Transform:
    """A Box-Cox curve from each skewed sensor's short end, standardised afterwards."""

    power: Array  # (n,) 1 leaves a sensor as it is
    side: Array  # (n,) +1 where the long tail is at the top, −1 at the bottom
    knee: Array  # (n,)
    center: Array
    scale: Array

    @classmethod
    def of(cls, standardised: Array, power: float) -> "Transform":
        ones = np.ones(standardised.shape[1], standardised.dtype)
        if power == 1:
            return cls(ones, ones, 0 * ones, 0 * ones, ones)
        skew = skewness(standardised)
        side = np.where(skew < 0, -ones, ones)
        ordered, counts = (
            np.sort(standardised * side, axis=0),
            (~np.isnan(standardised)).sum(axis=0),
        )
        knee = ordered[counts // 200, np.arange(len(ones))]
        curve = cls(np.where(np.abs(skew) > _LEAST_SKEW, power, ones), side, knee, 0 * ones, ones)
        bent = curve.forward(standardised)
        scale = np.nanstd(bent, axis=0)
        return replace(curve, center=np.nanmean(bent, axis=0), scale=np.where(scale > 0, scale, 1))

    @property
    def _is_identity(self) -> bool:
        return bool((self.power == 1).all())

    def forward(self, values: Array) -> Array:
        if self._is_identity:
            return values
        distance = (values * self.side - self.knee) / _KNEE
        curved = ((1 + np.maximum(distance, 0)) ** self.power - 1) / self.power
        return ((curved + np.minimum(distance, 0)) * self.side - self.center) / self.scale

    def backward(self, values: Array) -> Array:
        if self._is_identity:
            return values
        bent = (values * self.scale + self.center) * self.side
        distance = (1 + self.power * np.maximum(bent, 0)) ** (1 / self.power) - 1
        return ((distance + np.minimum(bent, 0)) * _KNEE + self.knee) * self.side
