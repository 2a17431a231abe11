"""The model's beliefs about its columns, as beliefs about the sensors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from propcache.api import cached_property
from scipy.special import ndtri

from stsrgl.methods.em.clusters import StitchedPosterior
from stsrgl.methods.em.quantities.columns import Columns
from stsrgl.problem import Array, Snapshot

_DRAWS = 40  # from which the spread of meters and angles is worked out


class SensorPosterior:
    """The `Posterior` of the default estimator."""

    def __init__(self, columns: Columns, inner: StitchedPosterior) -> None:
        self._columns, self._inner = columns, inner
        self._followers = columns.facts.followers

    def applied(self, snapshot: Snapshot) -> Snapshot:
        columns = self._columns
        return replace(
            snapshot, signal=self._signal, quantities=columns.quantities, aside=columns.aside
        )

    def quantile(self, probability: float) -> Array:
        columns, normal = self._columns, ndtri(probability)
        table = columns.per_sensor(self._inner.quantile(probability))
        for sensor in columns.derived:
            table[:, sensor] = self._derived_quantile(sensor, normal)
        table = columns.with_followers(table, np.full((len(self._followers), 1), normal))
        for each in self._followers:
            if each.weights[0] < 0:  # its leader's lower bound gives its upper one
                table[:, each.sensor] = 2 * self._signal[:, each.sensor] - table[:, each.sensor]
        return np.clip(table, *columns.bounds, out=table)

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        rng, shape = (
            np.random.default_rng([4, seed]),
            (len(self._followers), len(self._columns.given)),
        )
        relative = np.array([each.relative for each in self._followers]).reshape(-1, 1)
        for drawn in self._inner.draws(count, seed):
            # Half of a follower's error lasts, and the shift keeps the mean of its factor at 1.
            deviates = (rng.standard_normal(shape) + rng.standard_normal((shape[0], 1))) / np.sqrt(
                2
            )
            yield self._columns.to_sensors(drawn, deviates - relative / 2)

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
        for each in self._followers:
            if (
                each.is_copy
                and each.leaders[0] == column
                and np.isnan(columns.given[row, column])
                and not np.isnan(columns.given[row, each.sensor])
            ):
                weights[row, each.sensor] = np.sign(each.weights[0])
                return weights
            if each.sensor == column:
                for leader, share in zip(
                    each.leaders, each.weights / np.abs(each.weights).sum(), strict=True
                ):
                    if np.isnan(columns.given[row, leader]):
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
    def _signal(self) -> Array:
        return self._columns.to_sensors(self._inner.signal())

    def _at_readings(self, scores: Array) -> Array:
        scores = self._columns.per_sensor(scores, np.nan)
        for each in self._followers:
            if each.is_copy:
                scores[:, each.sensor] = np.sign(each.weights[0]) * scores[:, each.leaders[0]]
        return np.where(np.isnan(self._columns.given), np.nan, scores)

    @cached_property
    def _derived_spreads(self) -> dict[int, Array]:
        """(T,) the root mean square of the draws about the fill, for each meter and angle."""
        squares = {sensor: np.zeros(len(self._signal)) for sensor in self._columns.derived}
        for drawn in self.draws(_DRAWS, 0):
            for sensor, total in squares.items():
                apart, own = (
                    drawn[:, sensor] - self._signal[:, sensor],
                    self._columns.quantities[sensor],
                )
                if own.kind == "angle":
                    half = (own.upper - own.lower) / 2
                    apart = (apart + half) % (2 * half) - half
                total += apart**2
        return {sensor: np.sqrt(total / _DRAWS) for sensor, total in squares.items()}

    def _derived_quantile(self, sensor: int, normal: float) -> Array:
        own, fill = self._columns.quantities[sensor], self._signal[:, sensor]
        apart = normal * self._derived_spreads[sensor]
        if own.kind == "angle":
            turn = own.upper - own.lower
            return own.lower + (fill + apart.clip(-0.499 * turn, 0.499 * turn) - own.lower) % turn
        # A meter stays between the readings on either side, unless it was reset there.
        side = self._columns.facts.directions[sensor]
        readings = pd.Series(side * self._columns.readings[:, sensor])
        last, coming = readings.ffill().to_numpy(), readings.bfill().to_numpy()
        reset = coming < last
        bound = np.fmin(np.fmax(side * (fill + apart), last), np.where(reset, np.nan, coming))
        return side * np.where(reset & (side * normal < 0), np.minimum(coming, 0), bound)
