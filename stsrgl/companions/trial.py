"""Which companions pay: quick fits with and without each variable, on readings hidden from all."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from stsrgl import angles
from stsrgl.companions.aligning import at_sites, side_by_side
from stsrgl.data.dataset import Dataset
from stsrgl.holdout import gap_shaped
from stsrgl.problem import Array, mean_and_spread

_HIDDEN_SHARES, _WANTED_CELLS = (0.1, 0.3), 100  # a small table gives up a larger share
_MOST_CELLS, _FEWEST_ROWS = 40_000, 300  # of the stretch that is tried, without its companions
_FEWEST_SCORED = 20
_BLOCKS = 20  # of time, since errors at neighbouring steps go together
_STANDARD_ERRORS = 2  # by which a gain must stand out
_LEAST_GAIN, _MOST_VARIABLES = 0.01, 4


def gains(
    table: pd.DataFrame, companions: Dataset, turns: Array, fill: Callable[[pd.DataFrame], Array]
) -> Iterator[tuple[str, float]]:
    """Each variable, with the share of the error in the real gaps that it should take away.

    That is its gain on hidden readings, times the share of the real gaps in which it is read.
    `fill` is a quick fit, and `turns` are those of the table's angles.
    """
    read = table.notna().to_numpy()
    hidden_share = np.clip(_WANTED_CELLS / read.sum(), *_HIDDEN_SHARES)
    hidden = gap_shaped(read, hidden_share, np.random.default_rng(5))
    rows, n = _busiest(hidden, max(_FEWEST_ROWS, _MOST_CELLS // table.shape[1])), table.shape[1]
    left, truth = table.mask(hidden).iloc[rows], table.where(hidden).to_numpy()[rows]
    if hidden[rows].sum() < _FEWEST_SCORED:
        return
    spreads = mean_and_spread(angles.centred(table.to_numpy(), turns))[1]

    def errors(part: pd.DataFrame) -> Array:
        return np.abs(angles.nearest(fill(part)[:, :n], truth, turns) - truth) / spreads

    alone = errors(left)
    for variable, share in _shares_read(table, companions).items():
        values = companions.values.loc[:, companions.nodes["variable"] == variable].iloc[rows]
        worth_trying = share > _LEAST_GAIN
        yield variable, worth_trying and share * _gain(alone, errors(side_by_side(left, values)))


def paying(found: dict[str, float]) -> list[str]:
    """The best few. Each further variable slows the fit, and draws its tuning off the table."""
    best = sorted(found, key=found.__getitem__, reverse=True)[:_MOST_VARIABLES]
    return [variable for variable in best if found[variable] > _LEAST_GAIN]


def _gain(alone: Array, helped: Array) -> float:
    """The share of the error that went, or 0 where chance could explain it."""
    scored = ~np.isnan(alone - helped)
    blocks = np.array([each.sum() for each in np.array_split((alone - helped)[scored], _BLOCKS)])
    stands_out = blocks.sum() > _STANDARD_ERRORS * np.sqrt(_BLOCKS) * blocks.std(ddof=1)
    return float(blocks.sum() / alone[scored].sum()) if stands_out else 0.0


def _shares_read(table: pd.DataFrame, companions: Dataset) -> dict[str, float]:
    """How often each variable is read in the gaps: at their own site, or anywhere if at none."""
    gaps, read = (table.isna() & table.notna().any()).to_numpy(), companions.values.notna()
    shares = {}
    for variable, columns in at_sites(table, companions).items():
        if (columns >= 0).any():
            there = read.to_numpy()[:, columns] & (columns >= 0).to_numpy()
        else:
            there = read.loc[:, companions.nodes["variable"] == variable].to_numpy()
            there = there.any(axis=1, keepdims=True)
        shares[variable] = (there & gaps).sum() / gaps.sum()
    return shares


def _busiest(hidden: Array, length: int) -> slice:
    """The stretch of so many rows with the most hidden readings."""
    summed, length = np.r_[0, hidden.sum(axis=1).cumsum()], min(length, len(hidden))
    first = int((summed[length:] - summed[:-length]).argmax())
    return slice(first, first + length)
