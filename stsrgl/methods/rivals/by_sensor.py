"""What the methods that fill one sensor at a time have in common."""

from collections.abc import Callable, Iterator

import numpy as np

from stsrgl.methods.rivals.inputs import line_filled
from stsrgl.problem import Array, Snapshot

_FEWEST_SHARED = 3  # two points always correlate perfectly


def sensor_by_sensor(readings: Array, fills: Callable[[int], Array]) -> Iterator[Snapshot]:
    """`fills` gives the values for one sensor's gaps. Where it gives NaN, a straight line stays."""
    lines, gaps = line_filled(readings), np.isnan(readings)
    signal, gappy = lines.copy(), np.flatnonzero(gaps.any(axis=0))
    for done, sensor in enumerate(gappy.tolist()):
        yield Snapshot(done + 1, signal=lines, progress=done / len(gappy))
        found, rows = fills(sensor), gaps[:, sensor]
        signal[rows, sensor] = np.where(np.isnan(found), lines[rows, sensor], found)
    yield Snapshot(len(gappy) + 1, signal=signal, progress=1.0, converged=True)


def explained_variance(readings: Array) -> Array:
    """(n, n) squared correlations over the steps that two sensors share; 0 on the diagonal."""
    known = (~np.isnan(readings)).astype(float)
    values = np.nan_to_num(readings - np.nanmean(readings, axis=0))
    values /= np.abs(values).max(axis=0).clip(np.finfo(float).tiny)
    shared = known.T @ known
    means = values.T @ known / shared.clip(1)
    variances = (values**2).T @ known - shared * means**2
    covariances = values.T @ values - shared * means * means.T
    usable = (shared >= _FEWEST_SHARED) & (np.minimum(variances, variances.T) > 1e-12)
    np.fill_diagonal(usable, False)
    return np.divide(covariances**2, variances * variances.T, np.zeros_like(shared), where=usable)
