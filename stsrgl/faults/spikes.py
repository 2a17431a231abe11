"""Spikes: up to three readings that leave both their own series and what the others say."""

import numpy as np
from scipy.ndimage import median_filter

from stsrgl.faults.stretch import Stretch, local_spread, quantile
from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array

LONGEST_SPIKE = 3
_SMALLEST = 1.0  # standard deviations of the sensor
_FEWEST_DEVIATIONS, _SIZE_TIMES_DEVIATIONS = 4.0, 20.0


def prominence(values: Array) -> Array:
    """How far each value stands from the median of those around it."""
    return values - median_filter(values, 2 * LONGEST_SPIKE + 1, mode="mirror")


def spikes(readings: Array, errors: Array, beside: Array) -> list[Stretch]:
    """All are (m,), without the gaps. `beside` is the largest prominence among the neighbours."""
    own, unexplained = prominence(readings), prominence(errors)
    size = np.minimum(np.abs(own), np.abs(unexplained)) * (own * unexplained > 0)
    if size.max() < _SMALLEST:
        return []
    deviations = size / local_spread(unexplained.clip(-2, 2))
    # Showers and gusts are spikes by nature, so a fault has to stand out among the sensor's own.
    natural = 1.5 * quantile(size, min(0.99, 1 - 4 / len(size)))
    found = (
        (size >= np.maximum(max(_SMALLEST, natural), 2 * beside))
        & (deviations >= _FEWEST_DEVIATIONS)
        & (size * deviations >= _SIZE_TIMES_DEVIATIONS)
    )
    stretches = []
    for _, first, length in zip(*runs_of(found[:, None]), strict=True):
        peak = first + size[first : first + length].argmax()
        last = first + length - 1
        stretches.append(Stretch(first, last, "spike", unexplained[peak], deviations[peak]))
    return stretches
