"""Spikes: up to three readings that leave both their own series and what the others say."""

import numpy as np
from scipy.ndimage import median_filter

from stsrgl.faults.stretch import Stretch, local_spread, quantile
from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array

_LONGEST = 3
_SMALLEST = 1.0  # standard deviations of the sensor
# In local deviations of the error. The smaller a spike, the plainer it has to be.
_FEWEST_DEVIATIONS, _SIZE_TIMES_DEVIATIONS = 4.0, 20.0
_SHARED = 0.6  # of a spike's size, at a neighbour


def prominence(values: Array) -> Array:
    """How far each value stands from the median of those around it."""
    return values - median_filter(values, 2 * _LONGEST + 1, mode="mirror")


def spikes(readings: Array, errors: Array, beside: Array) -> list[Stretch]:
    """`readings` and `errors` are (m,), without the gaps. `beside` is (k, m) the neighbours'
    prominence, turned over for those that move the opposite way."""
    own, unexplained = prominence(readings), prominence(errors)
    size = np.minimum(1.5 * np.abs(own), np.abs(unexplained)) * (own * unexplained > 0)
    if size.max() < _SMALLEST:
        return []
    deviations = size / np.minimum(*(local_spread(each.clip(-2, 2)) for each in (own, unexplained)))
    # Showers and gusts are spikes by nature, so a fault has to stand out among those on its side.
    share = min(0.995, 1 - 4 / len(size))
    natural = np.where(own > 0, *(quantile(size * side, share) for side in (own > 0, own < 0)))
    found = (
        (size >= np.maximum(_SMALLEST, 1.4 * natural))
        & (deviations >= _FEWEST_DEVIATIONS)
        & (size * deviations >= _SIZE_TIMES_DEVIATIONS)
        & (beside * np.sign(own) < _SHARED * np.abs(own)).all(axis=0)
    )
    stretches = []
    for _, first, length in zip(*runs_of(found[:, None]), strict=True):
        peak = first + size[first : first + length].argmax()
        last = first + length - 1
        stretches.append(Stretch(first, last, "spike", unexplained[peak], deviations[peak]))
    return stretches
