"""Stuck values: runs of one reading that the sensor's habits of repeating cannot explain."""

import numpy as np

from stsrgl.faults.stretch import Stretch
from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array

_FEWEST_REPEATS = 4
_EVIDENCE = 16.0  # nats
_LEVELS = np.array([0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97])


def stuck_runs(readings: Array, expected: Array) -> list[Stretch]:
    """Both are (m,), without the gaps.

    The chance of each repeat is learned from the sensor's other readings. It is high for a coarse
    sensor, in a calm period, and at a value where the sensor often rests, such as no rain, unless
    the `expected` values are ones at which it never does.
    """
    repeats, before = readings[1:] == readings[:-1], readings[:-1]
    _, firsts, lengths = runs_of(repeats[:, None])
    long = lengths >= _FEWEST_REPEATS
    if not long.any():
        return []
    expected = expected[1:].round(6)
    level = np.searchsorted(np.quantile(expected, _LEVELS), expected)
    value = np.unique(before, return_inverse=True)[1]
    shape = value.max() + 1, len(_LEVELS) + 1
    cell = np.ravel_multi_index((value, level), shape)
    tried = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
    held = np.bincount(cell, repeats, shape[0] * shape[1]).reshape(shape)
    # A resting value says nothing of how often the other values repeat.
    moving = tried.sum(axis=1)[value] < 0.15 * len(value)
    again = np.append(False, repeats[:-1])
    sums = np.pad(
        np.cumsum([moving, moving & repeats, moving & again, moving & again & repeats], axis=1),
        ((0, 0), (1, 0)),
    )
    found = []
    for first, length in zip(firsts[long], lengths[long], strict=True):
        stop, reach = first + length, max(2 * length, 30)
        inside = sums[:, stop] - sums[:, first]
        overall = sums[:, -1] - inside
        near = sums[:, min(stop + reach, len(value))] - sums[:, max(first - reach, 0)] - inside
        usual = (overall[1] + 1) / (overall[0] + 2)
        usual = max(usual, near[1] / (near[0] + 2))
        own = np.bincount(level[first:stop], minlength=shape[1])
        trials, holds = tried[value[first]] - own, held[value[first]] - own
        at_value = (holds.sum() + 10 * usual) / (trials.sum() + 10)
        chance = (holds + 3 * max(at_value, usual)) / (trials + 3)
        evidence = -own @ np.log(np.maximum(chance, usual))
        if evidence >= _EVIDENCE:
            found.append(Stretch(first, stop, "stuck", 0.0, evidence))
    return found
