"""Choose readings to hide so that they look like the table's own gaps."""

import numpy as np

from stsrgl.data.damage import runs_of
from stsrgl.problem import Array

_FEWEST_KEPT = 5  # readings that every sensor keeps
_ROUNDS = 40


def gap_shaped(observed: Array, share: float, rng: np.random.Generator) -> Array:
    """(T, n) True at about `share` of the readings, in the pattern of the real gaps.

    Copies of the gap pattern are slid along time, which keeps the gap lengths and the steps at
    which many sensors fail together. A table with no gaps gets single points.
    """
    steps, sensors = observed.shape
    wanted = share * observed.sum()
    allowance = np.minimum(observed.sum(axis=0) - _FEWEST_KEPT, observed.sum(axis=0) // 2)
    hidden = np.zeros_like(observed)
    gaps = ~observed & observed.any(axis=0)
    # Whole stretches are taken or left together, each about as long as a long gap.
    lengths = runs_of(gaps)[2]
    stretch = int(np.clip(4 * (lengths**2).sum() / max(lengths.sum(), 1), 1, max(1, steps // 4)))
    for attempt in range(_ROUNDS):
        lacking = wanted - hidden.sum()
        if lacking < max(0.1 * wanted, 0.5):
            break
        if gaps.any() and attempt < _ROUNDS - 1:
            pattern = np.roll(gaps, rng.integers(1, max(steps, 2)), axis=0)
            if attempt:  # further copies go to other sensors, or the worst would lose everything
                pattern = pattern[:, rng.permutation(sensors)]
        else:
            pattern = rng.random(observed.shape) < lacking / observed.sum()
        sensor, first, length = runs_of(pattern)
        candidates = pattern & observed & ~hidden
        rank = rng.random(steps // stretch + 1)[first // stretch]
        rank += 1e-9 * rng.random(sensors)[sensor]  # lets the last stretch be taken in part
        cells: Array = np.zeros(observed.shape[::-1])
        cells[pattern.T] = np.repeat(rank, length)
        if candidates.sum() > lacking:
            candidates &= cells.T <= np.quantile(cells.T[candidates], lacking / candidates.sum())
        hidden |= candidates & (candidates.cumsum(axis=0) <= allowance - hidden.sum(axis=0))
    return hidden
