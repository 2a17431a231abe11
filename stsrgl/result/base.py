"""What a fit is made of, and the table that it was made from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.data.dataset import Dataset
from stsrgl.faults.accepting import NONE_ACCEPTED, Accepted, labelled
from stsrgl.intake.layout import Layout
from stsrgl.problem import Array, Method, Posterior, Scaling, Snapshot
from stsrgl.sensor_kinds import quantity_table
from stsrgl.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class FitBase:
    layout: Layout
    method: Method
    settings: Settings
    requested: Settings  # as they were asked for, with None for each that the method then chose
    scaling: Scaling
    snapshot: Snapshot
    trace: tuple[Mapping[str, Any], ...] = ()  # one row of `history` per iteration
    accepted: Accepted = NONE_ACCEPTED  # the faults whose readings the layout lacks
    companions: Dataset | None = None  # the other variables that it was given, on the grid's rows
    joint: Self | None = None  # of the table and the companions that pay; it makes the fills

    @cached_property
    def table(self) -> pd.DataFrame:
        """(T, n) the readings as given, with NaN in the gaps and in the accepted faults."""
        return self.layout.table.copy(deep=False)

    @cached_property
    def faults(self) -> pd.DataFrame:
        """A row per accepted fault, as from `find_faults`."""
        return labelled(self.layout, self.accepted.spans)

    @cached_property
    def replaced(self) -> pd.DataFrame:
        """(T, n) the readings in the accepted faults, and NaN elsewhere."""
        return self.layout.at_rows(self.accepted.on(self.layout))

    @cached_property
    def original(self) -> pd.DataFrame:
        """(T, n) the readings as given, those in the accepted faults included."""
        table = self.layout.table
        return table.mask(table.isna(), self._unedited.replaced.to_numpy())

    @cached_property
    def on_grid(self) -> Self:
        """The same fit with a row for every time step, absent or not, and a column per sensor."""
        return self if self.layout.is_plain else self._relaid(self.layout.with_every_step())

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row per iteration: the stage, the objective and each block's relative change."""
        return pd.DataFrame(list(self.trace))

    @property
    def converged(self) -> bool:
        """Whether the method met its tolerance before its last allowed iteration."""
        return self.snapshot.converged

    @property
    def empty(self) -> list[Hashable]:
        """The columns with no readings, which stay empty."""
        return list(self._sensors[np.isnan(self.scaling.center) & ~self.layout.has_readings])

    @cached_property
    def quantities(self) -> pd.DataFrame:
        """A row per sensor: its `kind`, `lower`, `upper` and `reason`."""
        if not self.method.scales_itself:
            raise self.method.refusal("infer what the sensors measure")
        table = self.layout.with_every_step().table
        return quantity_table(table, self.scaling, self.snapshot.quantities)

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        """(T, n) True at the readings that the model ignores, as codes or glitches."""
        aside = self.snapshot.aside
        wide = np.zeros(self.layout.grid.shape) if aside is None else self.scaling.widen(aside, 0.0)
        return self.layout.at_rows(wide > 0)

    @property
    def cleaned(self) -> Self:
        """The same fit, with the readings that it set aside as gaps, and so filled."""
        aside = self._unedited.set_aside.to_numpy()
        if not aside.any():
            return self
        return self._relaid(replace(self.layout, table=self.layout.table.mask(aside)))

    @cached_property
    def posterior(self) -> Posterior:
        """The method's own answers, as arrays over the modelled sensors."""
        if self.method.posterior is None:
            raise self.method.refusal("give uncertainty or carry over to new rows")
        problem = replace(self.scaling.problem(self.layout.grid), was_fitted=bool(self.trace))
        return self.method.posterior(problem, self.settings, self.snapshot)

    def _relaid(self, layout: Layout, **changes: Any) -> Self:
        """A fit of the same grid, which is spared solving it again."""
        other = replace(self, layout=layout, **changes)
        if "posterior" in vars(self):
            vars(other)["posterior"] = self.posterior
        return other

    @property
    def _unedited(self) -> Self:
        """A copy that has handed out no tables, since a caller may have edited this one's."""
        return replace(self)

    @property
    def _sensors(self) -> pd.Index:
        return self.layout.grid.columns

    def _estimated(self, array: Array | None, task: str) -> Array:
        if array is None:
            raise self.method.refusal(task)
        return array
