"""Meters: the model sees their increments, and the readings at a gap's ends fix their sum."""

import numpy as np

from stsrgl.gap_runs import nearest_known_rows
from stsrgl.problem import Array

_FEWEST_MOVES, _FEWEST_IF_NAMED = 20, 5
_RESET_SHARE = 0.05  # of the moves


def direction_of(values: Array, named: bool = False) -> int:
    """1 or −1 for readings that only rise or only fall, else 0. A rising one may be reset."""
    changes = np.diff(values)
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    resets = int(((changes < 0) & (values[1:] < values[:-1] / 2) & (values[1:] >= 0)).sum())
    if max(rises, falls) < (_FEWEST_IF_NAMED if named else _FEWEST_MOVES):
        return 0
    if falls == resets <= _RESET_SHARE * rises:
        return 1
    return -1 if rises == 0 else 0


def increments(readings: Array) -> Array:
    """(T,) from a rising meter's (T,) readings. A reset leaves its increment unknown."""
    steps = np.diff(readings, prepend=np.nan)
    rows = np.flatnonzero(~np.isnan(readings))
    if len(rows) > 1 and (~np.isnan(steps)).sum() < len(rows) / 10:
        # Hardly ever read twice in a row, so the mean step since the last reading stands in.
        steps[rows[1:]] = np.diff(readings[rows]) / np.diff(rows)
    return np.where(steps >= 0, steps, np.nan)


def accumulated(steps: Array, readings: Array, fallback: float) -> Array:
    """(T,) a rising meter's readings, joined across its gaps by the (T,) `steps`.

    `fallback` is where it starts if it has no reading at all.
    """
    known = ~np.isnan(readings)
    total = np.cumsum(np.maximum(steps, 0))
    if not known.any():
        return fallback + total
    before, after = (rows[:, 0] for rows in nearest_known_rows(known[:, None]))
    first, last = before.clip(0), after.clip(max=len(known) - 1)
    since, until = total - total[first], total[last] - total
    joined = np.where(before >= 0, readings[first] + since, readings[last] - until)
    # Where the steps are all zero, time alone shares out what the meter gained.
    by_time = (np.arange(len(known)) - first) / np.maximum(last - first, 1)
    share = np.divide(since, since + until, out=by_time, where=since + until > 0)
    gained = readings[last] - readings[first]
    return np.where(
        gained >= 0, np.minimum(readings[first] + share * gained, readings[last]), joined
    )
