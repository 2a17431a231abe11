"""Hide readings in the shape of the real gaps, fit without them, and score the fills."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl import angles, api
from stsrgl.companions.aligning import aligned
from stsrgl.companions.hiding import hidden_along
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.gaps import gap_lengths
from stsrgl.data.measured import measured
from stsrgl.errors import InputError
from stsrgl.experiments.scores import Scoring, interpolated
from stsrgl.holdout import gap_shaped
from stsrgl.intake.layout import Layout
from stsrgl.phrases import counted
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.settings import Settings

HIDDEN_SHARE = 0.1
LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
FEWEST_CELLS = 10
_ROUGH_BELOW = 200  # cells
_LENGTH_EDGES = (0, 1, 3, 10, 30, 100, np.inf)
_LENGTH_NAMES = ("1", "2–3", "4–10", "11–30", "31–100", "over 100")


@dataclass(frozen=True, eq=False)
class Trust:
    """How the fills compared with readings that the fit never saw.

    `scored` has a row per hidden reading: time, sensor, gap_length, spread (its sensor's standard
    deviation), truth, fill and interpolation. `bounds` has their intervals at several levels, if
    the method gives any, and `level` is the one to report. Several variables add variable and unit.
    An angle's estimates are moved by whole turns to lie nearest to the truth.
    """

    scored: pd.DataFrame
    bounds: Mapping[float, tuple[Array, Array]]
    level: float

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`scored`, with lower, upper and inside where the method has intervals."""
        if not self.bounds:
            return self.scored
        lower, upper = self.bounds[self.level]
        return self.scored.assign(lower=lower, upper=upper, inside=self._inside(self.level))

    @cached_property
    def coverage(self) -> pd.Series:
        """The share of hidden readings inside the interval, by level."""
        return pd.Series({level: self._inside(level).mean() for level in self.bounds}, dtype=float)

    @cached_property
    def standardised(self) -> bool:
        """Whether pooled errors are in standard deviations, lest one large sensor decide them."""
        if "variable" in self.scored:
            return True
        spread = self.cells.groupby("sensor", sort=False)["spread"].first()
        small = spread.quantile(0.1, interpolation="lower")
        # Among few sensors it takes less: three times the small ones, and a fifth of the whole.
        return bool(spread.max() > np.clip(spread.sum() / 5, 3 * small, 10 * small))

    @cached_property
    def overall(self) -> pd.Series:
        """The count of cells, the mean absolute error beside interpolation's, and the coverage."""
        return self._errors(np.zeros(len(self.cells)), self.standardised).iloc[0]

    @cached_property
    def by_sensor(self) -> pd.DataFrame:
        """The same for each sensor, in its own units."""
        return self._errors(self.cells["sensor"], False)

    @cached_property
    def by_variable(self) -> pd.DataFrame | None:
        """The same for each variable and unit, in that unit; None where there is only one."""
        if "variable" not in self.scored:
            return None
        return self._errors([self.cells["variable"], self.cells["unit"]], False)

    @cached_property
    def by_gap_length(self) -> pd.DataFrame:
        """The same by the length in steps of the gap around the cell."""
        lengths = pd.cut(self.cells["gap_length"], _LENGTH_EDGES, labels=_LENGTH_NAMES)
        return self._errors(lengths, self.standardised).sort_index()

    @property
    def interpolation_wins(self) -> bool:
        return bool(self.overall["interpolation"] <= self.overall["error"])

    @property
    def intervals_too_narrow(self) -> bool:
        """Whether half as many readings again fell outside as should have."""
        return bool(1 - self.coverage.get(self.level, 1.0) > 1.5 * (1 - self.level))

    def pooled_unit(self, unit: str) -> str:
        return "standard deviations" if self.standardised else unit

    def verdict(self, unit: str = "") -> str:
        """The comparison with interpolation, in plain words."""
        ours, line = self.overall["error"], self.overall["interpolation"]
        amount = f"{_rounded(ours)} {self.pooled_unit(unit)}".strip()
        amounts = (
            f"On {len(self.cells):,} hidden readings the fills were off by {amount} on average, "
            f"against {_rounded(line)} for a straight line across each gap."
        )
        if len(self.cells) < _ROUGH_BELOW:
            amounts += " With so few readings, these figures are rough."
        lead = self.by_sensor["interpolation"] - self.by_sensor["error"]
        if self.interpolation_wins:
            headline, loser, upsets = "Interpolation wins on this data.", "fills", (lead > 0).sum()
        else:
            gain = f"{1 - ours / line:.0%}" if ours < 0.99 * line else "under 1%"
            headline = f"The fills have {gain} less error than interpolation."
            loser, upsets = "line", (lead < 0).sum()
        checked = counted(len(lead), "sensor")
        exceptions = f" The {loser} did better at {upsets} of the {checked} checked."
        return f"{headline} {amounts}{exceptions if upsets else ''}"

    def variable_verdicts(self) -> list[str]:
        """A line for each of several variables, in its own unit."""
        if self.by_variable is None:
            return []
        errors = self.by_variable[["error", "interpolation"]]
        return [
            f"{variable}: off by {f'{_rounded(ours)} {unit}'.strip()}, against {_rounded(line)}."
            for (variable, unit), ours, line in errors.itertuples()
        ]

    def coverage_verdict(self) -> str:
        if self.coverage.empty:
            return "This method gives no intervals."
        share = self.coverage[self.level]
        held = f"The {self.level * 100:g}% intervals held {share:.1%} of the hidden readings."
        narrow = " They are too narrow here, so read them as the least that a fill may be off."
        return held + narrow if self.intervals_too_narrow else held

    def _inside(self, level: float) -> pd.Series:
        return self.scored["truth"].between(*self.bounds[level])

    def _errors(self, groups: Any, standardised: bool) -> pd.DataFrame:
        cells = self.cells
        scale = cells["spread"] if standardised else 1.0
        errors = pd.DataFrame(
            {
                "error": (cells["fill"] - cells["truth"]).abs() / scale,
                "interpolation": (cells["interpolation"] - cells["truth"]).abs() / scale,
            }
        )
        if self.bounds:
            errors["coverage"] = cells["inside"]
        grouped = errors.groupby(groups, sort=False, observed=True)
        return pd.concat([grouped.size().rename("cells"), grouped.mean()], axis=1)


