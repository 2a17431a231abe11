"""Arithmetic on columns of which some wrap round. `turns` is each one's full turn, or NaN."""

import numpy as np
import pandas as pd

from stsrgl.problem import Array


def turns_of(quantities: pd.DataFrame) -> Array:
    """(n,) from a table such as `fit.quantities`."""
    spans = quantities["upper"] - quantities["lower"]
    return spans.where(quantities["kind"] == "angle").to_numpy(float)


def nearest(values: Array, target: Array, turns: Array) -> Array:
    """`values`, with each angle moved by whole turns to lie as near to `target` as it can."""
    if np.isnan(turns).all():
        return values
    return values - np.nan_to_num(turns * np.round((values - target) / turns))


def wrapped(values: Array, starts: Array, turns: Array) -> Array:
    """`values`, with each angle within one turn from its column's start."""
    return nearest(values, starts + turns / 2, turns)


def as_points(values: Array, turns: Array) -> Array:
    """Angles as complex numbers on the unit circle, whose sum points the way of their mean."""
    return np.exp(2j * np.pi * values / turns)


def direction(points: Array, turns: Array) -> Array:
    return np.angle(points) * turns / (2 * np.pi)


def unwrapped(table: pd.DataFrame, turns: Array) -> pd.DataFrame:
    """Each angle goes the short way round from one reading to the next, with no jump at north."""
    if np.isnan(turns).all():
        return table
    values = table.to_numpy(copy=True)
    for column in np.flatnonzero(~np.isnan(turns)):
        read = ~np.isnan(values[:, column])
        values[read, column] = np.unwrap(values[read, column], period=turns[column])
    return pd.DataFrame(values, table.index, table.columns)


def centred(values: Array, turns: Array) -> Array:
    """(T, n) with each angle within half a turn of its column's circular mean."""
    at, means = ~np.isnan(turns), np.zeros(len(turns))
    means[at] = direction(np.nansum(as_points(values[:, at], turns[at]), axis=0), turns[at])
    return nearest(values, means, turns)
