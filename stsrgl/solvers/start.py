"""A first fill, before there is any model."""

import numpy as np

from stsrgl.problem import Array

_OWN_MEMORY = 0.9  # per step; how fast a sensor's own departure fades into a gap


def first_fill(readings: Array) -> Array:
    """Each sensor's regression on the mean of the others, plus its own fading departure."""
    observed = ~np.isnan(readings)
    values, counts = np.nan_to_num(readings), observed.sum(axis=0)
    company = observed.sum(axis=1, keepdims=True, dtype=readings.dtype) - observed
    others = (values.sum(axis=1, keepdims=True) - values) / np.maximum(company, 1)
    others = _bridged(others, company > 0, memory=0.99)
    others -= ((others * observed).sum(axis=0) / counts).astype(readings.dtype)
    seen = others * observed
    energy = (seen**2).sum(axis=0) + 1
    slope = (seen * values).sum(axis=0) / energy
    # A sensor with few readings borrows the usual slope.
    slope += (np.median(slope) - slope) * (3 / (3 + counts)).astype(readings.dtype)
    others *= slope
    return others + _bridged(values - others, observed, _OWN_MEMORY)


def _bridged(values: Array, known: Array, memory: float) -> Array:
    """Fill the unknown cells with the conditional mean of a zero-mean AR(1) process."""
    steps, far = len(values), np.int32(2**29)
    row = np.arange(steps, dtype=np.int32)[:, None]
    t, column = np.nonzero(~known)
    before = np.maximum.accumulate(np.where(known, row, -far))[t, column]
    after = np.minimum.accumulate(np.where(known, row, far)[::-1])[::-1][t, column]
    back, forth = np.exp(np.log(memory) * np.minimum([t - before, after - t], 5000))
    from_before = back * (1 - forth**2) * values[np.maximum(before, 0), column]
    from_after = forth * (1 - back**2) * values[np.minimum(after, steps - 1), column]
    filled = values.copy()
    filled[t, column] = (from_before + from_after) / (1 - (back * forth) ** 2)
    return filled