def check_trust(
    table: Any,
    settings: Settings | None = None,
    level: float = 0.9,
    seed: int = 0,
    companions: Any = None,
) -> Trust:
    """Score a fresh fit on readings hidden from it.

    Args:
        table: (T, n) readings, as for `fit`.
        settings: Those that you asked for, from `configure`, and not `fit.settings`, which were
            chosen with the hidden readings in view. Whatever is open is chosen again without them.
        level: The level of the intervals to report on.
        seed: Picks the hidden readings.
        companions: As for `fit`. They are hidden along with the table as far as they fail in its
            real gaps, and whether they pay is decided again.

    Returns:
        The errors beside interpolation's, and the intervals' coverage. `verdict()` words them.
    """
    trust = deque(stream_trust(table, settings, level, companions, seed), maxlen=1)[0]
    assert isinstance(trust, Trust)
    return trust


def stream_trust(
    table: Any, settings: Settings | None, level: float = 0.9, companions: Any = None, seed: int = 0
) -> Iterator[Fit | Trust]:
    """Like `check_trust`, but yield the refit's progress after every iteration, and the Trust."""
    damaged = hold_out(Layout.of(table).grid, seed)
    left = companions_left(damaged, companions, seed)
    for refit in api.stream(damaged.table, settings=settings, companions=left, live=False):
        yield refit
    yield score(damaged, refit, level)


def check_model(
    model: Fit, table: pd.DataFrame, level: float = 0.9, companions: Any = None
) -> Trust:
    """Score a fitted model on other rows, leaving out the readings that it learned from."""
    fitted = model.layout.grid
    learned = fitted[~fitted.index.duplicated()].reindex(table.index)
    seen = learned.reindex(columns=table.columns).to_numpy() == table.to_numpy()
    damaged = hold_out(table, spared=seen)
    left = companions_left(damaged, companions)
    return score(damaged, model.apply(damaged.table, companions=left), level)


def companions_left(damaged: Damaged, companions: Any, seed: int = 0) -> Dataset | None:
    """The companions that a fit of `damaged.table` may see."""
    whole, rng = aligned(companions, damaged.truth), np.random.default_rng([seed, 6])
    return whole and hidden_along(damaged.truth, damaged.hidden, whole, rng)


def hold_out(table: pd.DataFrame, seed: int = 0, spared: Array | None = None) -> Damaged:
    """Hide about a tenth of the readings, none of them in `spared`."""
    observed = table.notna().to_numpy()
    # A stream of its own, so that these cells are unrelated to any that the method hides.
    cells = gap_shaped(observed, HIDDEN_SHARE, np.random.default_rng([seed, 2]))
    if spared is not None:
        cells = cells & ~spared
    left = table.mask(cells)
    # Constant sensors would flatter both methods, and an emptied one has no fill from either.
    damaged = Damaged.hiding(table, cells & (left.max() > left.min()).to_numpy())
    if damaged.hidden.sum() < FEWEST_CELLS:
        raise InputError("There are too few readings that the model has not seen to check it on.")
    return damaged


def score(damaged: Damaged, refit: Fit, level: float = 0.9) -> Trust:
    """Compare a fit of `damaged.table` with the hidden readings."""
    scoring = Scoring.of(damaged)
    column, row = np.nonzero((scoring.cells & refit.filled.notna().to_numpy()).T)
    truth, turns = damaged.truth.to_numpy()[row, column], scoring.turns[column]

    def at_hidden(table: pd.DataFrame, near: Array) -> Array:
        return angles.nearest(table.to_numpy()[row, column], near, turns)

    fill = at_hidden(refit.filled, truth)
    cells = pd.DataFrame(
        {
            "time": damaged.truth.index.to_flat_index()[row],
            "sensor": damaged.truth.columns.to_flat_index()[column],
            "gap_length": gap_lengths(damaged.table)[row, column],
            "spread": scoring.spreads[column],
            "truth": truth,
            "fill": fill,
            "interpolation": at_hidden(interpolated(damaged.table), truth),
        }
    )
    known = measured(damaged.truth)
    if scoring.mixed or known["variable"].nunique() > 1:
        cells = cells.assign(**{name: known[name].to_numpy()[column] for name in known})
    bounds = {}
    for each in sorted({*LEVELS, level}) if refit.method.posterior else ():
        lower, upper = refit.interval(each)
        bounds[each] = at_hidden(lower, fill), at_hidden(upper, fill)
    return Trust(cells, bounds, level)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"
