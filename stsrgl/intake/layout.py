"""A caller's table beside the even time × sensor grid that it stands for."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.carried import carry
from stsrgl.data.reading.vocabulary import CALENDAR_WORDS, name_key
from stsrgl.errors import InputError
from stsrgl.intake.frames import checked_table
from stsrgl.intake.timeline import as_times, is_time_axis, timeline_of
from stsrgl.problem import Array
from stsrgl.tables import check_size


@dataclass(frozen=True, eq=False)
class Layout:
    """Cell [r, c] of `table` is cell [rows[r], columns[r, c]] of `grid`.

    `columns` is None where both have the same, which is unless the table has a row per site and
    time. The grid's steps before the table's first row are history that the model may use.
    """

    table: pd.DataFrame
    grid: pd.DataFrame
    rows: Array
    columns: Array | None = None
    notes: tuple[str, ...] = ()  # what was done to the rows
    doubts: tuple[str, ...] = ()  # what may be wrong with them

    @classmethod
    def of(cls, data: Any, step: str | None = None) -> "Layout":
        """Check a caller's table and lay it out. `step` overrides the step that its times keep."""
        table = checked_table(data)
        level = _time_level(table.index)
        layout = _of_steps(table, step) if level is None else _of_sites(table, level, step)
        return layout.carrying(data)

    @classmethod
    def plain(cls, table: pd.DataFrame) -> "Layout":
        """For a table that is its own grid."""
        return cls(table, table, np.arange(len(table)))

    @property
    def is_plain(self) -> bool:
        return self.table is self.grid

    @property
    def has_readings(self) -> Array:
        """(n,) for each of the grid's sensors, from the caller's first row on."""
        return self.with_every_step().table.notna().any().to_numpy()

    def carrying(self, *sources: Any) -> "Layout":
        """Note the sources' units, quantities, places and names on both tables."""
        carry(self.table, carry(self.grid, *sources))
        return self

    def at_rows(self, values: Array) -> pd.DataFrame:
        """Values for the grid's cells, in the shape and labels of the caller's table."""
        if self.columns is not None:
            values = values[self.rows[:, None], self.columns]
        elif not self.is_plain:
            values = values[self.rows]
        return pd.DataFrame(values, self.table.index, self.table.columns, copy=False)

    def column_of(self, row: int, name: Hashable) -> int | None:
        """The grid's column for one of the table's cells; None where `name` is only part of one."""
        column = self.table.columns.get_loc(name)
        if not isinstance(column, int):
            return None
        return column if self.columns is None else int(self.columns[row, column])

    def with_every_step(self) -> "Layout":
        """As if the caller had given the grid, from their first row on."""
        first = int(self.rows.min())
        table = self.grid.iloc[first:] if first else self.grid
        return replace(self, table=table, rows=np.arange(first, len(self.grid)), columns=None)

    def with_sensors(self, sensors: pd.Index) -> "Layout":
        """The same readings among more sensors, or in another order."""
        grid = self.grid.reindex(columns=sensors)
        if self.columns is not None:
            moved = sensors.get_indexer(self.grid.columns)[self.columns]
            return replace(self, grid=grid, columns=moved)
        table = grid if self.is_plain else self.table.reindex(columns=sensors)
        return replace(self, table=table, grid=grid)


def _of_steps(table: pd.DataFrame, step: str | None) -> Layout:
    line = timeline_of(table.index, table.shape[1], step)
    if line.steps is table.index:
        return replace(Layout.plain(table), notes=line.notes)
    means = table.groupby(line.rows).mean().reindex(range(len(line.steps)))
    return Layout(table, means.set_axis(line.steps), line.rows, notes=line.notes)


def _time_level(index: pd.Index) -> int | None:
    """The level with the time, where the others name sites and not parts of the calendar."""
    if not isinstance(index, pd.MultiIndex) or index.nlevels < 2:
        return None
    timed = [k for k in range(index.nlevels) if is_time_axis(index.get_level_values(k))]
    calendar = any(name_key(str(name)) in CALENDAR_WORDS for name in index.names)
    return timed[0] if len(timed) == 1 and not calendar else None


def _of_sites(table: pd.DataFrame, level: int, step: str | None) -> Layout:
    """Each column at each site is a sensor, named as `table.unstack(site)` would name it."""
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()][0]
        raise InputError(f"The site and time {repeated} are repeated. Keep one row for each.")
    moment, times = as_times(table.index.get_level_values(level)).factorize(sort=True)
    if (moment < 0).any():
        raise InputError(f"Row {moment.argmin() + 1} has no time. Drop it or give it one.")
    places = table.index.droplevel(level)
    site, sites = places.factorize(use_na_sentinel=False)
    count = table.shape[1] * len(sites)
    line = timeline_of(times.rename(table.index.names[level]), count, step)
    check_size(len(line.steps), count)
    rows, columns = line.rows[moment], np.arange(table.shape[1]) * len(sites) + site[:, None]
    values = np.full((len(line.steps), count), np.nan)
    values[rows[:, None], columns] = table.to_numpy()
    parts = table.columns.repeat(len(sites)), sites[np.arange(count) % len(sites)]
    sensors = pd.MultiIndex.from_arrays(
        [part.get_level_values(k) for part in parts for k in range(part.nlevels)],
        names=[*table.columns.names, *places.names],
    )
    grid = pd.DataFrame(values, line.steps, sensors, copy=False)
    return Layout(table, grid, rows, columns, line.notes)
