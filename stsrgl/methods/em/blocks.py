"""Means over a few even blocks of time, which show how a table changes slowly."""

import numpy as np

from stsrgl.problem import Array


def block_means(values: Array, blocks: int) -> Array:
    """(at most `blocks`, n) from (T, n), without the NaN. A block with nothing else gives NaN."""
    starts = np.unique(np.linspace(0, len(values), blocks, endpoint=False, dtype=int))
    counts = np.add.reduceat(~np.isnan(values), starts, dtype=int)
    totals = np.add.reduceat(np.nan_to_num(values), starts, dtype=float)
    return totals / np.where(counts, counts, np.nan)
