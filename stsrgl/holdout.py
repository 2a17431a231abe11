"""Choose readings to hide so that they look like the table's own gaps."""

import numpy as np

from stsrgl.gap_runs import cells_of_runs, run_numbers, runs_of
from stsrgl.problem import Array

_FEWEST_KEPT = 5  # readings that every sensor keeps
_MOST_SHARES = 2  # no sensor loses more than this many times the share that is asked for
_BEYOND_CHANCE = 3  # standard deviations of a Poisson count
_ROUNDS, _MOST_COPIES = 20, 1000

Runs = tuple[Array, Array, Array]


def gap_shaped(observed: Array, share: float, rng: np.random.Generator) -> Array:
    """(T, n) True at about `share` of the readings, in the pattern of the real gaps.

    Copies of the gap pattern are slid along time, which keeps the gap lengths and the steps at
    which many sensors fail together. A table with no gaps gets single points.
    """
    readings = observed.sum(axis=0)
    wanted = share * readings.sum()
    spare = np.minimum(readings - _FEWEST_KEPT, readings // 2).clip(0)
    allowance = np.minimum(spare, np.ceil(_MOST_SHARES * share * readings).astype(int))
    hidden = np.zeros_like(observed)
    real = runs_of(~observed & (readings > 0))
    lengths = np.minimum(real[2], allowance[real[0]].clip(1))
    for attempt in range(_ROUNDS):
        lacking = wanted - hidden.sum()
        if lacking < max(0.1 * wanted, 0.5):
            break
        if lengths.size and attempt < _ROUNDS - 1:
            copies = min(int(np.ceil(lacking / lengths.sum())), _MOST_COPIES)
            pattern = _copies(real, observed.shape, copies, attempt == 0, rng)
        else:
            pattern = rng.random(observed.shape) < lacking / readings.sum()
        ranks = np.full(observed.shape[::-1], np.inf)
        ranks[pattern.T] = _ranks(pattern, rng)
        ranks[(hidden | ~observed).T] = np.inf
        hidden |= _lowest(ranks, allowance - hidden.sum(axis=0), lacking).T
    return hidden


def _ranks(pattern: Array, rng: np.random.Generator) -> Array:
    """For each of the pattern's cells, sensor by sensor: its turn to be taken.

    A run is taken whole, and so is a failure that more sensors share than chance explains. Other
    runs go singly, or the hidden readings would have fewer neighbours than the real gaps have.
    """
    _, first, length = runs_of(pattern)
    down, sensors = pattern.sum(axis=1), pattern.shape[1]
    usual = np.median(down) + 0.5
    shared = (down > usual + _BEYOND_CHANCE * np.sqrt(usual)) | (down == sensors)
    failure, middle = run_numbers(shared[:, None])[:, 0], first + length // 2
    own = rng.random(len(first))
    together = rng.random(failure[-1] + 1)[failure[middle]] + 1e-9 * own  # the last goes in part
    return np.repeat(np.where(shared[middle], together, own), length)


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
