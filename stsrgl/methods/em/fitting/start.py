"""A first fill, before there is any model.

EM hardly moves what the readings say little about, such as the memory of a sensor that is read
every third step. So the start has to be plausible in its spread and its memory too.
"""

from dataclasses import dataclass

import numpy as np

from stsrgl.gap_runs import nearest_known_rows
from stsrgl.problem import Array

_MOST_SENSORS = 2500
_SHARPNESS = 2.0  # how strongly the closest sensors are preferred
_USUAL_MEMORY, _USUAL_PAIRS = 0.9, 5  # per step, and how many pairs of readings that is worth
_POOLED_PAIRS, _POOLED_READINGS = 30, 5  # the weight of the network's memory and spread


@dataclass(frozen=True, eq=False)
class FirstGuess:
    """Each sensor's regression on the sensors most like it, plus an AR(1) departure of its own."""

    observed: Array
    fill: Array  # (T, n)
    memory: Array  # (n,) of the departures
    spread: Array  # (n,) their standard deviation

    @classmethod
    def of(cls, readings: Array) -> "FirstGuess":
        observed = ~np.isnan(readings)
        values, seen = np.nan_to_num(readings), observed.astype(readings.dtype)
        likeness, counts = _likeness(values, seen), np.maximum(seen.sum(axis=0), 1)
        company = seen @ np.abs(likeness)
        lasting = np.full(len(counts), 0.99)
        others = _bridged(values @ likeness / (company + 1e-20), company > 0, lasting)
        others -= (others * seen).sum(axis=0) / counts
        known = others * seen
        others *= (known * values).sum(axis=0) / ((known**2).sum(axis=0) + 0.1)
        departures = (values - others) * seen
        variance = (departures**2).sum(axis=0) / counts
        memory = _memory(departures / (np.sqrt(variance) + 1e-9), seen)
        typical = variance @ counts / counts.sum()
        variance += (typical - variance) * _POOLED_READINGS / (counts + _POOLED_READINGS)
        fill = others + _bridged(departures, observed, memory)
        return cls(observed, fill, memory, np.sqrt(variance))

    def deviation(self, noise: Array) -> Array:
        """A stand-in for a posterior draw, made of (T, n) unit `noise`, for the first M-step.

        Without it a sensor that is mostly gaps would seem as predictable as its own first fill.
        It is too wide for the full model, so it fades where EM has the readings to find better.
        """
        observed, reach, lag = self.observed, self.memory, 1
        walk = (noise * np.sqrt(1 - reach**2)).astype(self.fill.dtype)
        while lag < len(walk) and reach.max() > 0.01:  # the AR(1) recursion, by doubling
            walk[lag:] += reach * walk[:-lag]
            reach, lag = reach**2, 2 * lag
        walk -= _bridged(walk, observed, self.memory)
        alone = 1 - adjacent_pairs(observed) / observed.sum(axis=0)
        walk *= self.spread * np.maximum(alone**2, (~observed).mean(axis=0) ** 3)
        return walk


def first_fill(readings: Array) -> Array:
    """In blocks of sensors, since the guess weighs every pair of them."""
    blocks = np.array_split(readings, -(-readings.shape[1] // _MOST_SENSORS) or 1, axis=1)
    return np.hstack([FirstGuess.of(block).fill for block in blocks])


def adjacent_pairs(observed: Array) -> Array:
    """(n,) how often each sensor is read at two steps in a row."""
    return (observed[1:] & observed[:-1]).sum(axis=0)


def _memory(departures: Array, seen: Array) -> Array:
    """(n,) lag-one correlations of standardised departures, shrunk towards the network's."""
    products = (departures[1:] * departures[:-1]).sum(axis=0)
    squares = departures**2
    pairs = (squares[1:] * seen[:-1] + squares[:-1] * seen[1:]).sum(axis=0) / 2
    common = (products.sum() + _USUAL_MEMORY * _USUAL_PAIRS) / (pairs.sum() + _USUAL_PAIRS)
    return np.clip((products + _POOLED_PAIRS * common) / (pairs + _POOLED_PAIRS), 0.01, 0.995)


def _likeness(values: Array, seen: Array) -> Array:
    """[j, i] is sensor j's signed weight in predicting sensor i."""
    shared = np.maximum(seen.T @ seen, 1)
    sums = values.T @ seen  # [j, i] of sensor j, over the steps shared with i
    spread = np.maximum((values * values).T @ seen - sums**2 / shared, 1e-6)
    correlation = (values.T @ values - sums * sums.T / shared) / np.sqrt(spread * spread.T)
    correlation = np.clip(correlation, -0.999, 0.999)
    # A few shared readings say little: until there are more, take every sensor to move along.
    trust = np.minimum(np.maximum(shared - 2, 0) / 4, _SHARPNESS)
    clear = np.abs(np.arctanh(correlation)) * np.sqrt(np.maximum(shared - 3, 0)) > 3
    signed = np.where(shared < 10, np.abs(correlation) + 0.1, correlation * clear)
    weights = signed * (1 - np.where(signed * correlation > 0, correlation, 0) ** 2) ** -trust
    np.fill_diagonal(weights, 0)
    weights *= seen.mean(axis=0)[:, None] ** 2
    return weights / (np.abs(weights).max(axis=0) + 1e-20)


def _bridged(values: Array, known: Array, memory: Array) -> Array:
    """Fill the unknown cells with the conditional mean of each column's zero-mean AR(1)."""
    steps, (t, column) = len(values), np.nonzero(~known)
    before, after = (rows[t, column] for rows in nearest_known_rows(known))
    back, forth = np.exp(np.log(memory)[column] * np.minimum([t - before, after - t], 5000))
    from_before = back * (1 - forth**2) * values[np.maximum(before, 0), column]
    from_after = forth * (1 - back**2) * values[np.minimum(after, steps - 1), column]
    filled = values.copy()
    filled[t, column] = (from_before + from_after) / (1 - (back * forth) ** 2)
    return filled
