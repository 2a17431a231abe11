"""What the rivals accept, and the forms in which they take the readings."""

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.methods.iterative import MAX_SENSORS_IN_ONE_MODEL, require_sensors
from stsrgl.problem import Array, Problem
from stsrgl.solvers.algebra import pair_distances

_LARGEST_SIZE = 1e50  # products of four readings must stay within the range of a float


def accepted(
    problem: Problem,
    *,
    sensors: int = MAX_SENSORS_IN_ONE_MODEL,
    cells: int = 10_000_000,
    fewest_steps: int = 1,
) -> Array:
    """The readings, if a method with these limits can take them."""
    require_sensors(problem, 2, sensors)
    steps, found = problem.readings.shape
    if steps < fewest_steps:
        raise InputError(
            f"This method needs at least {fewest_steps} time steps, and the table has {steps}."
        )
    if steps * found > cells:
        raise InputError(
            f"This method takes up to {cells:,} cells, and the table has {steps * found:,}. "
            'Use a shorter period, fewer sensors or method "em".'
        )
    size = np.nanmax(np.abs(problem.readings))
    if not 1 / _LARGEST_SIZE < size < _LARGEST_SIZE:
        raise InputError(
            f"The largest reading has size {size:g}, which this method cannot work with. "
            "Turn standardize on."
        )
    return problem.readings


def mean_filled(readings: Array) -> Array:
    """Each sensor's mean in its gaps: on standardised data, the zeros that the paper puts there."""
    return np.where(np.isnan(readings), np.nanmean(readings, axis=0), readings)


def line_filled(readings: Array) -> Array:
    """Straight lines across the gaps, and the nearest reading at either end."""
    return pd.DataFrame(readings).interpolate(limit_direction="both").to_numpy()


def squared_distances(series: Array) -> Array:
    """(n, n) mean over time of the squared difference between two columns."""
    # A level that all the columns share would only cost digits.
    shifted = series - series.mean(axis=1, keepdims=True)
    return np.maximum(pair_distances(shifted.T @ shifted / len(series)), 0)
