"""Which sensors measure something that cannot be negative."""

import numpy as np

from stsrgl.methods.em.curve import skewness
from stsrgl.problem import Array

_NOISE_BELOW_ZERO = 0.35  # standard deviations that instrument noise may reach
_PILED_SKEW = 0.7
_FOLLOWS = 0.8  # correlation


def nonnegative_sensors(readings: Array, zero: Array) -> Array:
    """(n,) flags, from standardised readings and each sensor's own zero on that scale.

    Concentrations and counts pile up against zero, and noise takes them at most slightly below.
    A temperature crosses zero freely, or, where it happens to be warm, follows sensors that do.
    """
    counts = (~np.isnan(readings)).sum(axis=0)
    below = (readings < zero - 1e-5).sum(axis=0) / counts
    far_below = (readings < zero - _NOISE_BELOW_ZERO).sum(axis=0) / counts
    at_zero = (np.abs(readings - zero) < 1e-5).sum(axis=0) / counts
    piled = (skewness(readings) > _PILED_SKEW) | (at_zero > 0.05)
    crossing = (below > 0) & ~(piled & (far_below <= 0.03) & (below <= 0.25))

    if not crossing.any():
        return ~crossing

    values, seen = np.nan_to_num(readings), (~np.isnan(readings)).astype(readings.dtype)
    energy = (values * values).T @ seen  # of each sensor, over the steps shared with each other
    follows = (values.T @ values > _FOLLOWS * np.sqrt(energy * energy.T)) & (seen.T @ seen >= 10)
    # A noisy member of a family of concentrations is one too.
    family = np.maximum(follows.sum(axis=1), 1)
    crossing &= ~((far_below <= 0.03) & (follows[:, piled & ~crossing].sum(axis=1) > family / 2))
    while (joined := ~crossing & ~piled & follows[:, crossing].any(axis=1)).any():
        crossing |= joined
    return ~crossing
