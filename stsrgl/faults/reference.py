"""What the other sensors say of each one: its regression on whichever neighbours are reporting.

A sensor's own readings never enter, since any memory of them would soon absorb a lasting offset.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from stsrgl.faults.stretch import FINEST, quantile, spread
from stsrgl.problem import Array

NEIGHBOURS = 10
_BLOCK = 500  # sensors at a time, so that no n × n array is needed
_RIDGE = 0.003
_LEVELS, _FEWEST_PER_LEVEL = 6, 40
_FEWEST_DAYS = 5


@dataclass(frozen=True, eq=False)
class Reference:
    """(T,) the value expected of one column, and the standard deviation of a reading about it."""

    values: Array
    scale: Array


class Network:
    """(n, T) standardised columns with NaN in the gaps, and each one's closest neighbours."""

    def __init__(self, columns: Array, index: pd.Index) -> None:
        self.columns, self.slots = columns, _times_of_day(index)
        self.neighbours, self.correlations = _closest(columns)

    def reference(self, sensor: int, suspect: Array) -> Reference:
        """The cells that are True in the (n, T) `suspect` are neither learned from nor used."""
        group = np.append(sensor, self.neighbours[sensor])
        block = np.where(suspect[group], np.nan, self.columns[group])
        values, variance = _regression(block)
        known = ~np.isnan(block[0])
        if not known.any():
            return Reference(values, np.sqrt(variance))
        if self.slots is not None:
            by_slot = pd.Series(block[0] - values).groupby(self.slots).median()
            values = values + by_slot.reindex(self.slots).fillna(0).to_numpy()
        errors = block[0] - values
        center = quantile(errors[known], 0.5)
        values, deviation = values + center, np.sqrt(variance)
        by_level = _spread_by_level(values, (errors - center) / deviation, known)
        return Reference(values, np.hypot(by_level * deviation, FINEST))


def _closest(columns: Array) -> tuple[Array, Array]:
    """(n, k) the most correlated other columns, and those correlations."""
    count = min(NEIGHBOURS, len(columns) - 1, columns.shape[1] // 12)
    seen = (~np.isnan(columns)).astype(np.float32)
    values = np.nan_to_num(columns).clip(-3, 3).astype(np.float32)
    squares, chosen, correlations = values**2, [], []
    for first in range(0, len(columns), _BLOCK):
        rows = slice(first, first + _BLOCK)
        energy = (squares[rows] @ seen.T) * (seen[rows] @ squares.T)
        correlation = values[rows] @ values.T / np.sqrt(energy + 1e-9)
        # A neighbour is of no use while it is silent.
        shared = seen[rows] @ seen.T
        worth = np.abs(correlation) * (shared / (shared.max(axis=1, keepdims=True) + 1)) ** 0.1
        worth[shared < 10] = 0
        np.fill_diagonal(worth[:, rows], -1)
        chosen.append(np.argsort(-worth, axis=1, kind="stable")[:, :count].copy())
        correlations.append(np.take_along_axis(correlation, chosen[-1], axis=1))
    return np.vstack(chosen), np.vstack(correlations)


def _regression(block: Array) -> tuple[Array, Array]:
    """(T,) the mean and variance of a (k, T) block's first row, given the others' readings.

    The block is taken to be Gaussian, and its moments come from a few steps of EM.
    """
    size, steps = block.shape
    missing = np.isnan(block)
    bits = 1 << np.arange(size)
    codes, pattern = np.unique(bits[1:] @ missing[1:] + 1, return_inverse=True)
    hidden = (codes[:, None] & bits) > 0  # the first row always is
    learned = np.flatnonzero(~missing[0])
    learned = learned[:: 1 + len(learned) // 4000]
    if len(learned) < 3:
        return np.zeros(steps), np.ones(steps)
    mean, covariance = _moments(block[:, learned].T.clip(-4, 4))
    inverses = _inverses(covariance, hidden)
    weights = inverses @ covariance[0]
    centred = np.where(missing, 0, block - mean[:, None])
    values = mean[0] + np.einsum("tk,kt->t", weights[pattern], centred)
    return values, (covariance[0, 0] - weights @ covariance[0])[pattern]


def _moments(rows: Array) -> tuple[Array, Array]:
    count, size = rows.shape
    missing = np.isnan(rows)
    mean = np.nansum(rows, axis=0) / np.maximum(count - missing.sum(axis=0), 1)
    centred = np.where(missing, 0, rows - mean)
    seen = (~missing).astype(float)
    ridge = np.eye(size) * (_RIDGE + 0.5 / count)
    covariance = centred.T @ centred / np.maximum(seen.T @ seen, 1)
    if not missing.any():
        return mean, covariance + ridge
    # Moments of different rows need not agree with each other, so they only start the search.
    sizes, axes = np.linalg.eigh(covariance)
    covariance = (axes * np.abs(sizes)) @ axes.T + 5 * ridge
    gappy = np.flatnonzero(missing.any(axis=1))
    bits = 1 << np.arange(size)
    codes, pattern, counts = np.unique(
        missing[gappy] @ bits, return_inverse=True, return_counts=True
    )
    hidden, filled = (codes[:, None] & bits) > 0, centred + mean
    for _ in range(3):
        inverses = _inverses(covariance, hidden)
        solved = np.einsum("tjk,tk->tj", inverses[pattern], filled[gappy] - mean)
        filled[gappy] = mean + solved @ covariance
        explained = covariance @ np.tensordot(counts, inverses, 1) @ covariance
        mean = filled.mean(axis=0)
        scatter = (filled - mean).T @ (filled - mean) + len(gappy) * covariance - explained
        covariance = scatter / count + ridge
    return mean, covariance


def _inverses(covariance: Array, hidden: Array) -> Array:
    """(p, k, k) the inverse of the part that each (p, k) pattern shows, and zeros elsewhere."""
    shown = ~hidden[:, :, None] & ~hidden[:, None, :]
    return np.linalg.inv(np.where(shown, covariance, np.eye(len(covariance)))) * shown


def _spread_by_level(levels: Array, errors: Array, known: Array) -> Array:
    """(T,) since errors grow with the level of rain or smog, and vanish in a dry spell."""
    order = np.argsort(levels[known].round(6), kind="stable")
    ordered, errors = levels[known][order], errors[known][order]
    count = int(np.clip(len(order) // _FEWEST_PER_LEVEL, 1, _LEVELS))
    parts = [slice(*ends) for ends in pairwise(np.linspace(0, len(order), count + 1, dtype=int))]
    middles = np.array([ordered[part].mean() for part in parts])
    usual = spread(errors)
    if middles[-1] - middles[0] < FINEST:
        return np.full(len(levels), usual)
    # A fault that fills one level must not pass for that level's noise.
    spreads = [spread(errors[part] - quantile(errors[part], 0.5)) for part in parts]
    return np.hypot(0.9 * np.interp(levels, middles, spreads), 0.45 * usual)


def _times_of_day(index: pd.Index) -> Array | None:
    """(T,) each row's half hour, in a table of several days with several steps in each."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex) or (index[-1] - index[0]).days < _FEWEST_DAYS:
        return None
    slots = (2 * index.hour + index.minute // 30).to_numpy()
    return slots if 2 < len(np.unique(slots)) <= len(slots) / _FEWEST_DAYS else None
