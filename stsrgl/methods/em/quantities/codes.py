"""Readings that are no measurement: codes for a missing value, and glitches."""

import numpy as np
from scipy.ndimage import binary_dilation

from stsrgl.missing_codes import CODES
from stsrgl.problem import Array

PILED_SHARE = 0.15  # of a sensor's readings at one end of its range
_GLITCH_RANGES, _EVENT_RANGES = 10, 3
_FEWEST_VALUES = 12


def set_aside(readings: Array, known_ranges: Array | None = None) -> Array:
    """(T, n) True at the readings to keep out of the model.

    A sensor's range is that of its distinct values, so no code is frequent enough to be part of
    it. A usual code one range outside it is set aside. So is any value ten ranges out, unless it
    is an event: other sensors are extreme too, or the next reading is another extreme.
    `known_ranges` is (2, n), from the table that a model was fitted to.
    """
    aside, extreme, wild = np.zeros((3, *readings.shape), bool)
    for sensor, column in enumerate(readings.T):
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        is_code = CODES.take(np.searchsorted(CODES, values), mode="clip") == values
        usual = values[~is_code]
        if known_ranges is not None:
            low, high = known_ranges[:, sensor]
            usual = np.union1d(usual, np.linspace(low, high, _FEWEST_VALUES))
        if len(usual) < 2:
            continue
        judged = len(usual) >= _FEWEST_VALUES
        trimmed = max(1, round(0.02 * len(usual))) * judged
        low, high = usual[trimmed], usual[-1 - trimmed]
        ranges_out = np.maximum(low - values, values - high) / (high - low)
        least, most = usual[len(usual) // 10], usual[-1 - len(usual) // 10]
        is_extreme = np.maximum(least - values, values - most) > _EVENT_RANGES * (most - least)
        if ranges_out.max(initial=0) <= 1 and not is_extreme.any():
            continue
        is_off = (values == 0) & (counts >= PILED_SHARE * counts.sum())
        is_wild = (ranges_out > _GLITCH_RANGES) & judged & ~is_off
        # No event goes far below all other readings and comes back to the very same value.
        is_code &= np.maximum(usual[0] - values, values - usual[-1]) > high - low
        is_code |= is_wild & (values < low) & (counts >= 3)
        place = np.searchsorted(values, column)  # a gap goes past the end
        for cells, flags in (
            (aside, is_code),
            (wild, is_wild),
            (extreme, is_extreme & ~is_code & ~is_off),
        ):
            cells[:, sensor] = np.append(flags, False)[place]
    if not wild.any():
        return aside
    near = binary_dilation(extreme, np.ones((3, 1), bool))
    real = near.sum(axis=1, keepdims=True) > near
    goes_on = extreme[1:] & extreme[:-1] & (readings[1:] != readings[:-1])
    real[1:] |= goes_on
    real[:-1] |= goes_on
    return aside | (wild & ~real)
