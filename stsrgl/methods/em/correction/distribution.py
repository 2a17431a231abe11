"""A gap cell's whole distribution, learned from hidden readings.

It has two parts (a hurdle model): the chance of being exactly at each bound, and otherwise a
median, a size of error and a shape. Fills, intervals and draws all come from it.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtr

from stsrgl.methods.em.correction.trees import Examples, Trees, boosted
from stsrgl.problem import Array

_LEVELS = ndtr(np.linspace(-3.2, 3.2, 65))
_SHARES = np.diff(np.concatenate([[0], (_LEVELS[1:] + _LEVELS[:-1]) / 2, [1]]))
_PLENTY = 30_000  # examples over all models; more models average better and hold more out
_VAGUENESS = (0.2, 0.4, 0.8, 1.6)
_OWN_SHAPE = 200  # held-out examples that give a group's own shape half of the say
_CHANCE_ROUNDS, _CHANCE_RATE = 100, 0.15
_SIZE_ROUNDS, _SIZE_RATE, _SIZE_LEAVES = 30, 0.2, 15
_STRETCH = 60  # gap cells of one sensor that together get their expected number of events


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """For one group of sensors. Without piles, both chances are zero."""

    at_lower: Trees
    at_upper: Trees  # given that it is not at the lower bound
    median: Trees  # less the linear fill
    size: Trees
    shapes: Array  # (groups, levels) errors over their size
    inside: Array  # (2, n) the least and the most that a reading between the piles can be
    rates: Array  # (n,) the share of readings above the lower pile

    @classmethod
    def learned(
        cls, examples: Examples, readings: Array, piles: Array
    ) -> Generator[None, None, "ErrorModel"]:
        """`piles` is (2, n): the bounds, standardised like the (T, n) `readings`, or infinite."""
        lower, upper = piles[:, examples.sensors]
        low, high = examples.truth <= lower, examples.truth >= upper
        at_lower, _ = yield from boosted(
            examples, low * 1.0, "binary", _models(low), _CHANCE_ROUNDS, _CHANCE_RATE
        )
        at_upper, _ = yield from boosted(
            examples.where(~low),
            high[~low] * 1.0,
            "binary",
            _models(low),
            _CHANCE_ROUNDS,
            _CHANCE_RATE,
        )

        between = examples.where(~low & ~high)
        errors = between.truth - between.linear
        median, guessed = yield from boosted(between, errors, "l1", _models(errors))
        held = ~np.isnan(guessed)
        checked, errors = between.where(held), (errors - guessed)[held]
        floor = 1e-6 + 0.01 * np.abs(errors).sum() / max(len(errors), 1)
        size, sizes = yield from boosted(
            checked, np.abs(errors) + floor, "gamma", 3, _SIZE_ROUNDS, _SIZE_RATE, _SIZE_LEAVES
        )
        held = ~np.isnan(sizes)
        checked, errors, sizes = checked.where(held), errors[held], sizes[held]
        groups = _groups(checked.sensors, checked.truth - errors, sizes, piles)
        shapes = _shapes(errors / sizes, groups, readings.shape[1] + len(_VAGUENESS) + 1)

        off = np.where((readings > piles[0]) & (readings < piles[1]), readings, np.nan)
        nearest = np.stack([np.fmin.reduce(off), np.fmax.reduce(off)])
        inside = np.where(np.isfinite(piles) & ~np.isnan(nearest), nearest, piles)
        rates = (readings > piles[0]).sum(axis=0) / np.maximum((~np.isnan(readings)).sum(axis=0), 1)
        model = cls(at_lower, at_upper, median, size, shapes, inside, rates)
        return model._with_true_totals(between, piles) if low.any() else model

    def _with_true_totals(self, between: Examples, piles: Array) -> "ErrorModel":
        """Stretch each group's upper tail, which the few held-out events say least about."""
        *_, medians, sizes, groups = self.predicted(
            between.features, between.linear, between.sensors, piles
        )
        shapes = self.shapes.copy()
        for group in np.unique(groups[groups >= len(self.rates)]).astype(int):
            own = groups == group
            least, apart = (
                self.inside[0, between.sensors[own], None],
                sizes[own, None] * shapes[group],
            )
            below = np.maximum(medians[own, None] + np.minimum(apart, 0), least) @ _SHARES
            above = np.maximum(apart, 0) @ _SHARES
            stretch = (between.truth[own].sum() - below.sum()) / (above.sum() + 1e-12)
            shapes[group, shapes[group] > 0] *= np.clip(stretch, 0.5, 2)
        return replace(self, shapes=shapes)

    def predicted(self, features: Array, linear: Array, sensors: Array, piles: Array) -> Array:
        """(5, cells) the last fields of a `Distribution`."""
        lower, upper = np.isfinite(piles[:, sensors])
        low = self.at_lower.predict(features) * lower
        # With nothing ever seen between its bounds, a sensor is at one of them.
        two_valued = (self.inside == piles).all(axis=0)[sensors] & lower
        high = (1 - low) * np.maximum(self.at_upper.predict(features), two_valued) * upper
        median = np.clip(linear + self.median.predict(features), *self.inside[:, sensors])
        size = self.size.predict(features)
        return np.stack([low, high, median, size, _groups(sensors, median, size, piles)])


