"""What the trees may know of a gap cell: mostly other guesses at it, less the linear fill.

Everything is in standard deviations and in the model's column order, so that neither units nor the
order of the columns can matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property
from scipy.ndimage import uniform_filter1d

from stsrgl.gap_runs import nearest_known_rows
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, outer_roots

SENSOR, DISTANCE, COMPANY = 0, 3, 4  # places among the features
_NEIGHBOURS, _CLOSEST, _FEW_SENSORS = 6, 4, 12
_WINDOWS, _RESIDUAL_WINDOWS = (7, 25, 101), (5, 25, 241)
_WEEK = 7
_ANALOGUE_CYCLES, _ANALOGUE_STEPS = 10, 30  # how far either way to look for like conditions
_NAN = np.float32(np.nan)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What the features need to know of the fitted table."""

    regression: Array  # (n, n) column i predicts sensor i from the others at the same step
    neighbours: Array  # (n, k) the most strongly linked sensors
    lowest: Array  # (n,) readings
    period: int  # steps in the shortest cycle, or 0

    @classmethod
    def of(cls, readings: Array, fill: Array, precision: Array, period: int) -> "Surroundings":
        plain = _inverse_scatter(np.where(np.isnan(readings), fill, readings))
        strength = np.abs(precision) / outer_roots(precision) + np.abs(plain) / outer_roots(plain)
        np.fill_diagonal(strength, -1)
        neighbours = np.argsort(-strength, kind="stable")[:, : min(_NEIGHBOURS, len(plain) - 1)]
        return cls(_regression(plain), neighbours, np.fmin.reduce(readings), period)

    def without_hindsight(self, visible: Array, fill: Array) -> "Surroundings":
        """For a fold, whose regression must not have seen the readings that it is to guess."""
        plain = _inverse_scatter(np.where(np.isnan(visible), fill, visible))
        return Surroundings(_regression(plain), self.neighbours, self.lowest, self.period)


def _inverse_scatter(complete: Array) -> Array:
    steps, n = complete.shape
    scatter = (complete.T @ complete).astype(float) / steps
    return inverse_and_logdet(scatter + (1e-3 + 0.2 * n / steps) * np.eye(n))[0]


def _regression(inverse: Array) -> Array:
    return (np.eye(len(inverse)) - inverse / inverse.diagonal()).astype(np.float32)


