"""Lay out other rows for a fitted model: its sensors, its step, its units and its history."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.carried import labels_of
from stsrgl.data.reading.grid import calendar_step
from stsrgl.data.reading.spacing import step_name
from stsrgl.errors import InputError
from stsrgl.intake.frames import checked_table
from stsrgl.intake.layout import Layout
from stsrgl.intake.timeline import following_labels, ticks_of
from stsrgl.phrases import counted, listed
from stsrgl.tables import MAX_CELLS, check_size

# Steps of history, and of silence after it, beyond which a model remembers nothing of use.
# It bounds the cost of a night's rows, however long the fitted table is.
_MEMORY = 2000
# A forecast depends only on the last few steps, so a longer run-up would only cost time.
_RUN_UP = 200
_FEWEST_FITTED, _FEWEST_NEW = 20, 3  # readings, to judge a sensor's unit by
# In widths of a sensor's fitted range: a record-breaking spell, and more than any weather does.
_UNUSUAL, _IMPLAUSIBLE = 0.25, 3.0


def lay_out_for(learned: Layout, data: Any) -> Layout:
    """`data` on a grid whose first columns are the model's sensors, and whose others are new."""
    fitted = learned.grid
    table, sensors = checked_table(data), learned.table.columns
    by_name = isinstance(data, pd.DataFrame) and set(table.columns) <= set(sensors)
    own = _at_step_of(fitted.index, table if by_name else _named(table, sensors))
    known = own.grid.columns.to_flat_index().isin(fitted.columns.to_flat_index())
    if not known.any():
        raise InputError(
            f"The model has none of these sensors: {listed(own.grid.columns)}. "
            f"It knows {listed(fitted.columns)}."
        )
    new = own.grid.columns[~known]
    own = own.with_sensors(fitted.columns.append(new) if len(new) else fitted.columns)
    own = replace(own, doubts=check_units(fitted, own.grid[fitted.columns]))
    return _after_history(own, fitted).carrying(data, fitted)


def lay_out_ahead(fitted: pd.DataFrame, steps: int) -> Layout:
    """Empty rows after the fitted ones, behind a run-up to each sensor's last reading."""
    check_size(len(fitted) + steps, fitted.shape[1])
    future = pd.DataFrame(np.nan, following_labels(fitted.index, steps), fitted.columns)
    # Under other labels, only its row number places a step on a trend.
    if _on_one_clock(fitted.index, future.index) and fitted.index.dtype.kind != "m":
        longest_silence = fitted.notna().to_numpy()[::-1].argmax(axis=0).max()
        fitted = fitted.iloc[-_RUN_UP - longest_silence :]
    return Layout(future, pd.concat([fitted, future]), len(fitted) + np.arange(steps))


def _named(table: pd.DataFrame, sensors: pd.Index) -> pd.DataFrame:
    """Columns without names are the model's, in its order."""
    if not isinstance(table.columns, pd.RangeIndex) or table.columns.start:
        return table
    if table.shape[1] != len(sensors):
        raise InputError(
            f"The model has {counted(len(sensors), 'sensor')} and these rows have "
            f"{counted(table.shape[1], 'column')} without names. Give a column for each sensor, "
            "or a DataFrame that names them."
        )
    return table.set_axis(sensors, axis=1)


