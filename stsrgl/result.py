"""A fit, in the table's own labels and units."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.candidates import Candidates, arrows_in, edges_in
from stsrgl.companions.aligning import aligned, continued
from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.faults.accepting import NONE_ACCEPTED, Accepted, accept, labelled
from stsrgl.intake.layout import Layout
from stsrgl.intake.new_rows import lay_out_for
from stsrgl.intake.timeline import following_labels
from stsrgl.phrases import counted
from stsrgl.problem import Array, Method, Posterior, Scaling, Snapshot, mean_and_spread
from stsrgl.sensor_kinds import quantity_table
from stsrgl.settings import Setting, Settings
from stsrgl.solvers.algebra import laplacian_of
from stsrgl.tables import check_size

if TYPE_CHECKING:
    import networkx as nx
    import plotly.graph_objects as go

    from stsrgl.data.dataset import Dataset

_LEVEL = Setting("level", 0.9, "Level", "Share of readings inside.", float, 0.01, 0.9999)
_COUNT = Setting("count", 1, "Draws", "Number of plausible tables.", int, 1, 100_000)
_SEED = Setting("seed", 0, "Seed", "Picks the draws.", int, 0, 2**32)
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
class Fit:
    """What a method made of a table. Everything is computed on first use.

    A (T, n) table has the rows and columns that the caller gave, and an (n, n) one is labelled by
    sensor. Each is the caller's to edit: none is computed from another.
    """

    layout: Layout
    method: Method
    settings: Settings
    requested: Settings  # as they were asked for, with None for each that the method then chose
    scaling: Scaling
    snapshot: Snapshot
    trace: tuple[Mapping[str, Any], ...] = ()  # one row of `history` per iteration
    accepted: Accepted = NONE_ACCEPTED  # the faults whose readings the layout lacks
    companions: Dataset | None = None  # the other variables that it was given, on the grid's rows
    joint: Fit | None = None  # of the table and the companions that pay; it makes the fills

    def __repr__(self) -> str:
        steps, sensors = self.on_grid.table.shape
        size = f"{counted(steps, 'step')} × {counted(sensors, 'sensor')}"
        return f"<Fit of {size} by {self.method.name!r}>"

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
        return table.mask(table.isna(), replace(self).replaced.to_numpy())

    @cached_property
    def on_grid(self) -> Fit:
        """The same fit with a row for every time step, absent or not, and a column per sensor."""
        return self if self.layout.is_plain else self._relaid(self.layout.with_every_step())

    @cached_property
    def denoised(self) -> pd.DataFrame:
        """(T, n) the model's signal in every cell."""
        return self._in_units(self._signal)

    @cached_property
    def filled(self) -> pd.DataFrame:
        """(T, n) the readings, untouched, with the gaps filled."""
        return self._keep_readings(self._in_units(self._signal))

    @cached_property
    def laplacian(self) -> pd.DataFrame:
        """(n, n) D − W for the learned edge weights W."""
        return self._square(self._laplacian)

    @cached_property
    def transitions(self) -> dict[int, pd.DataFrame]:
        """(n, n) per lag: `transitions[k].loc[i, j]` is the effect of j at t−k on i at t."""
        return {lag: self._square(matrix) for lag, matrix in enumerate(self._transitions, start=1)}

    @property
    def transition(self) -> pd.DataFrame:
        """(n, n) the lag-1 matrix."""
        return self.transitions[1]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per undirected edge: source, target, weight, partial_correlation and chance."""
        if self._links:
            return self._named(self._links.edges)
        return self._named(edges_in(self._laplacian, self.snapshot.precision))

    @cached_property
    def arrows(self) -> pd.DataFrame:
        """A row per arrow, self-loops included: source, target, lag, weight and chance.

        `lower` and `upper` bound the weight with a probability of 90%.
        """
        return self._named(self._links.arrows if self._links else arrows_in(self._transitions))

    def with_false_share(self, share: float) -> Fit:
        """The same fit with more or fewer links. Nothing is refitted.

        Args:
            share: The share of false links to accept, among the edges and among the arrows.

        Returns:
            A fit whose graphs hold the likeliest links, as many as that share allows.
        """
        if self.snapshot.links is None:
            raise InputError('This fit has no chances for its links. A new one by "em" has them.')
        settings, requested = (
            each.replace(false_share=share) for each in (self.settings, self.requested)
        )
        return self._relaid(self.layout, settings=settings, requested=requested)

    @cached_property
    def undirected(self) -> nx.Graph:
        """Which sensors move together; each edge carries its row of `edges`."""
        import networkx as nx  # slow to import, and most fits never need it

        graph = nx.empty_graph(list(self._sensors))
        graph.update(nx.from_pandas_edgelist(replace(self).edges, edge_attr=True))
        return graph

    @cached_property
    def directed(self) -> nx.DiGraph:
        """Who leads whom. An arrow has `lag_k` per lag, and its strongest row of `arrows`."""
        import networkx as nx

        graph = nx.empty_graph(list(self._sensors), nx.DiGraph)
        weakest_first = replace(self).arrows.sort_values("weight", key=abs)
        for arrow in weakest_first.to_dict("records"):
            ends, by_lag = (arrow.pop("source"), arrow.pop("target")), f"lag_{arrow['lag']}"
            graph.add_edge(*ends, **arrow, **{by_lag: arrow["weight"]})
        return graph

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
        return list(self._sensors[np.isnan(self.scaling.center) & ~self._has_readings])

    @cached_property
    def quantities(self) -> pd.DataFrame:
        """A row per sensor: its `kind`, `lower`, `upper` and `reason`."""
        if not self.method.scales_itself:
            raise self._beyond_method("infer what the sensors measure")
        table = self.layout.with_every_step().table
        return quantity_table(table, self.scaling, self.snapshot.quantities)

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        """(T, n) True at the readings that the model ignores, as codes or glitches."""
        aside = self.snapshot.aside
        wide = np.zeros(self.layout.grid.shape) if aside is None else self.scaling.widen(aside, 0.0)
        return self.layout.at_rows(wide > 0)

    @property
    def cleaned(self) -> Fit:
        """The same fit, with the readings that it set aside as gaps, and so filled."""
        aside = replace(self).set_aside.to_numpy()
        if not aside.any():
            return self
        return self._relaid(replace(self.layout, table=self.layout.table.mask(aside)))

    @cached_property
    def uncorrected(self) -> pd.DataFrame:
        """(T, n) like `filled`, but with the linear model's own fills."""
        return self._keep_readings(self._in_units(self._filling.posterior.uncorrected()))

    @property
    def nonnegative(self) -> list[Hashable]:
        """The columns whose fills and bounds are floored at zero."""
        return list(self._sensors[self._floored])

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user should know about this fit, in sentences."""
        unknown, read = np.isnan(self.scaling.center), self._has_readings
        constant = self._sensors[~self.scaling.modelled & ~unknown]
        by_column = {
            "No readings, so left empty": self.empty,
            "New to the model, so left as given": list(self._sensors[unknown & read]),
            "No readings in these rows, so filled throughout": list(
                self._sensors[~unknown & ~read]
            ),
            "Only one value, which also fills the gaps": list(constant),
        }
        named = [f"{why}: {', '.join(map(str, who))}." for why, who in by_column.items() if who]
        return (
            *self.layout.doubts,
            *named,
            *self._codes_notes(),
            *self.layout.notes,
            *self.snapshot.notes,
        )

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

    def forecast(self, steps: int = 1, level: float = 0.9) -> Forecast:
        """The rows after the table's last, on its calendar.

        Args:
            steps: How many time steps to look ahead.
            level: The probability that a reading lies within its interval.

        Returns:
            (steps, n) `values`, `lower` and `upper`, with a column per sensor.
        """
        _STEPS.check(steps)
        grid = self.layout.grid
        check_size(len(grid) + steps, len(self._sensors))
        future = pd.DataFrame(np.nan, following_labels(grid.index, int(steps)), grid.columns)
        rows = len(grid) + np.arange(len(future))
        ahead = self._applied(Layout(future, pd.concat([grid, future]), rows))
        return Forecast(ahead.filled, *ahead.interval(level))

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

    def _relaid(self, layout: Layout, **changes: Any) -> Fit:
        """A fit of the same grid, which is spared solving it again."""
        other = replace(self, layout=layout, **changes)
        if "posterior" in vars(self):
            vars(other)["posterior"] = self.posterior
        return other

    @cached_property
    def posterior(self) -> Posterior:
        """The method's own answers, as arrays over the modelled sensors."""
        if self.method.posterior is None:
            raise self._beyond_method("give uncertainty or carry over to new rows")
        problem = replace(self.scaling.problem(self.layout.grid), was_fitted=bool(self.trace))
        return self.method.posterior(problem, self.settings, self.snapshot)

    @property
    def _filling(self) -> Fit:
        """The fit whose first modelled columns give the fills."""
        return self.joint or self

    @property
    def _sensors(self) -> pd.Index:
        return self.layout.grid.columns

    @property
    def _has_readings(self) -> Array:
        return self.layout.with_every_step().table.notna().any().to_numpy()

    @property
    def _signal(self) -> Array:
        return self._estimated(self._filling.snapshot.signal, "fill gaps")

    @cached_property
    def _links(self) -> Candidates | None:
        links = self.snapshot.links
        return links and links.accepted(vars(self.settings)["false_share"])

    @property
    def _laplacian(self) -> Array:
        if not self._links:
            return self._estimated(self.snapshot.laplacian, "learn an undirected graph")
        edges, weights = self._links.edges, np.zeros((self.scaling.modelled.sum(),) * 2)
        weights[edges["source"], edges["target"]] = edges["weight"]
        return laplacian_of(weights + weights.T)

    @property
    def _transitions(self) -> Array:
        if not self._links:
            return self._estimated(self.snapshot.transitions, "learn a directed graph")
        arrows, n = self._links.arrows, self.scaling.modelled.sum()
        stack = np.zeros((self._links.lags, n, n))
        stack[arrows["lag"] - 1, arrows["target"], arrows["source"]] = arrows["weight"]
        return stack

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

    def _codes_notes(self) -> list[str]:
        aside = self.snapshot.aside
        if aside is None or not aside.any():
            return []
        modelled = self.scaling.modelled
        values = pd.Series(self.layout.grid.to_numpy()[:, modelled][aside]).value_counts().index
        sensors = ", ".join(map(str, self._sensors[modelled][aside.any(axis=0)]))
        return [
            f"Taken for codes or glitches, and kept out of the model: "
            f"{counted(aside.sum(), 'reading')} such as {values[0]:g}, at {sensors}."
        ]

    def _beyond_method(self, task: str) -> InputError:
        return InputError(f'Method "{self.method.name}" does not {task}. Method "em" does.')

    def _estimated(self, array: Array | None, task: str) -> Array:
        if array is None:
            raise self._beyond_method(task)
        return array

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

    def _named(self, links: pd.DataFrame) -> pd.DataFrame:
        sensors = self._sensors[self.scaling.modelled]
        return links.assign(**{end: sensors[links[end].to_numpy()] for end in ("source", "target")})

    def _square(self, matrix: Array) -> pd.DataFrame:
        wide = self.scaling.widen(self.scaling.widen(matrix.T, 0.0).T, 0.0)
        return pd.DataFrame(wide, self._sensors, self._sensors, copy=False)
