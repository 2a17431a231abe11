"""Plant faults in a table, and tell which of them a search has caught."""

import numpy as np
import pandas as pd

from stsrgl.fault_rows import KINDS, Span, cells_of, fault_table, spans_of
from stsrgl.problem import Array

MIXED = "mixed"
_SIZES = {"spike": 5.0, "step": 1.0, "drift": 2.0}  # in the sensor's standard deviations
_STUCK_STEPS, _OFFSET_SHARES = (15, 40), (1 / 20, 1 / 8)
_FEWEST_READINGS = 8


def plant(
    table: pd.DataFrame, count: int, kind: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table with a fault on each of `count` sensors, or on all that vary, and those faults.

    A further fault leaves the earlier ones where they were.
    """
    values, spans = table.to_numpy(copy=True), []
    usable = ((table.count() >= _FEWEST_READINGS) & (table.max() > table.min())).to_numpy()
    order, turn = rng.permutation(table.shape[1]), int(rng.integers(len(KINDS)))
    for number, column in enumerate(order[usable[order]][:count]):
        each = KINDS[(turn + number) % len(KINDS)] if kind == MIXED else kind
        first, last, size = _plant_one(values[:, column], each, rng)
        spans.append(Span(int(column), first, last, each, size))
    planted = pd.DataFrame(values, table.index, table.columns).__finalize__(table)
    return planted, fault_table(table, sorted(spans, key=lambda span: span.first))


def caught(table: pd.DataFrame, planted: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The `planted` rows, with the share of each that `found` has `flagged`, and `caught`.

    A fault is caught if half of its readings are flagged. Of a drift only the later half counts,
    since it starts from nothing.
    """
    flagged, read = cells_of(table.shape, spans_of(table, found)), table.notna().to_numpy()
    shares = []
    for column, first, last, kind, _ in spans_of(table, planted):
        rows = slice((first + last + 1) // 2 if kind == "drift" else first, last + 1)
        shares.append(flagged[rows, column][read[rows, column]].mean())
    return planted.assign(flagged=np.array(shares, float), caught=np.array(shares) >= 0.5)


def _plant_one(readings: Array, kind: str, rng: np.random.Generator) -> tuple[int, int, float]:
    """Change the (T,) readings in place. The fault begins and ends on a reading."""
    steps, known = len(readings), np.flatnonzero(~np.isnan(readings))
    when, how_long, sign = rng.random(3)
    shortest, longest = _STUCK_STEPS if kind == "stuck" else np.multiply(_OFFSET_SHARES, steps)
    length = round(shortest + how_long * (longest - shortest))
    length = 1 if kind == "spike" else int(np.clip(length, 2, steps // 2))
    starts = known[: max(1, np.searchsorted(known, known[-1] - length + 1, "right"))]
    first = int(starts[int(when * len(starts))])
    last = int(known[known < first + length][-1])
    stretch = readings[first : last + 1]
    if kind == "stuck":
        errors = stretch[0] - stretch
        stretch[~np.isnan(stretch)] = stretch[0]
        return first, last, float(np.nanmean(np.abs(errors)))
    size = float(np.copysign(_SIZES[kind], sign - 0.5) * np.nanstd(readings))
    stretch += size * (np.arange(1, len(stretch) + 1) / len(stretch) if kind == "drift" else 1)
    return first, last, size