def _models(examples: Array) -> int:
    return int(np.clip(2 * _PLENTY // max(len(examples), 1), 1, 3))


def _groups(sensors: Array, medians: Array, sizes: Array, piles: Array) -> Array:
    """Cells that share a shape of error: those of one sensor or, above a pile, the equally vague.

    The larger an error is beside the distance to the pile, the more it is skewed.
    """
    lower = piles[0, sensors]
    vagueness = np.digitize(sizes / np.maximum(medians - lower, 1e-9), _VAGUENESS)
    return np.where(np.isfinite(lower), piles.shape[1] + vagueness, sensors)


def _shapes(scores: Array, groups: Array, count: int) -> Array:
    pooled = np.quantile(scores, _LEVELS) if len(scores) else 0 * _LEVELS
    shapes = np.tile(pooled, (count, 1))
    for group in np.unique(groups):
        own = scores[groups == group]
        shapes[group] += len(own) / (len(own) + _OWN_SHAPE) * (np.quantile(own, _LEVELS) - pooled)
    return shapes - shapes[:, len(_LEVELS) // 2, None]


@dataclass(frozen=True, eq=False)
class Distribution:
    """Of some gap cells, sensor by sensor in time order. A value of ±∞ stands for a bound."""

    model: ErrorModel
    rows: Array
    sensors: Array
    low: Array  # the chance of the lower bound
    high: Array
    median: Array
    size: Array
    groups: Array

    def quantile(self, level: Array | float) -> Array:
        within = (level - self.low) / np.maximum(1 - self.low - self.high, 1e-12)
        value = np.where(level > 1 - self.high, np.inf, self._between(within))
        return np.where(level <= self.low, -np.inf, value)

    def bound(self, probability: float) -> Array:
        """One end of a central interval. A tail that lies in a pile is spent at the other end."""
        tail = min(probability, 1 - probability)
        if probability > 0.5:
            return self.quantile(1 - tail * (1 + ((self.low >= tail) & (self.high < tail))))
        return self.quantile(tail * (1 + ((self.high >= tail) & (self.low < tail))))

    def fill(self, zeros: Array) -> Array:
        """Medians, except for the sensors whose zero has a finite place in the (n,) `zeros`.

        People add such readings up, and medians are too dry and too small. So the likeliest cells
        get the expected number of events, and those events the expected total.
        """
        fill = self.quantile(0.5)
        for sensor in np.intersect1d(self.sensors, np.flatnonzero(np.isfinite(zeros))):
            own, zero = slice(*np.searchsorted(self.sensors, [sensor, sensor + 1])), zeros[sensor]
            free = fill[own] < np.inf
            chances = 1 - self.low[own]
            # An event goes nowhere that it is plainly less likely than usual, such as the night.
            events = _likeliest(chances) & (chances > self.model.rates[sensor] / 2) & free
            fill[own][free] = -np.inf
            if events.any():
                total = (chances * (self._means[own] - zero))[free].sum()
                amounts, sizes = (self.median[own] - zero)[events], self.size[own][events]
                # Moving each by the same number of its own error sizes adds the least error.
                least = self.model.inside[0, sensor] - zero
                amounts = np.maximum(amounts + sizes * (total - amounts.sum()) / sizes.sum(), least)
                fill[own][events] = zero + np.maximum(amounts * total / amounts.sum(), least)
        return fill

    @cached_property
    def _means(self) -> Array:
        """Given that the reading is at neither bound."""
        total = np.zeros(len(self.rows))
        for share, level in zip(_SHARES, _LEVELS, strict=True):
            total += share * self._between(level)
        return total

    def _between(self, level: Array | float) -> Array:
        place = np.interp(level, _LEVELS, np.arange(len(_LEVELS)))
        first = np.minimum(place, len(_LEVELS) - 2).astype(int)
        below, above = (self.model.shapes[self.groups, at] for at in (first, first + 1))
        value = self.median + self.size * (below + (place - first) * (above - below))
        return np.clip(value, *self.model.inside[:, self.sensors])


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
