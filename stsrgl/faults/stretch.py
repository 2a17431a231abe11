"""A suspect stretch of one column, and the robust scales that the tests share."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from stsrgl.problem import Array

FEWEST_READINGS = 12  # that can show a fault
FINEST = 0.02  # of a sensor's standard deviation: no scale is taken to be smaller
INFORMATIVE = 0.4  # likewise: expected values that vary less say little of the sensor


@dataclass(frozen=True)
class Stretch:
    """Rows `first` to `last`, both inclusive. `size` is in the column's standard deviations."""

    first: int
    last: int
    kind: str
    size: float
    blame: float  # of neighbours that are suspect at once, the highest is at fault
    is_fault: bool = True  # if not, it is only odd enough to be kept out of the references

    def overlap(self, other: "Stretch") -> float:
        """The rows in both, as a share of those in either; at most zero where there are none."""
        both = min(self.last, other.last) - max(self.first, other.first) + 1
        return both / (max(self.last, other.last) - min(self.first, other.first) + 1)


def quantile(values: Array, share: float) -> float:
    """The nearest order statistic, which takes a tenth of the time of NumPy's quantile."""
    rank = round(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def spread(deviations: Array) -> float:
    """A standard deviation about zero, which the largest third of the values do not affect."""
    return quantile(np.abs(deviations), 0.68)


def local_spread(deviations: Array, width: int = 25) -> Array:
    """The spread around each value, without that value, and steadied by the overall spread."""
    usual, sizes = spread(deviations), np.abs(deviations)
    around = (uniform_filter1d(sizes, width) * width - sizes) / (width - 1)
    return np.sqrt(0.8 * (1.25 * around) ** 2 + 0.2 * usual**2 + FINEST**2 / 4)
