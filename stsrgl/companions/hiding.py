"""Hide companions' readings along with a table's own, as they fail in its real gaps.

Where a whole site goes down, its other variables are of no help. A check that hid only the
table's readings would promise more than its real gaps get.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from stsrgl.companions.aligning import at_sites
from stsrgl.data.dataset import Dataset
from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array

# How far apart two gaps are if one is a blackout and the other not, or if one's site has a
# variable that the other's lacks. A factor of e in length counts as 1.
_BLACKOUT, _LACKING = 4.0, 2.0
_ALIKE = 8  # real gaps to choose among


def hidden_along(
    table: pd.DataFrame, hidden: Array, companions: Dataset, rng: np.random.Generator
) -> Dataset:
    """The companions, less what each `hidden` stretch loses by copying a real gap that is like it.

    The stretch's own site loses the variables that the gap's site lost. Companions that belong to
    no sensor's site are lost as in that gap only where the stretch leaves no sensor at all.
    """
    missing, down = table.isna().to_numpy(), companions.values.isna().to_numpy()
    gaps = missing & ~missing.all(axis=0)
    real, planted = runs_of(gaps), runs_of(hidden)
    if not (len(real[0]) and len(planted[0])):
        return companions
    at_site = at_sites(table, companions).to_numpy()
    alive = ~missing.all(axis=0)
    tree = KDTree(_traits(real, gaps[:, alive], at_site, rng))
    alike = min(_ALIKE, len(real[0]))
    traits = _traits(planted, (gaps | hidden)[:, alive], at_site, rng)
    distances, candidates = tree.query(traits, list(range(1, alike + 1)))
    chosen = (distances + rng.random(distances.shape)).argmin(axis=1)
    copied = candidates[np.arange(len(chosen)), chosen]

    run = np.repeat(np.arange(len(copied)), planted[2])
    step = np.arange(len(run)) - (planted[2].cumsum() - planted[2])[run]
    rows, gap = planted[1][run] + step, copied[run]
    sources = real[1][gap] + step * real[2][gap] // planted[2][run]
    lost = np.zeros(down.shape, bool)
    for columns in at_site.T:
        own, theirs = columns[planted[0][run]], columns[real[0][gap]]
        fails = (own >= 0) & (theirs >= 0) & down[sources, theirs]
        lost[rows[fails], own[fails]] = True
    dark = (missing | hidden).all(axis=1)[rows]
    lost[rows[dark]] |= down[sources[dark]] & ~np.isin(np.arange(down.shape[1]), at_site)
    return replace(companions, values=companions.values.mask(lost))


def _traits(
    runs: tuple[Array, Array, Array], missing: Array, at_site: Array, rng: np.random.Generator
) -> Array:
    """A row per run: its length, how much of the network is down with it, and its site's variables.

    A last, random trait spreads the choice over gaps that are otherwise the same.
    """
    sensor, first, length = runs
    others = (missing.sum(axis=1) - 1) / max(missing.shape[1] - 1, 1)
    summed = np.r_[0, others.cumsum()]
    down = (summed[first + length] - summed[first]) / length
    has = at_site[sensor] >= 0
    return np.column_stack(
        [np.log(length), _BLACKOUT * down, _LACKING * has, rng.random(len(down))]
    )
