"""Faults, and what the other sensors say, in a table's own labels and units."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.fault_rows import Span, cells_of
from stsrgl.faults.accepting import by_sensor, labelled, spans_on_grid
from stsrgl.faults.columns import Columns, Sensor
from stsrgl.faults.reference import Network
from stsrgl.faults.search import search
from stsrgl.faults.stretch import Stretch
from stsrgl.intake.layout import Layout
from stsrgl.problem import Array


def find_faults(table: Any) -> pd.DataFrame:
    """List the stretches in which a sensor seems faulty. No reading is changed.

    Args:
        table: A time × sensor table, as for `fit`.

    Returns:
        A row per fault, in order of time: `sensor`, `start` and `end` (index labels, both
        inclusive), `kind` and `size`, in the sensor's units. The size of a spike or a step is how
        far too high it reads, and that of a drift is the same at its end. That of a stuck value
        is its mean distance from what the other sensors say.
    """
    return deque(stream_faults(table), maxlen=1)[0]


def stream_faults(table: Any) -> Iterator[float | pd.DataFrame]:
    """Like `find_faults`, but yield the share that is done, and the faults last."""
    layout = Layout.of(table)
    grid, columns = layout.grid, Columns.of(layout.grid)
    if not columns.sensors:
        yield labelled(layout, [])
        return
    network, linear = Network(columns.values, grid.index), np.ones(len(columns.values), bool)
    for sensor in columns.sensors:
        linear[sensor.parts] = sensor.quantity.kind not in ("angle", "on-off")
    found = yield from search(network, linear)
    suspect = np.zeros(columns.values.shape, bool)
    for cells, stretches in zip(suspect, found, strict=True):
        for each in stretches:
            cells[each.first : each.last + 1] = True
    rows = [
        row
        for sensor in columns.sensors
        for row in _rows(sensor, found[sensor.parts[0]], network, suspect)
    ]
    rows.sort(key=lambda row: (row.first, str(grid.columns[row.column])))
    yield labelled(layout, rows)


def expected_readings(table: Any, faults: pd.DataFrame | None = None) -> pd.DataFrame:
    """What the other sensors say that each sensor should read.

    Args:
        table: A time × sensor table, as for `fit`.
        faults: Rows as from `find_faults`. Their readings are kept out of every estimate.

    Returns:
        The table's times, with a column per sensor. With no other sensor to go by, it is
        the sensor's usual value at that time of day.
    """
    layout = Layout.of(table)
    grid, columns = layout.grid, Columns.of(layout.grid)
    faulty = cells_of(grid.shape, spans_on_grid(layout, faults))
    expected = grid.ffill().bfill().to_numpy(copy=True)
    if columns.sensors:
        network, suspect = Network(columns.values, grid.index), np.zeros(columns.values.shape, bool)
        for sensor in columns.sensors:
            suspect[sensor.parts] |= faulty[:, sensor.column]
        for sensor in columns.sensors:
            expected[:, sensor.column] = _expected(sensor, network, suspect)
    like, steps = by_sensor(layout)
    return pd.DataFrame(expected[steps], like.index, like.columns)


def _expected(sensor: Sensor, network: Network, suspect: Array) -> Array:
    parts = np.array([network.reference(part, suspect).values for part in sensor.parts])
    return sensor.in_units(parts, ~suspect[sensor.parts[0]])


def _rows(sensor: Sensor, stretches: list[Stretch], network: Network, suspect: Array) -> list[Span]:
    errors = np.empty(0)
    if any(each.kind == "stuck" for each in stretches):
        errors = np.abs(sensor.difference(sensor.readings, _expected(sensor, network, suspect)))
    rows = []
    for each in stretches:
        span, size = slice(each.first, each.last + 1), each.size * sensor.scale[0]
        if each.kind == "stuck":
            if np.nanmax(sensor.readings[span]) > np.nanmin(sensor.readings[span]):
                continue  # a meter that rises steadily
            size = np.nanmean(errors[span])
        rows.append(Span(sensor.column, each.first, each.last, each.kind, float(size)))
    return rows