def _at_step_of(fitted: pd.Index, table: pd.DataFrame) -> Layout:
    """A model of hours says nothing about days, but a few rows cannot show their own step."""
    own = Layout.of(table)
    both = (fitted, own.grid.index)
    if not all(isinstance(each, pd.DatetimeIndex) and each.nunique() > 1 for each in both):
        return own
    ours, theirs = (each.diff().median() for each in both)
    if _alike(fitted.diff()[1:], ours).mean() < 0.5:  # the model's rows kept no step
        return own
    if not _alike(theirs, ours) and (theirs < ours or len(own.grid) > 2):
        raise InputError(
            f"The model's steps are {ours} apart and these rows are {theirs} apart. "
            "Set the time step, or fit these rows afresh."
        )
    step = calendar_step(fitted)
    if step == calendar_step(own.grid.index):
        return own
    if isinstance(step, pd.offsets.BusinessDay):
        on_weekdays = (own.grid.index[own.rows].day_of_week < 5).all()
        return Layout.of(table, "B") if on_weekdays else own
    if isinstance(step, pd.offsets.Tick | pd.offsets.Day):
        return Layout.of(table, step_name(max(step.nanos // 1000, 1)))
    return own


def _alike(lengths: Any, step: pd.Timedelta) -> Any:
    """Within the slack that months need."""
    return (lengths > 0.8 * step) & (lengths < 1.25 * step)


def check_units(fitted: pd.DataFrame, new: pd.DataFrame) -> tuple[str, ...]:
    """Refuse rows that are out of all proportion to the fitted ones, and note those in doubt."""
    low, high, middle = fitted.min(), fitted.max(), new.median()
    judged = (fitted.count() >= _FEWEST_FITTED) & (new.count() >= _FEWEST_NEW) & (high > low)
    beyond = np.maximum(low - middle, middle - high) / (high - low)
    # In a larger unit the readings huddle near zero, which the range may well include.
    tenfold = 10 * new.abs().max()
    shrunk = (new.std() > 0) & (tenfold < np.maximum(-low, high))
    sizes = fitted.loc[:, shrunk].abs()  # only these, since a long table's quantiles are slow
    shrunk &= tenfold < sizes.where(sizes > 0).quantile(0.1).reindex(shrunk.index)
    odd = judged & (shrunk | (beyond > _UNUSUAL))
    if not odd.any():
        return ()
    at = int(odd.argmax())
    finding = (
        f"The readings of {listed(labels_of(fitted)[odd])} are unlike those that the model was "
        f"fitted on: about {middle.iloc[at]:.4g}, against {low.iloc[at]:.4g} to "
        f"{high.iloc[at]:.4g}."
    )
    if 2 * (judged & (shrunk | (beyond > _IMPLAUSIBLE))).sum() > judged.sum():
        raise InputError(f"{finding} Convert them to the model's units, or fit these rows afresh.")
    return (f"{finding} If they are in other units, the fills are wrong.",)


def _after_history(own: Layout, fitted: pd.DataFrame) -> Layout:
    """Put the fitted steps that lead up to the new rows before them, with any between as gaps."""
    steps = own.grid.index
    if not _on_one_clock(fitted.index, steps):
        return own
    first, ticks = ticks_of(steps)[0], ticks_of(fitted.index)
    usual = np.median(np.diff(ticks))
    end = int(np.searchsorted(ticks, first - usual / 2))
    # Row numbers within the fitted ones are more likely another table's than the same rows again.
    if end < (len(ticks) if steps.dtype.kind in "iuf" else 2) or usual <= 0:
        return own
    distance = (first - ticks[end - 1]) / usual
    room = min(_MEMORY, MAX_CELLS // own.grid.shape[1] - len(steps))
    if distance >= room:
        return own
    ahead = following_labels(fitted.index[:end], int(distance) + 2)
    between = ahead[: np.abs(ticks_of(ahead) - first).argmin()]
    past = fitted.iloc[max(end - room + len(between), 0) : end].reindex(columns=own.grid.columns)
    silence = np.full((len(between), own.grid.shape[1]), np.nan)
    lead = past.index.append(between)
    if isinstance(steps, pd.DatetimeIndex) and steps.tz:
        lead = lead.tz_convert(steps.tz)
    values = np.vstack([past.to_numpy(), silence, own.grid.to_numpy()])
    grid = pd.DataFrame(values, lead.append(steps).rename(steps.name), own.grid.columns, copy=False)
    return replace(own, grid=grid, rows=own.rows + len(lead))


def _on_one_clock(fitted: pd.Index, new: pd.Index) -> bool:
    if len(fitted) < 2 or not (fitted.is_monotonic_increasing and new.is_monotonic_increasing):
        return False
    if isinstance(fitted, pd.DatetimeIndex) and isinstance(new, pd.DatetimeIndex):
        return (fitted.tz is None) == (new.tz is None)
    if isinstance(fitted, pd.PeriodIndex):
        return fitted.dtype == new.dtype
    kinds = {fitted.dtype.kind, new.dtype.kind}
    return kinds <= set("iuf") or kinds == {"m"}
