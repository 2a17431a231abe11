"""Choose readings to hide so that they look like the table's own gaps."""

import numpy as np

from stsrgl.gap_runs import cells_of_runs, runs_of
from stsrgl.problem import Array

_FEWEST_KEPT = 5  # readings that every sensor keeps
_MOST_SHARES = 2  # no sensor loses more than this many times the share that is asked for
_ROUNDS, _MOST_COPIES = 20, 1000

Runs = tuple[Array, Array, Array]


def gap_shaped(observed: Array, share: float, rng: np.random.Generator) -> Array:
    """(T, n) True at about `share` of the readings, in the pattern of the real gaps.

    Copies of the gap pattern are slid along time, which keeps the gap lengths and the steps at
    which many sensors fail together. A table with no gaps gets single points.
    """
    steps, sensors = map(int, observed.shape)
    readings = observed.sum(axis=0)
    wanted = share * readings.sum()
    spare = np.minimum(readings - _FEWEST_KEPT, readings // 2).clip(0)
    allowance = np.minimum(spare, np.ceil(_MOST_SHARES * share * readings).astype(int))
    hidden = np.zeros_like(observed)
    real = runs_of(~observed & (readings > 0))
    # Whole stretches are taken or left together, each about as long as a long gap.
    lengths = np.minimum(real[2], allowance[real[0]].clip(1))
    stretch = int(np.clip(4 * (lengths**2).sum() / max(lengths.sum(), 1), 1, max(1, steps // 4)))
    for attempt in range(_ROUNDS):
        lacking = wanted - hidden.sum()
        if lacking < max(0.1 * wanted, 0.5):
            break
        if lengths.size and attempt < _ROUNDS - 1:
            copies = min(int(np.ceil(lacking / lengths.sum())), _MOST_COPIES)
            pattern = _copies(real, observed.shape, copies, attempt == 0, rng)
        else:
            pattern = rng.random(observed.shape) < lacking / readings.sum()
        sensor, first, length = runs_of(pattern)
        rank = rng.random(steps // stretch + 1)[first // stretch]
        rank += 1e-9 * rng.random(sensors)[sensor]  # lets the last stretch be taken in part
        ranks = np.full(observed.shape[::-1], np.inf)
        ranks[pattern.T] = np.repeat(rank, length)
        ranks[(hidden | ~observed).T] = np.inf
        hidden |= _lowest(ranks, allowance - hidden.sum(axis=0), lacking).T
    return hidden


def _lowest(ranks: Array, room: Array, count: float) -> Array:
    """(n, T) True at about `count` of the lowest finite ranks, within each sensor's `room`."""
    for sensor in np.flatnonzero(np.isfinite(ranks).sum(axis=1) > room):
        ranks[sensor, np.argsort(ranks[sensor], kind="stable")[room[sensor] :]] = np.inf
    finite = np.isfinite(ranks)
    if finite.sum() <= count:
        return finite
    return ranks <= np.quantile(ranks[finite], count / finite.sum())


def _copies(
    runs: Runs, shape: tuple[int, ...], copies: int, keep_sensors: bool, rng: np.random.Generator
) -> Array:
    """The union of copies of the runs, each slid in time and wrapped round the end.

    All but perhaps the first go to other sensors, or the worst sensor would lose everything.
    There they are cut to the longest gap that such a sensor has, so that one sensor's long
    absence is not passed on.
    """
    (sensor, first, length), (steps, sensors) = runs, shape
    places = rng.permuted(np.tile(np.arange(sensors), (copies, 1)), axis=1)
    if keep_sensors:
        places[0] = np.arange(sensors)
    first = (first + rng.integers(1, max(steps, 2), (copies, 1))) % steps
    wrapped = np.concatenate([first, first - steps]).ravel()
    moved = places[:, sensor]
    length = np.minimum(length, _longest_gaps(runs, sensors)[moved])
    return cells_of_runs(shape, np.tile(moved.ravel(), 2), wrapped, np.tile(length.ravel(), 2))


def _longest_gaps(runs: Runs, sensors: int) -> Array:
    """(n,) each sensor's longest gap, or the median sensor's with gaps where that is longer."""
    longest = np.zeros(sensors, int)
    np.maximum.at(longest, runs[0], runs[2])
    return longest.clip(np.quantile(longest[longest > 0], 0.5, method="lower"))
