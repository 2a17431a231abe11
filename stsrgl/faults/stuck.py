"""Stuck values: runs of one reading that the sensor's habit of repeating cannot explain."""

import numpy as np

from stsrgl.faults.stretch import INFORMATIVE, Stretch
from stsrgl.gap_runs import runs_of
from stsrgl.methods.em.quantities.codes import PILED_SHARE
from stsrgl.problem import Array

_FEWEST_REPEATS = 3
_MARGIN = 6.0  # nats, beyond the least likely run that chance gives among so many readings
_LEVELS = np.array([0.03, 0.1, 0.25, 0.5, 0.65, 0.8, 0.9, 0.97])  # quantiles of the expected value


def stuck_runs(readings: Array, expected: Array, scale: Array) -> list[Stretch]:
    """All are (m,), without the gaps. `scale` is the standard deviation about `expected`.

    The chance of each repeat is learned from the sensor's other readings. It is high for a coarse
    sensor and in a calm period. It is high at a value where the sensor often rests, such as no
    rain, unless the `expected` values are ones at which it never does.
    """
    repeats = readings[1:] == readings[:-1]
    _, firsts, lengths = runs_of(repeats[:, None])
    long = lengths >= _FEWEST_REPEATS
    if not long.any():
        return []
    expected = expected[1:].round(6)
    level = np.searchsorted(np.quantile(expected, _LEVELS), expected)
    value = np.unique(readings[:-1], return_inverse=True)[1]
    tried, held = np.zeros((2, value.max() + 1, len(_LEVELS) + 1))
    np.add.at(tried, (value, level), 1.0)
    np.add.at(held, (value, level), 1.0 * repeats)
    # A resting value says nothing of how often the other values repeat.
    moving = tried.sum(axis=1)[value] < PILED_SHARE * len(value)
    tallies = np.pad(np.cumsum([moving, moving & repeats], axis=1), ((0, 0), (1, 0)))
    # At the end of its range a sensor may simply be saturated, unless the others know better.
    slack = 2 * scale[1:] + 0.1 if expected.std() > INFORMATIVE else np.inf
    at_end = np.isin(readings[1:], [readings.min(), readings.max()])
    excused = at_end & (np.abs(readings[1:] - expected) < slack)
    found = []
    for first, stop in zip(firsts[long], (firsts + lengths)[long], strict=True):
        reach = max(2 * (stop - first), 30)
        usual = _repeat_rate(tallies, first, stop, len(value), 0.5)
        usual = max(usual, _repeat_rate(tallies, first, stop, reach, usual))
        own = np.bincount(level[first:stop], minlength=tried.shape[1])
        trials, holds = tried[value[first]] - own, held[value[first]] - own
        at_value = (holds.sum() + 10 * usual) / (trials.sum() + 10)
        chance = (holds + 3 * at_value) / (trials + 3)
        surprise = -np.log(np.maximum(chance, usual))[level[first:stop]]
        evidence = surprise @ ~excused[first:stop]
        if evidence >= _MARGIN + np.log(len(readings)):
            found.append(Stretch(first, stop, "stuck", 0.0, evidence))
    return found


def _repeat_rate(tallies: Array, first: int, stop: int, reach: int, prior: float) -> float:
    """On either side of a run, from (2, m) running totals of the steps and of their repeats."""
    around = tallies[:, min(stop + reach, tallies.shape[1] - 1)] - tallies[:, max(first - reach, 0)]
    steps, repeats = around - tallies[:, stop] + tallies[:, first]
    return float((repeats + prior) / (steps + 1))
