"""The model's beliefs about its columns, as beliefs about the sensors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from propcache.api import cached_property
from scipy.special import ndtri

from stsrgl.methods.em.clusters import StitchedPosterior
from stsrgl.methods.em.quantities.columns import ModelColumns
from stsrgl.problem import Array, Snapshot

_DRAWS = 40  # from which the spread of meters is worked out


class SensorPosterior:
    """The `Posterior` of the default estimator."""

    def __init__(self, columns: ModelColumns, inner: StitchedPosterior) -> None:
        self._columns, self._inner = columns, inner
        self._inner_quantile = lru_cache(2)(inner.quantile) if columns.derived else inner.quantile
        self._followers = columns.facts.followers

    def applied(self, snapshot: Snapshot) -> Snapshot:
        columns = self._columns
        return replace(
            snapshot, signal=self._signal, quantities=columns.quantities, aside=columns.aside
        )

    def quantile(self, probability: float) -> Array:
        columns, normal = self._columns, ndtri(probability)
        table = columns.per_sensor(self._inner_quantile(probability))
        for sensor in columns.derived:
            if columns.quantities[sensor].kind == "meter":
                table[:, sensor] = self._meter_quantile(sensor, normal)
            else:
                table[:, sensor] = self._angle_quantile(sensor, probability)
        table = columns.with_followers(table, np.full((len(self._followers), 1), normal))
        for each in self._followers:
            if each.weights[0] < 0:  # its leader's lower bound gives its upper one
                table[:, each.sensor] = 2 * self._signal[:, each.sensor] - table[:, each.sensor]
        return np.clip(table, *columns.bounds, out=table)

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        rng, steps = np.random.default_rng([4, seed]), len(self._columns.given)
        relative = np.array([each.relative for each in self._followers]).reshape(-1, 1)
        for drawn in self._inner.draws(count, seed):
            # Half of a follower's error lasts, and the shift keeps the mean of its factor at 1.
            lasting, passing = (rng.standard_normal((len(relative), size)) for size in (1, steps))
            yield self._columns.to_sensors(drawn, (lasting + passing) / np.sqrt(2) - relative / 2)

    def surprise(self) -> Array:
        scores, aside = self._at_readings(self._inner.surprise()), self._columns.aside
        if not aside.any():
            return scores
        spread = np.diff(self._columns.facts.ranges, axis=0) / 6
        return np.where(
            aside, (self._columns.given - self._signal) / np.where(spread, spread, 1), scores
        )

    def residuals(self) -> Array:
        return self._at_readings(self._inner.residuals())

    def influence(self, row: int, column: int) -> Array:
        columns, weights = self._columns, np.zeros(self._columns.given.shape)
        unread = np.isnan(columns.given[row])
        for each in self._followers:
            if each.is_copy and each.leaders[0] == column and unread[column] > unread[each.sensor]:
                weights[row, each.sensor] = np.sign(each.weights[0])
                return weights
            if each.sensor == column:
                shares = each.weights / np.abs(each.weights).sum()
                for leader, share in zip(each.leaders, shares, strict=True):
                    if unread[leader]:
                        weights += share * self.influence(row, leader)
                    else:
                        weights[row, leader] += share
                return weights
        return columns.per_sensor(self._inner.influence(row, list(columns.sensors).index(column)))

    def transitions(self) -> list[Array]:
        return self._inner.transitions()

    def uncorrected(self) -> Array:
        return self._columns.to_sensors(self._inner.uncorrected())

    @cached_property
    def _inner_signal(self) -> Array:
        return self._inner.signal()

    @cached_property
    def _signal(self) -> Array:
        return self._columns.to_sensors(self._inner_signal)

    def _at_readings(self, scores: Array) -> Array:
        scores = self._columns.per_sensor(scores, np.nan)
        for each in self._followers:
            if each.is_copy:
                scores[:, each.sensor] = np.sign(each.weights[0]) * scores[:, each.leaders[0]]
        return np.where(np.isnan(self._columns.given), np.nan, scores)

    def _angle_quantile(self, sensor: int, probability: float) -> Array:
        """The reading is on the circle, so the errors of its cosine and sine both lie along it."""
        pair = slice(self._columns.derived[sensor], self._columns.derived[sensor] + 2)
        widths = self._inner_quantile(probability) - self._inner_quantile(1 - probability)
        # Near the circle's centre, the same error turns the direction further.
        radius = np.hypot(*self._inner_signal[:, pair].T).clip(0.01, 1)
        chord = np.hypot(*widths[:, pair].T) / 2 / np.sqrt(radius)
        turns = np.sign(probability - 0.5) * np.arcsin(np.minimum(chord / 2, 0.9999)) / np.pi
        lower, turn = self._columns.bounds[0, sensor], np.ptp(self._columns.bounds[:, sensor])
        return lower + (self._signal[:, sensor] - lower + turns * turn) % turn

    @cached_property
    def _meters(self) -> dict[int, int]:
        kinds = self._columns.quantities
        return {
            each: at for each, at in self._columns.derived.items() if kinds[each].kind == "meter"
        }

    @cached_property
    def _meter_spreads(self) -> dict[int, Array]:
        """(T,) the root mean square of each meter's draws about its fill."""
        meters = list(self._meters)
        squares = sum(
            (drawn[:, meters] - self._signal[:, meters]) ** 2 for drawn in self.draws(_DRAWS, 0)
        )
        return dict(zip(meters, np.sqrt(np.transpose(squares) / _DRAWS), strict=True))

    def _meter_quantile(self, sensor: int, normal: float) -> Array:
        """It never runs backwards, and stays between the readings on either side of a gap."""
        side = self._columns.facts.directions[sensor]
        readings = pd.Series(side * self._columns.readings[:, sensor])
        bound = pd.Series(side * (self._signal[:, sensor] + normal * self._meter_spreads[sensor]))
        last, coming = readings.ffill(), readings.bfill()
        reset = coming < last
        bound = bound.clip(last, coming.mask(reset)).groupby(readings.notna().cumsum()).cummax()
        return side * np.where(reset & (side * normal < 0), np.minimum(coming, 0), bound)