@dataclass(frozen=True, eq=False)
class GapCells:
    """Some gap cells of one table, which has (T, n) `readings` and their linear `fill`."""

    surroundings: Surroundings
    readings: Array
    fill: Array
    days: Array | None
    rows: Array
    columns: Array

    def features(self) -> Array:
        """(cells, features)."""
        own = (self._trust(), self._own_past_and_future(), self._cycles())
        groups = (*own, self._network(), self._analogues())
        features = np.array([each for group in groups for each in group], np.float32)
        return np.ascontiguousarray(features.T)  # LightGBM reads cell by cell

    @cached_property
    def linear(self) -> Array:
        return self._at(self.fill)

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """Steps back to the sensor's last reading, negative, and on to its next."""
        steps = len(self.readings)
        before, after = (self._at(each) - self.rows for each in nearest_known_rows(self._seen))
        return np.maximum(before, -steps).astype(int), np.minimum(after, steps).astype(int)

    def _trust(self) -> Iterator[Array]:
        (before, after), lowest = self.ends, self.surroundings.lowest
        yield from (self.columns, self.linear, self.linear - lowest[self.columns])
        yield np.minimum(-before, after)
        yield self._seen.mean(axis=1)[self.rows]

    def _own_past_and_future(self) -> Iterator[Array]:
        (before, after), X, fill = self.ends, self._complete, self.linear
        last, coming = self._at(X, before), self._at(X, after)
        yield from (before, after, last - fill, coming - fill, coming - last, self._line(X) - fill)
        yield from (last - self._at(X, before - 1), self._at(X, after + 1) - coming)
        yield from (self._at(X, shift) - fill for shift in (-3, -2, -1, 1, 2, 3))
        yield from (self._at(uniform_filter1d(X, size, axis=0)) - fill for size in _WINDOWS)
        yield from self._local_means(np.abs(np.diff(self.readings, axis=0, prepend=_NAN)), _WINDOWS)

    def _network(self) -> Iterator[Array]:
        X, fill, rows = self._complete, self.linear, self.rows
        # A plain regression on the other sensors, with its recent errors added back.
        yield from (self._regressed, self._regressed + self._line(self._residuals))
        for mean in self._local_means(self._residuals, _RESIDUAL_WINDOWS):
            yield self._regressed + mean
        own_line = self._line(X) - fill
        for rank, other in enumerate(self._neighbours):
            theirs = X[rows, other]
            yield theirs - fill
            yield np.where(self._seen[rows, other], theirs - self._line(X, other) + own_line, _NAN)
            if rank < _CLOSEST:
                yield theirs - (self._at(X, -1, other) + self._at(X, 1, other)) / 2
        at_lowest = (self.readings <= self.surroundings.lowest).sum(axis=1)
        yield from (X.mean(axis=1)[rows] - fill, X.std(axis=1)[rows])
        yield (at_lowest / np.maximum(self._seen.sum(axis=1), 1))[rows]
        if X.shape[1] <= _FEW_SENSORS:
            yield from X[rows].T

    def _cycles(self) -> Iterator[Array]:
        period, readings, X, fill = (
            self.surroundings.period,
            self.readings,
            self._complete,
            self.linear,
        )
        if not period:
            return
        days = np.full(len(readings), np.nan) if self.days is None else self.days
        yield from (days[self.rows] % length for length in (1, _WEEK, 365.2425))
        for length, count in ((period, 2), (period, _WEEK), (_WEEK * period, 4)):
            yield from self._usual_and_bridged(readings, length, count, -fill)
        yield from self._usual_and_bridged(self._residuals, period, _WEEK, self._regressed)
        bends = -np.diff(readings, 2, axis=0, prepend=_NAN, append=_NAN) / 2
        yield self._at(_usual(bends, period, _WEEK))
        shifts = [k * period for k in range(-_WEEK, _WEEK + 1) if k]
        alike = np.sort([self._at(readings, shift) for shift in shifts], axis=0)
        last = np.maximum((~np.isnan(alike)).sum(axis=0) - 1, 0)
        least, middle, most = np.take_along_axis(alike, np.stack([0 * last, last // 2, last]), 0)
        yield from (least - fill, middle - fill, most - fill)
        yield most - self.surroundings.lowest[self.columns]
        for shift in (-period, period):
            then = self._at(X, shift) - fill
            yield from (then, then + self._line(X) - self._line(X, shift=shift))

    def _analogues(self) -> Iterator[Array]:
        """The sensor's readings at nearby times when its closest neighbours read as they do now."""
        period, (steps, n) = self.surroundings.period, self.readings.shape
        shifts = list(range(-_ANALOGUE_STEPS, _ANALOGUE_STEPS + 1))
        if period > _WEEK:
            cycles = range(-_ANALOGUE_CYCLES, _ANALOGUE_CYCLES + 1)
            shifts = [k * period + step for k in cycles for step in (-1, 0, 1)]
        shifts = [shift for shift in shifts if abs(shift) < steps]
        margin = max(shifts)
        # Behind a margin, a shift is a slice, and every shift reads the same places in its own.
        X, seen, read, left = (
            np.pad(np.nan_to_num(each), ((margin, margin), (0, 0))).ravel()
            for each in (self._complete, self._seen, self.readings, self._residuals)
        )
        own, others = self.rows * n + self.columns, self.rows * n + self._neighbours[:_CLOSEST]
        now = self._complete.take(others)
        total, readings, residuals = np.zeros((3, len(self.rows)), np.float32)
        for first in (margin + np.array(shifts)) * n:
            apart = X[first:].take(others) - now
            weights = seen[first:].take(own) / (np.einsum("ij,ij->j", apart, apart) + 0.02) ** 2
            total += weights
            readings += weights * read[first:].take(own)
            residuals += weights * left[first:].take(own)
        total[total == 0] = _NAN
        yield from (total, readings / total - self.linear, residuals / total + self._regressed)

    @cached_property
    def _seen(self) -> Array:
        return ~np.isnan(self.readings)

    @cached_property
    def _complete(self) -> Array:
        return np.where(self._seen, self.readings, self.fill)

    @cached_property
    def _neighbours(self) -> Array:
        return self.surroundings.neighbours[self.columns].T

    @cached_property
    def _regression(self) -> Array:
        return self._complete @ self.surroundings.regression

    @cached_property
    def _residuals(self) -> Array:
        return self.readings - self._regression

    @cached_property
    def _regressed(self) -> Array:
        return self._at(self._regression) - self.linear

    def _at(self, table: Array, shift: Array | int = 0, columns: Array | None = None) -> Array:
        """Each cell's entry of a (T, n) table, `shift` steps on; NaN past either end."""
        rows = self.rows + shift
        places = rows * table.shape[1] + (self.columns if columns is None else columns)
        values = table.take(places, mode="clip")
        if isinstance(shift, int) and not shift:
            return values
        return np.where((rows >= 0) & (rows < len(table)), values, _NAN)

    def _line(self, table: Array, columns: Array | None = None, shift: int = 0) -> Array:
        """A table's straight line between the two ends of each cell's gap."""
        before, after = self.ends
        first, last = (self._at(table, end + shift, columns) for end in self.ends)
        line = first + (last - first) * (before / (before - after)).astype(np.float32)
        return np.where(np.isnan(line), np.fmax(first, last), line)

    def _local_means(self, table: Array, sizes: tuple[int, ...]) -> Iterator[Array]:
        parts = np.nan_to_num(table), (~np.isnan(table)).astype(np.float32)
        for size in sizes:
            total, share = (self._at(uniform_filter1d(p, size, 0, mode="constant")) for p in parts)
            yield total / np.where(share * size > 0.5, share, _NAN)

    def _usual_and_bridged(
        self, table: Array, period: int, count: int, base: Array
    ) -> Iterator[Array]:
        usual = _usual(table, period, count)
        yield (guess := self._at(usual) + base)
        yield guess + self._line(table - usual)


def _usual(table: Array, period: int, count: int) -> Array:
    """(T, n) the mean at the same point of `count` cycles either way, without the cell itself."""
    steps, n = table.shape
    period, size = min(period, steps), 2 * count + 1
    cycles = np.pad(table, ((0, -steps % period), (0, 0)), constant_values=_NAN).reshape(
        -1, period, n
    )
    parts = np.nan_to_num(cycles), (~np.isnan(cycles)).astype(np.float32)
    total, known = (uniform_filter1d(p, size, 0, mode="constant") * size - p for p in parts)
    return (total / np.where(known > 0.5, known, _NAN)).reshape(-1, n)[:steps]
