"""The sensors as comparable columns: a meter's increments, an angle's sine and cosine."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from stsrgl import angles
from stsrgl.faults.stretch import FEWEST_READINGS
from stsrgl.methods.em.quantities.inference import inferred_quantities
from stsrgl.methods.em.quantities.meters import accumulated, direction_of, increments
from stsrgl.problem import Array, Scaling, mean_and_spread
from stsrgl.quantity import Quantity

_WILD_RANGES = 10
_DIGITS = 7  # of a standard deviation. Beyond them, a change of unit would change the answer.


@dataclass(frozen=True, eq=False)
class Sensor:
    """One of the grid's columns. `parts` are its places among the distinct columns."""

    column: int
    readings: Array
    quantity: Quantity
    parts: Array
    center: Array
    scale: Array

    def in_units(self, parts: Array, trusted: Array) -> Array:
        """(T,) readings from (parts, T) standardised values. A meter joins its `trusted` ones."""
        values, quantity = parts * self.scale[:, None] + self.center[:, None], self.quantity
        if quantity.kind == "angle":
            turn = quantity.upper - quantity.lower
            angle = np.arctan2(*values) / (2 * np.pi) * turn
            return (angle - quantity.lower) % turn + quantity.lower
        if quantity.kind == "meter":
            sign = _direction(self.readings)
            return sign * accumulated(values[0], np.where(trusted, sign * self.readings, np.nan), 0)
        return values[0].clip(quantity.lower if quantity.firm else None, quantity.upper)

    def difference(self, readings: Array, expected: Array) -> Array:
        """For an angle, the shorter way round."""
        quantity = self.quantity
        turn = quantity.upper - quantity.lower if quantity.kind == "angle" else np.nan
        return readings - angles.nearest(expected, readings, np.array(turn))


@dataclass(frozen=True, eq=False)
class Columns:
    """`values` is (columns, T). Copies count once, so that they cannot vouch for each other."""

    values: Array
    sensors: list[Sensor]  # those whose readings vary

    @classmethod
    def of(cls, grid: pd.DataFrame) -> Self:
        scaling = Scaling.of(grid, standardize=True, in_units=True)
        if not scaling.modelled.any():
            return cls(np.empty((0, len(grid))), [])
        problem = scaling.problem(grid)
        readings = problem.readings.T
        quantities = inferred_quantities(
            problem.readings, problem.descriptions, problem.quantities, "auto"
        )
        parts = [_parts(*each) for each in zip(readings, quantities, strict=True)]
        stacked = np.vstack(parts)
        center, scale = mean_and_spread(np.array([_tame(row) for row in stacked]).T)
        standard = ((stacked - center[:, None]) / scale[:, None]).clip(-1e15, 1e15).round(
            _DIGITS
        ) + 0.0
        # Sorted by their contents, so that no tie is settled by the order of the table's columns.
        contents = [np.nan_to_num(row, nan=np.inf).tobytes() for row in standard]
        _, firsts, places = np.unique(np.array(contents, object), True, True)
        spans = np.split(np.arange(len(stacked)), np.cumsum([len(each) for each in parts])[:-1])
        sensors = [
            Sensor(int(column), readings[k], quantities[k], places[span], center[span], scale[span])
            for k, (column, span) in enumerate(
                zip(np.flatnonzero(scaling.modelled), spans, strict=True)
            )
        ]
        return cls(standard[firsts], sensors)


def _tame(values: Array) -> Array:
    """Without any that lie so far out that they would dwarf the sensor's other faults."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < FEWEST_READINGS:
        return values
    low, high = distinct[len(distinct) // 10], distinct[-1 - len(distinct) // 10]
    far = np.maximum(low - values, values - high) > _WILD_RANGES * (high - low)
    return np.where(far, np.nan, values)


def _direction(readings: Array) -> int:
    return direction_of(readings[~np.isnan(readings)], named=True) or 1


def _parts(readings: Array, quantity: Quantity) -> Array:
    if quantity.kind == "angle":
        angle = 2 * np.pi * readings / (quantity.upper - quantity.lower)
        return np.array([np.sin(angle), np.cos(angle)])
    if quantity.kind == "meter":
        # Subtraction leaves rounding errors, which are all that varies in a steady meter.
        grain = 2.0 ** np.floor(np.log2(1e-11 * np.nanmax(np.abs(readings))))
        return np.round(increments(_direction(readings) * readings) / grain)[None] * grain
    return readings[None]
