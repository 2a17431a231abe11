"""Sensors that often sit exactly at a bound, as a two-part (hurdle) model.

One part is the chance of being at each bound. The other is the reading when it is at neither: a
median, a size of error and a shape. Fills, intervals and draws all come from that distribution.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtr

from stsrgl.methods.em.correction.trees import Examples, Trees, boosted
from stsrgl.problem import Array

_LEVELS = ndtr(np.linspace(-3.2, 3.2, 65))
_PLENTY = 20_000  # examples, beyond which fewer models leave enough of them held out
_OWN_SHAPE = (
    300  # held-out examples, at which a sensor's own shape counts as much as the pooled one
)
_STRETCH = 60  # gap cells of one sensor that together get their expected number of events


@dataclass(frozen=True, eq=False)
class Piles:
    at_lower: Trees
    at_upper: Trees  # given that it is not at the lower bound
    median: Trees  # less the linear fill
    size: Trees
    shapes: Array  # (n, levels) errors over their size
    inside: Array  # (2, n) the least and the most that a reading between the bounds can be

    @classmethod
    def learned(
        cls, examples: Examples, readings: Array, bounds: Array
    ) -> Generator[None, None, "Piles"]:
        """`bounds` is (2, n), standardised like the (T, n) `readings`."""
        lower, upper = bounds[:, examples.sensors]
        low, high = examples.truth <= lower, examples.truth >= upper
        models = int(np.clip(3 * _PLENTY // max(len(low), 1), 1, 3))
        at_lower, _ = yield from boosted(examples, low * 1.0, "binary", models, 150, 0.15)
        at_upper, _ = yield from boosted(
            examples.where(~low), high[~low] * 1.0, "binary", models, 150, 0.15
        )

        between = examples.where(~low & ~high)
        errors = between.truth - between.linear
        models = int(np.clip(6 * _PLENTY // max(2 * len(errors), 1), 1, 6))
        median, guessed = yield from boosted(between, errors, "l1", models)
        held = ~np.isnan(guessed)
        between, errors = between.where(held), (errors - guessed)[held]
        floor = 1e-6 + 0.01 * np.abs(errors).sum() / max(len(errors), 1)
        size, _ = yield from boosted(between, np.abs(errors) + floor, "gamma", 1, 60, 0.15)
        scores = errors / size.predict(between.features)

        pooled = np.quantile(scores, _LEVELS) if len(scores) else 0 * _LEVELS
        shapes = np.tile(pooled, (readings.shape[1], 1))
        for sensor in np.unique(between.sensors):
            own = scores[between.sensors == sensor]
            shapes[sensor] += (
                len(own) / (len(own) + _OWN_SHAPE) * (np.quantile(own, _LEVELS) - pooled)
            )
        off = np.where((readings > bounds[0]) & (readings < bounds[1]), readings, np.nan)
        nearest = np.stack([np.fmin.reduce(off), np.fmax.reduce(off)])
        inside = np.where(np.isfinite(bounds) & ~np.isnan(nearest), nearest, bounds)
        return cls(at_lower, at_upper, median, size, shapes, inside)

    def predicted(self, features: Array, linear: Array, sensors: Array, bounds: Array) -> Array:
        """(4, cells) the fields of a `Hurdle`."""
        lower, upper = np.isfinite(bounds[:, sensors])
        low = self.at_lower.predict(features) * lower
        # With nothing ever seen between its bounds, a sensor is at one of them.
        two_valued = (self.inside == bounds).all(axis=0)[sensors] & lower
        high = (1 - low) * np.maximum(self.at_upper.predict(features), two_valued) * upper
        median = np.clip(linear + self.median.predict(features), *self.inside[:, sensors])
        return np.stack([low, high, median, self.size.predict(features)])


@dataclass(frozen=True, eq=False)
class Hurdle:
    """The distribution in some gap cells, sensor by sensor in time order. ±∞ is a bound."""

    piles: Piles
    cells: Array  # (T, n) True at those cells
    low: Array  # the chance of the lower bound
    high: Array
    median: Array
    size: Array

    @cached_property
    def sensors(self) -> Array:
        return np.nonzero(self.cells.T)[0]

    def quantile(self, level: Array | float) -> Array:
        within = (level - self.low) / np.maximum(1 - self.low - self.high, 1e-12)
        return np.where(
            level < self.low,
            -np.inf,
            np.where(1 - level <= self.high, np.inf, self._between(within)),
        )

    def fill(self, zeros: Array) -> Array:
        """Medians, except where `zeros`, which is (n,), has a place for the sensor's lower bound.

        People add such readings up, and medians are too dry and too small. So the likeliest cells
        get the expected number of events, and those events the expected total.
        """
        fill = self.quantile(0.5)
        weights = np.diff(np.concatenate([[0], (_LEVELS[1:] + _LEVELS[:-1]) / 2, [1]]))
        means: Any = sum(
            weight * self._between(level) for weight, level in zip(weights, _LEVELS, strict=True)
        )
        for sensor in np.intersect1d(self.sensors, np.flatnonzero(np.isfinite(zeros))):
            own, zero = slice(*np.searchsorted(self.sensors, [sensor, sensor + 1])), zeros[sensor]
            chances = 1 - self.low[own]
            events, free = _likeliest(chances), fill[own] < np.inf
            total = (chances * (means[own] - zero))[free].sum()
            amounts, sizes = (self.median[own] - zero)[events & free], self.size[own][events & free]
            if len(amounts):
                # Moving each by the same number of its own error sizes adds the least error.
                least = self.piles.inside[0, sensor] - zero
                amounts = np.maximum(amounts + sizes * (total - amounts.sum()) / sizes.sum(), least)
                amounts = np.maximum(amounts * total / max(amounts.sum(), 1e-12), least)
            fill[own][free] = -np.inf
            fill[own][events & free] = zero + amounts
        return fill

    def _between(self, level: Array | float) -> Array:
        place = np.interp(level, _LEVELS, np.arange(len(_LEVELS)))
        first = np.minimum(place, len(_LEVELS) - 2).astype(int)
        below, above = (self.piles.shapes[self.sensors, at] for at in (first, first + 1))
        value = self.median + self.size * (below + (place - first) * (above - below))
        return np.clip(value, *self.piles.inside[:, self.sensors])


def _likeliest(chances: Array) -> Array:
    """True at as many cells as the chances add up to, stretch by stretch."""
    stretch = np.arange(len(chances)) // _STRETCH
    counts = np.diff(np.round(np.bincount(stretch, chances).cumsum()), prepend=0)
    # Where nothing tells cells apart, events should scatter rather than run together.
    scatter = np.arange(len(chances)) * (np.sqrt(5) - 1) / 2 % 1
    order = np.lexsort((-chances * (1 + 0.1 * scatter * (1 - chances)), stretch))
    events = np.empty(len(chances), bool)
    events[order] = np.arange(len(chances)) % _STRETCH < counts[stretch]
    return events
