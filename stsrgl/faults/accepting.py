"""Accepted faults: their readings leave the table, and are kept beside it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.fault_rows import Span, cells_of, fault_table, spans_of
from stsrgl.intake.layout import Layout
from stsrgl.problem import Array


@dataclass(frozen=True, eq=False)
class Accepted:
    """`spans` lie on a layout's grid. `readings` are what their cells held, row by row."""

    spans: tuple[Span, ...]
    readings: Array

    def on(self, layout: Layout) -> Array:
        """The grid's shape, with the readings that were taken out and NaN elsewhere."""
        values = np.full(layout.grid.shape, np.nan)
        values[cells_of(values.shape, self.spans)] = self.readings
        return values


NONE_ACCEPTED = Accepted((), np.empty(0))


def accept(layout: Layout, faults: Any) -> tuple[Layout, Accepted]:
    """The layout with gaps in place of the readings in some rows of faults."""
    spans = spans_on_grid(layout, faults)
    if not spans:
        return layout, NONE_ACCEPTED
    cells = cells_of(layout.grid.shape, spans)
    grid = layout.grid.mask(cells)
    table = grid if layout.is_plain else layout.table.mask(layout.at_rows(cells).to_numpy())
    accepted = Accepted(tuple(spans), layout.grid.to_numpy()[cells])
    return replace(layout, table=table, grid=grid), accepted


def by_sensor(layout: Layout) -> tuple[pd.DataFrame, Array]:
    """The table whose labels faults use, and each of its rows' step on the grid.

    It is the caller's own, unless that has a row per site and time.
    """
    if layout.columns is None:
        return layout.table, layout.rows
    first = int(layout.rows.min())
    return layout.grid.iloc[first:], np.arange(first, len(layout.grid))


def spans_on_grid(layout: Layout, faults: Any) -> list[Span]:
    table, steps = by_sensor(layout)
    return [
        span._replace(first=int(steps[span.first]), last=int(steps[span.last]))
        for span in spans_of(table, faults)
    ]


def labelled(layout: Layout, spans: tuple[Span, ...] | list[Span]) -> pd.DataFrame:
    """The inverse of `spans_on_grid`."""
    table, steps = by_sensor(layout)
    placed = [
        span._replace(
            first=int(steps.searchsorted(span.first)),
            last=int(steps.searchsorted(span.last, "right")) - 1,
        )
        for span in spans
    ]
    return fault_table(table, placed)
