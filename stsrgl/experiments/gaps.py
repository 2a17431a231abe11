"""How long the gap around each cell is, and which gaps are too long to fill."""

import numpy as np
import pandas as pd

from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array


def gap_lengths(table: pd.DataFrame) -> Array:
    """(T, n) length in steps of the gap that each cell lies in; 0 at readings."""
    missing = table.isna().to_numpy()
    length = runs_of(missing)[2]
    lengths = np.zeros(missing.T.shape, dtype=np.int32)
    lengths[missing.T] = np.repeat(length, length)  # runs_of goes sensor by sensor too
    return lengths.T


def too_long(table: pd.DataFrame, max_gap: int | None) -> Array:
    """(T, n) True throughout every gap of more than `max_gap` steps; None allows any length."""
    return np.zeros(table.shape, bool) if max_gap is None else gap_lengths(table) > max_gap
