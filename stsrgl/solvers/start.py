"""A first fill, before there is any model."""

import numpy as np

from stsrgl.problem import Array

_SHARPNESS = 2.0  # how strongly the closest sensors are preferred
_DOUBT = 0.5
_OWN_MEMORY = 0.9  # per step; how fast a sensor's own departure fades into a gap


def first_fill(readings: Array) -> Array:
    """Each sensor's regression on the sensors most like it, plus its own fading departure."""
    observed = ~np.isnan(readings)
    values, seen = np.nan_to_num(readings), observed.astype(readings.dtype)
    likeness, counts = _likeness(values, seen), seen.sum(axis=0)
    company = seen @ np.abs(likeness)
    others = _bridged(values @ likeness / (company + 1e-20), company > 0, memory=0.99)
    others -= (others * seen).sum(axis=0) / counts
    known = others * seen
    others *= (known * values).sum(axis=0) / ((known**2).sum(axis=0) + 0.1)
    return others + _bridged(values - others, observed, _OWN_MEMORY)


def first_deviation(readings: Array, fill: Array, noise: Array) -> Array:
    """A stand-in for a posterior draw, made of (T, n) unit `noise`, for the first M-step.

    Without it a sensor that is mostly gaps would seem as predictable as its own first fill, and
    EM is very slow to unlearn a variance that starts too small.
    """
    missing = np.isnan(readings)
    size = np.median(np.diff(fill, axis=0, prepend=0).std(axis=0))
    return (noise * missing * (_DOUBT * size * missing.mean(axis=0) ** 3)).astype(fill.dtype)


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


def nearest_known_rows(known: Array) -> tuple[Array, Array]:
    """(T, n) each cell's last known row and its next; very far off where there is none."""
    row, far = np.arange(len(known), dtype=np.int32)[:, None], np.int32(2**29)
    before = np.maximum.accumulate(np.where(known, row, -far))
    return before, np.minimum.accumulate(np.where(known, row, far)[::-1])[::-1]


def _bridged(values: Array, known: Array, memory: float) -> Array:
    """Fill the unknown cells with the conditional mean of a zero-mean AR(1) process."""
    steps, (t, column) = len(values), np.nonzero(~known)
    before, after = (rows[t, column] for rows in nearest_known_rows(known))
    back, forth = np.exp(np.log(memory) * np.minimum([t - before, after - t], 5000))
    from_before = back * (1 - forth**2) * values[np.maximum(before, 0), column]
    from_after = forth * (1 - back**2) * values[np.minimum(after, steps - 1), column]
    filled = values.copy()
    filled[t, column] = (from_before + from_after) / (1 - (back * forth) ** 2)
    return filled
