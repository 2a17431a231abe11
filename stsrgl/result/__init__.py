"""A fit, in the table's own labels and units.

`base` holds its parts, `fills` and `graphs` present them, and `Fit` adds other rows.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from stsrgl.companions.aligning import aligned, continued
from stsrgl.data.dataset import Dataset
from stsrgl.faults.accepting import accept
from stsrgl.intake.layout import Layout
from stsrgl.intake.new_rows import lay_out_ahead, lay_out_for
from stsrgl.phrases import table_size
from stsrgl.result.fills import FitFills
from stsrgl.result.graphs import FitGraphs
from stsrgl.result.notes import notes_on
from stsrgl.settings import Setting

if TYPE_CHECKING:
    import plotly.graph_objects as go

_STEPS = Setting("steps", 1, "Steps", "Steps to forecast.", int, 1, 100_000)
HELPED = "Filled with the help of"
_NO_COMPANIONS = "These rows lack the other variables that helped the model, so they fill alone."


@dataclass(frozen=True, eq=False)
class Forecast:
    """The next steps of every sensor, with an interval: three (steps, n) tables."""

    values: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Fit(FitFills, FitGraphs):
    """What a method made of a table. Everything is computed on first use.

    A (T, n) table has the rows and columns that the caller gave, and an (n, n) one is labelled by
    sensor. Each is the caller's to edit: none is computed from another.
    """

    def __repr__(self) -> str:
        return f"<Fit of {table_size(*self.on_grid.table.shape)} by {self.method.name!r}>"

    def _repr_html_(self) -> str:
        from stsrgl.figures.fit_card import fit_card

        return fit_card(self)

    def plot(
        self, sensors: Any = None, dataset: Dataset | None = None, level: float = 0.9
    ) -> go.Figure:
        """Draw the graphs, and some sensors' series with their fills.

        Args:
            sensors: A column's name, or a list of them. None takes the three with the most gaps.
            dataset: Adds the sensors' names, coordinates and unit.
            level: That of the band around the fills.

        Returns:
            A Plotly figure, which a notebook shows. Elsewhere, call its `show` or `write_html`.
        """
        from stsrgl.figures.overview import overview_figure  # Plotly is slow to import

        return overview_figure(self, sensors, dataset, level)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user should know about this fit, in sentences."""
        return tuple(notes_on(self))

    def forecast(self, steps: int = 1, level: float = 0.9) -> Forecast:
        """The rows after the table's last, on its calendar.

        Args:
            steps: How many time steps to look ahead.
            level: The probability that a reading lies within its interval.

        Returns:
            (steps, n) `values`, `lower` and `upper`, with a column per sensor.
        """
        _STEPS.check(steps)
        ahead = self._applied(lay_out_ahead(self.layout.grid, int(steps)))
        return Forecast(ahead.filled, *ahead.interval(level))

    def apply(self, data: Any, faults: pd.DataFrame | None = None, companions: Any = None) -> Fit:
        """Use this model, without refitting, on other rows of the same sensors.

        Args:
            data: A table as for `fit`, with the same step and units. Rows that follow the fitted
                ones are filled with that history in view. A sensor that is missing is filled
                throughout, and a new one is left as it is. An array needs every sensor, in order.
            faults: Rows of `find_faults(data)` to accept and refill.
            companions: The other variables on these rows, as for `fit`.

        Returns:
            A fit of those rows, with the model's sensors first.
        """
        layout, accepted = accept(lay_out_for(self.layout, data), faults)
        applied = self._applied(layout)._relaid(layout, accepted=accepted)
        if self.joint is None or (companions is None and applied.joint):
            return applied
        given = aligned(companions, layout.with_every_step().table)
        fitted = self.joint.layout.grid
        count = fitted.columns.isin(self._sensors.to_flat_index()).sum()
        both = given and continued(fitted, count, layout, given)
        doubts = (*layout.doubts, *(both.doubts if both else [_NO_COMPANIONS]))
        joint = self.joint._applied(both) if both else None
        applied = applied._relaid(replace(layout, doubts=doubts), companions=given, joint=joint)
        notes = tuple(each for each in self.snapshot.notes if joint or not each.startswith(HELPED))
        return applied._relaid(applied.layout, snapshot=replace(applied.snapshot, notes=notes))

    def _applied(self, layout: Layout) -> Fit:
        if layout.grid.equals(self.layout.grid):
            return self._relaid(layout)
        scaling = self.scaling.padded(layout.grid.shape[1])
        moved = replace(self, layout=layout, scaling=scaling, trace=(), companions=None, joint=None)
        return moved._relaid(layout, snapshot=moved.posterior.applied(self.snapshot))
