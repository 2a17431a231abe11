"""A fit's estimates and their uncertainty, in the table's units."""

from collections.abc import Hashable, Iterator
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.errors import InputError
from stsrgl.problem import Array, mean_and_spread
from stsrgl.result.base import FitBase
from stsrgl.settings import Setting

_LEVEL = Setting("level", 0.9, "Level", "Share of readings inside.", float, 0.01, 0.9999)
_COUNT = Setting("count", 1, "Draws", "Number of plausible tables.", int, 1, 100_000)
_SEED = Setting("seed", 0, "Seed", "Picks the draws.", int, 0, 2**32)


class FitFills(FitBase):
    @cached_property
    def denoised(self) -> pd.DataFrame:
        """(T, n) the model's signal in every cell."""
        return self._in_units(self._signal)

    @cached_property
    def filled(self) -> pd.DataFrame:
        """(T, n) the readings, untouched, with the gaps filled."""
        return self._keep_readings(self._in_units(self._signal))

    @cached_property
    def uncorrected(self) -> pd.DataFrame:
        """(T, n) like `filled`, but with the linear model's own fills."""
        return self._keep_readings(self._in_units(self._filling.posterior.uncorrected()))

    @property
    def nonnegative(self) -> list[Hashable]:
        """The columns whose fills and bounds are floored at zero."""
        return list(self._sensors[self._floored])

    def interval(self, level: float = 0.9) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Bounds for a reading in each cell.

        Args:
            level: The probability that the reading lies between them.

        Returns:
            The (T, n) lower and upper bounds.
        """
        _LEVEL.check(level)
        posterior, tail = self._filling.posterior, (1 - level) / 2
        slack = self._constant_slack(tail)
        lower = self._in_units(posterior.quantile(tail), -slack)
        return lower, self._in_units(posterior.quantile(1 - tail), slack)

    def draws(self, count: int = 5, seed: int = 0) -> list[pd.DataFrame]:
        """Plausible complete tables, for multiple imputation.

        Args:
            count: How many tables to draw.
            seed: The same seed gives the same tables.

        Returns:
            `count` (T, n) tables, with the readings untouched.
        """
        return list(self.iter_draws(count, seed))

    def iter_draws(self, count: int = 5, seed: int = 0) -> Iterator[pd.DataFrame]:
        """The tables of `draws`, one at a time."""
        _COUNT.check(count)
        _SEED.check(seed)
        drawn = self._filling.posterior.draws(int(count), int(seed))
        return (self._keep_readings(self._in_units(values)) for values in drawn)

    @cached_property
    def surprise(self) -> pd.DataFrame:
        """(T, n) each reading's z-score against all the other readings; NaN in the gaps."""
        return self._unitless(self.posterior.surprise())

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """(T, n) one-step prediction errors on the model's scale; NaN in the gaps."""
        return self._unitless(self.posterior.residuals())

    def influence(self, row: int, sensor: Hashable) -> pd.DataFrame:
        """What one cell's estimate rests on, in the model without companions.

        Args:
            row: The cell's row number in the table, from 0.
            sensor: Its column's name.

        Returns:
            (T, n) the weight of each reading, on the model's scale.
        """
        layout, modelled = self.layout, self.scaling.modelled
        given = sensor in layout.table.columns and 0 <= row < len(layout.rows)
        column = layout.column_of(row, sensor) if given else None
        if column is None or not modelled[column]:
            raise InputError(f"The model has no cell for {sensor!r} at row {row}.")
        weights = self.posterior.influence(int(layout.rows[row]), int(modelled[:column].sum()))
        return self._unitless(weights, 0.0)

    @property
    def _filling(self) -> Self:
        """The fit whose first modelled columns give the fills."""
        return self.joint or self

    @property
    def _signal(self) -> Array:
        return self._estimated(self._filling.snapshot.signal, "fill gaps")

    @property
    def _floored(self) -> Array:
        flags = np.array(
            [each.lower == 0 and each.kind != "angle" for each in self.snapshot.quantities]
        )
        if not len(flags):
            return np.zeros(len(self._sensors), bool)
        # A sensor with one value says nothing of its kind, so it goes with the majority.
        constants = ~self.scaling.modelled & (self.scaling.center >= 0)
        return (self.scaling.widen(flags, 0.0) > 0) | (constants & (2 * flags.sum() > len(flags)))

    def _constant_slack(self, tail: float) -> Array:
        """Half-widths for the sensors that only ever read one value, and zeros for the others.

        After k equal readings the next differs with chance 1 / (k + 1). Where that is too likely
        to ignore, the other sensors' spread and the value's own size are the only hints.
        """
        scaling = self.scaling
        unsure = ~scaling.modelled & ((self.layout.grid.count().to_numpy() + 1) * 2 * tail < 1)
        if not unsure.any():
            return np.zeros(len(unsure))
        spreads = mean_and_spread(self.layout.grid.to_numpy())[1][scaling.modelled]
        usual = np.median(spreads) if len(spreads) else 0.0
        apart = -NormalDist().inv_cdf(tail) * np.sqrt(2) * usual
        return np.where(unsure, np.maximum(np.abs(scaling.center), apart), 0.0)

    def _in_units(self, values: Array, shift: Array | float = 0.0) -> pd.DataFrame:
        restored = self.scaling.to_units(values[:, : self.scaling.modelled.sum()])
        restored += shift
        return self.layout.at_rows(np.maximum(restored, 0.0, out=restored, where=self._floored))

    def _unitless(self, values: Array, elsewhere: float = np.nan) -> pd.DataFrame:
        return self.layout.at_rows(self.scaling.widen(values, elsewhere))

    def _keep_readings(self, estimate: pd.DataFrame) -> pd.DataFrame:
        readings = self.layout.table.to_numpy()
        kept = np.where(np.isnan(readings), estimate.to_numpy(), readings)
        return pd.DataFrame(kept, estimate.index, estimate.columns, copy=False)
