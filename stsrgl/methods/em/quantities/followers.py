"""Sensors that need no place in the model: copies, and those with too few readings to learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.problem import Array, mean_and_spread
from stsrgl.quantity import FEW_READINGS, Quantity

_LEADERS, _SHORT_RECORD = 3, 100
_WELL_READ = 4  # times as many readings as a follower that is not a copy
_SEARCHED_CELLS, _FEWEST_ROWS, _BLOCK = 2_000_000, 400, 500
_EXACT = 1e-7  # standard deviations
_FEWEST_SHARED, _FEWEST_VALUES = 10, 5
_PRIOR_EVENTS = 12  # wet steps' worth of belief that a gauge catches what its neighbour does


@dataclass(frozen=True, eq=False)
class Follower:
    """Its value is `offset` plus the `weights` times its `leaders`' values."""

    sensor: int
    leaders: Array
    weights: Array
    offset: float = 0.0
    spread: float = 0.0  # of its error, which is 0 for a copy
    relative: float = 0.0  # the same for a factor on its value

    @property
    def is_copy(self) -> bool:
        return self.spread == self.relative == 0

    def value(self, table: Array, deviate: Array | float = 0.0) -> Array:
        """(T,) from a complete (T, n) table, `deviate` standard errors off."""
        value = table[:, self.leaders] @ self.weights + self.offset
        return value * np.exp(self.relative * deviate) + self.spread * deviate

    def checked(self, readings: Array) -> "Follower":
        """A copy stays one only while the readings agree."""
        apart = readings[:, self.sensor] - self.value(readings)
        apart = apart[~np.isnan(apart)]
        size = np.fmax.reduce(np.abs(readings[:, self.sensor]))
        if not self.is_copy or (np.abs(apart) <= 10 * _EXACT * size).all():
            return self
        return replace(self, offset=self.offset + apart.mean(), spread=np.sqrt((apart**2).mean()))


def followers_of(readings: Array, quantities: Sequence[Quantity]) -> list[Follower]:
    counts = (~np.isnan(readings)).sum(axis=0)
    found = _copies(readings, quantities, counts) if len(counts) > 1 else []
    can_lead = np.array(
        [each.kind not in ("angle", "meter", "on-off") for each in quantities], bool
    )
    can_lead[[each.sensor for each in found]] = False
    for sensor in np.flatnonzero(can_lead & (counts < _SHORT_RECORD)):
        leaders = np.flatnonzero(can_lead & (counts >= _WELL_READ * max(counts[sensor], 8)))
        if follower := _borrowing(int(sensor), leaders, readings, quantities):
            found.append(follower)
    return found


