"""Choose readings to hide so that they look like the table's own gaps."""

import numpy as np

from stsrgl.gap_runs import cells_of_runs, runs_of
from stsrgl.problem import Array

_FEWEST_KEPT = 5  # readings that every sensor keeps
_ROUNDS, _MOST_COPIES = 20, 1000


def gap_shaped(observed: Array, share: float, rng: np.random.Generator) -> Array:
    """(T, n) True at about `share` of the readings, in the pattern of the real gaps.

    Copies of the gap pattern are slid along time, which keeps the gap lengths and the steps at
    which many sensors fail together. A table with no gaps gets single points.
    """
    steps, sensors = map(int, observed.shape)
    wanted = share * observed.sum()
    allowance = np.minimum(observed.sum(axis=0) - _FEWEST_KEPT, observed.sum(axis=0) // 2)
    hidden = np.zeros_like(observed)
    gaps = ~observed & observed.any(axis=0)
    # Whole stretches are taken or left together, each about as long as a long gap.
    real = runs_of(gaps)
    lengths = real[2]
    stretch = int(np.clip(4 * (lengths**2).sum() / max(lengths.sum(), 1), 1, max(1, steps // 4)))
    for attempt in range(_ROUNDS):
        lacking = wanted - hidden.sum()
        if lacking < max(0.1 * wanted, 0.5):
            break
        if gaps.any() and attempt < _ROUNDS - 1:
            copies = min(int(np.ceil(lacking / gaps.sum())), _MOST_COPIES)
            pattern = _copies(real, observed.shape, copies, attempt == 0, rng)
        else:
            pattern = rng.random(observed.shape) < lacking / observed.sum()
        sensor, first, length = runs_of(pattern)
        candidates = pattern & observed & ~hidden
        rank = rng.random(steps // stretch + 1)[first // stretch]
        rank += 1e-9 * rng.random(sensors)[sensor]  # lets the last stretch be taken in part
        cells = np.zeros(observed.shape[::-1])
        cells[pattern.T] = np.repeat(rank, length)
        if candidates.sum() > lacking:
            candidates &= np.quantile(cells.T[candidates], lacking / candidates.sum()) >= cells.T
        hidden |= candidates & (candidates.cumsum(axis=0) <= allowance - hidden.sum(axis=0))
    return hidden


def _copies(
    runs: tuple[Array, Array, Array],
    shape: tuple[int, ...],
    copies: int,
    keep_sensors: bool,
    rng: np.random.Generator,
) -> Array:
    """The union of copies of the runs, each slid in time and wrapped round the end.

    All but perhaps the first go to other sensors, or the worst sensor would lose everything.
    """
    (sensor, first, length), (steps, sensors) = runs, shape
    places = rng.permuted(np.tile(np.arange(sensors), (copies, 1)), axis=1)
    if keep_sensors:
        places[0] = np.arange(sensors)
    first = (first + rng.integers(1, max(steps, 2), (copies, 1))) % steps
    wrapped = np.concatenate([first, first - steps]).ravel()
    sensor, length = np.tile(places[:, sensor].ravel(), 2), np.tile(length, 2 * copies)
    return cells_of_runs(shape, sensor, wrapped, length)