def _copies(readings: Array, quantities: Sequence[Quantity], counts: Array) -> list[Follower]:
    """Columns that equal a better-read one wherever both are read, in any unit."""
    steps, n = readings.shape
    center, spread = mean_and_spread(readings)
    sample = readings[:: max(1, steps // max(_FEWEST_ROWS, _SEARCHED_CELLS // n))]
    seen = (~np.isnan(sample)).astype(np.float32)
    values = np.nan_to_num((sample - center) / spread).astype(np.float32)
    # Among copies that are read equally often, where their gaps lie decides, not their order.
    rank = np.argsort(np.lexsort((np.arange(steps) @ np.isnan(readings), -counts)))
    found: dict[int, Follower] = {}
    for block in np.array_split(np.argsort(rank), -(-n // _BLOCK)):
        own, own_seen = values[:, block].T, seen[:, block].T
        shared = np.maximum(own_seen @ seen, 1)
        sums, other_sums = own @ seen, own_seen @ values
        energy = (own**2 @ seen - sums**2 / shared) * (
            own_seen @ values**2 - other_sums**2 / shared
        )
        likeness = (own @ values - sums * other_sums / shared) ** 2 / np.maximum(energy, 1e-9)
        likeness *= (rank < rank[block, None]) & (shared >= _FEWEST_SHARED)
        for sensor, row in zip(block.tolist(), likeness, strict=True):
            leaders = (
                [each for each in np.argsort(-row)[:20] if row[each] > 0.9999]
                if row.max() > 0.9999
                else []
            )
            for leader in sorted(set(leaders) - found.keys(), key=rank.__getitem__):
                same_kind = (quantities[sensor].kind == "angle") == (
                    quantities[leader].kind == "angle"
                )
                if same_kind and (copy := _exact_copy(sensor, leader, readings)):
                    found[sensor] = copy
                    break
    return list(found.values())


def _exact_copy(sensor: int, leader: int, readings: Array) -> Follower | None:
    pair = readings[:, [sensor, leader]]
    pair = pair[~np.isnan(pair).any(axis=1)]
    if len(np.unique(pair[:, 0])) < _FEWEST_VALUES:
        return None
    if (pair[:, 0] == pair[:, 1]).all():
        return Follower(sensor, np.array([leader]), np.ones(1))
    center, spread = mean_and_spread(pair)
    own, other = ((pair - center) / spread).T
    side = np.sign(own @ other)
    if np.abs(own - side * other).max() > _EXACT:
        return None
    slope = side * spread[0] / spread[1]
    return Follower(sensor, np.array([leader]), np.array([slope]), center[0] - slope * center[1])


def _borrowing(
    sensor: int, leaders: Array, readings: Array, quantities: Sequence[Quantity]
) -> Follower | None:
    """Follow the sensors whose readings at the same steps were most like its own."""
    rows = ~np.isnan(readings[:, sensor])
    # The model does as well with a few dozen readings, if they are spread over the table.
    usable = rows.sum() * (np.ptp(np.flatnonzero(rows)) > len(rows) / _WELL_READ)
    if usable >= FEW_READINGS:
        return None
    shared = ~np.isnan(readings[rows][:, leaders])
    leaders = leaders[shared.sum(axis=0) >= max(1, 0.6 * rows.sum())]
    if not len(leaders):
        return None
    others = readings[rows][:, leaders]
    own = np.where(np.isnan(others), np.nan, readings[rows, sensor, None])
    gauges = np.array(
        [quantities[each].is_piled and quantities[each].lower == 0 for each in leaders]
    )
    closest = np.nanmean(np.abs(own - others), axis=0).argmin()
    if np.nanmin(own) >= 0 and (gauges[closest] or 2 * gauges.sum() > len(gauges)):
        if rows.sum() >= FEW_READINGS:
            return None
        return _gauge(sensor, leaders[gauges], own[:, gauges], others[:, gauges], readings)

    if usable >= FEW_READINGS / 2:
        return None
    (own_level, own_spread), (level, spread) = mean_and_spread(own), mean_and_spread(others)
    usual = mean_and_spread(readings[:, leaders])[1]
    # Within a factor of three the two are taken to share a unit, and the ratio to be half chance.
    ratio = own_spread / spread if np.nanmax(own) > np.nanmin(own) else np.ones(len(leaders))
    slopes = np.where(np.abs(np.log(ratio)) < np.log(3), np.sqrt(ratio), ratio)
    left = np.sqrt(np.nanmean((own - own_level - slopes * (others - level)) ** 2, axis=0))
    reach, count = slopes * usual, rows.sum()
    # The fewer the readings, the more it counts that a leader is at the same level.
    apart = np.minimum(np.abs(own_level - level), reach) + reach * np.abs(np.log(slopes)).clip(
        max=1
    )
    misfit = left + apart / count
    best = np.argsort(misfit, kind="stable")[:_LEADERS]
    best = best[misfit[best] <= 1.5 * misfit[best[0]]]
    if count >= _FEWEST_SHARED and left[best[0]] > own_spread[best[0]]:
        return None
    weights = slopes[best] / len(best)
    offset = own_level[best].mean() - weights @ level[best]
    # Its few readings picked the leaders, and say little of the rest of their range.
    unseen = 1 - np.minimum(spread / usual, 1)[best].mean() * (count > 1)
    doubt = reach[best].mean() * (0.1 + 1 / count + 0.35 * unseen)
    return Follower(
        sensor, leaders[best], weights, offset, np.hypot(1.2 * left[best].mean(), doubt)
    )


def _gauge(sensor: int, leaders: Array, own: Array, others: Array, readings: Array) -> Follower:
    """A multiple of one neighbour, which keeps that one's dry steps."""
    whole = readings[:, leaders]
    event = np.nansum(whole, axis=0) / np.maximum((whole > 0).sum(axis=0), 1)
    # A neighbour with gaps or an odd total is a poor guide, whatever ten readings say.
    means = np.nanmean(whole, axis=0)
    odd = np.abs(np.log(means / np.median(means))) + np.isnan(whole).mean(axis=0)
    misfit = np.nanmean(np.abs(own - others), axis=0) / (
        np.nanmean(own + others, axis=0) + 0.1 * event
    )
    best = np.argmin(misfit + odd)
    caught, theirs = np.nansum(own[:, best]), np.nansum(others[:, best])
    # Over several events, a tenfold difference is one of units.
    same_unit = theirs < 2 * event[best] or not caught or 1 / 8 < caught / theirs < 8
    prior = _PRIOR_EVENTS * event[best] * same_unit
    factor, doubt = (caught + prior) / (theirs + prior), 0.5 / len(own)
    return Follower(
        sensor,
        leaders[[best]],
        np.array([factor]),
        0.0,
        (0.05 + doubt) * factor * event[best],
        0.5 + doubt,
    )
