"""A fit, in the table's own labels and units."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.errors import InputError
from stsrgl.problem import Array, Method, Posterior, Scaling, Snapshot
from stsrgl.settings import Setting, Settings
from stsrgl.tables import as_table, check_same_step, check_size, following_labels

if TYPE_CHECKING:
    import networkx as nx

_LEVEL = Setting("level", 0.9, "Level", "Share of readings inside.", float, 0.01, 0.9999)
_COUNT = Setting("count", 1, "Draws", "Number of plausible tables.", int, 1, 100_000)
_SEED = Setting("seed", 0, "Seed", "Picks the draws.", int, 0, 2**32)
_STEPS = Setting("steps", 1, "Steps", "Steps to forecast.", int, 1, 100_000)


@dataclass(frozen=True, eq=False)
class Forecast:
    """The next steps of every sensor, with an interval."""

    values: pd.DataFrame
    lower: pd.DataFrame
    upper: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What a method made of a table. Everything is computed on first use."""

    table: pd.DataFrame
    method: Method
    settings: Settings
    scaling: Scaling
    snapshot: Snapshot
    trace: tuple[Mapping[str, Any], ...] = ()  # one row of `history` per iteration

    def __repr__(self) -> str:
        steps, sensors = self.table.shape
        return f"<Fit of {steps} steps × {sensors} sensors by {self.method.name!r}>"

    @cached_property
    def denoised(self) -> pd.DataFrame:
        """The model's signal in every cell."""
        return self._in_units(self._estimated(self.snapshot.signal, "fill gaps"))

    @cached_property
    def filled(self) -> pd.DataFrame:
        """The readings, untouched, with the gaps filled."""
        return self._keep_readings(self.denoised)

    @cached_property
    def laplacian(self) -> pd.DataFrame:
        """D − W for the learned edge weights W."""
        return self._square(self._estimated(self.snapshot.laplacian, "learn an undirected graph"))

    @cached_property
    def transitions(self) -> dict[int, pd.DataFrame]:
        """Each lag's matrix: `transitions[k].loc[i, j]` is the effect of j at t−k on i at t."""
        stack = self._estimated(self.snapshot.transitions, "learn a directed graph")
        return {lag: self._square(matrix) for lag, matrix in enumerate(stack, start=1)}

    @property
    def transition(self) -> pd.DataFrame:
        """The lag-1 matrix."""
        return self.transitions[1]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The undirected edges: source, target, weight and partial_correlation."""
        laplacian = self.laplacian.to_numpy()
        given = self.snapshot.precision
        precision = laplacian if given is None else self._square(given).to_numpy()
        first, second = np.nonzero(np.triu(laplacian, 1))
        spread = np.sqrt(np.abs(np.diag(precision)))
        return pd.DataFrame(
            {
                "source": self._sensors[first],
                "target": self._sensors[second],
                "weight": -laplacian[first, second],
                "partial_correlation": -precision[first, second] / spread[first] / spread[second],
            }
        )

    @cached_property
    def arrows(self) -> pd.DataFrame:
        """The directed edges, self-loops included: source, target, lag and weight."""
        stack = np.stack([matrix.to_numpy() for matrix in self.transitions.values()])
        lag, target, source = np.nonzero(stack)
        return pd.DataFrame(
            {
                "source": self._sensors[source],
                "target": self._sensors[target],
                "lag": lag + 1,
                "weight": stack[lag, target, source],
            }
        )

    @cached_property
    def undirected(self) -> nx.Graph:
        """Which sensors move together; edges carry `weight` and `partial_correlation`."""
        import networkx as nx  # slow to import, and most fits never need it

        graph = nx.empty_graph(list(self._sensors))
        graph.update(nx.from_pandas_edgelist(self.edges, edge_attr=True))
        return graph

    @cached_property
    def directed(self) -> nx.DiGraph:
        """Who leads whom. An arrow has `lag_k` per lag, and its strongest `weight` and `lag`."""
        import networkx as nx

        graph = nx.empty_graph(list(self._sensors), nx.DiGraph)
        weakest_first = self.arrows.sort_values("weight", key=abs)
        for source, target, lag, weight in weakest_first.itertuples(index=False):
            graph.add_edge(source, target, weight=weight, lag=lag, **{f"lag_{lag}": weight})
        return graph

    @cached_property
    def history(self) -> pd.DataFrame:
        """Per iteration: the stage, the objective and each block's relative change."""
        return pd.DataFrame(list(self.trace))

    @property
    def converged(self) -> bool:
        return self.snapshot.converged

    @property
    def empty(self) -> list[Hashable]:
        """The columns with no readings, which stay empty."""
        return list(self._sensors[np.isnan(self.scaling.center)])

    @property
    def nonnegative(self) -> list[Hashable]:
        """The columns whose fills and bounds are floored at zero."""
        return list(self._sensors[self._floored])

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user should know about this fit, in sentences."""
        constant = self._sensors[~self.scaling.modelled & ~np.isnan(self.scaling.center)]
        by_column = {
            "No readings, so left empty": self.empty,
            "Only one value, which also fills the gaps": list(constant),
        }
        named = [f"{why}: {', '.join(map(str, who))}." for why, who in by_column.items() if who]
        return (*named, *self.snapshot.notes)

    def interval(self, level: float = 0.9) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Lower and upper bounds that hold a reading in each cell with probability `level`."""
        _LEVEL.check(level)
        posterior, tail = self._posterior, (1 - level) / 2
        slack = self._constant_slack(tail)
        lower = self._in_units(posterior.quantile(tail), -slack)
        return lower, self._in_units(posterior.quantile(1 - tail), slack)

    def draws(self, count: int = 5, seed: int = 0) -> list[pd.DataFrame]:
        """Plausible complete tables, for multiple imputation. Readings are untouched."""
        return list(self.iter_draws(count, seed))

    def iter_draws(self, count: int = 5, seed: int = 0) -> Iterator[pd.DataFrame]:
        """The tables of `draws`, one at a time."""
        _COUNT.check(count)
        _SEED.check(seed)
        drawn = self._posterior.draws(int(count), int(seed))
        return (self._keep_readings(self._in_units(values)) for values in drawn)

    def forecast(self, steps: int = 1, level: float = 0.9) -> Forecast:
        """The next `steps` rows, with an interval."""
        _STEPS.check(steps)
        check_size(len(self.table) + steps, len(self._sensors))
        future = pd.DataFrame(
            np.nan, following_labels(self.table.index, int(steps)), self.table.columns
        )
        longer = self.apply(pd.concat([self.table, future]))
        parts = (longer.filled, *longer.interval(level))
        return Forecast(*(part.iloc[len(self.table) :] for part in parts))

    @cached_property
    def surprise(self) -> pd.DataFrame:
        """Each reading's z-score against what all the other readings say; NaN in the gaps."""
        return self._unitless(self._posterior.surprise())

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """One-step prediction errors on the model's scale; NaN in the gaps."""
        return self._unitless(self._posterior.residuals())

    def influence(self, row: int, sensor: Hashable) -> pd.DataFrame:
        """The weight of every reading in the estimate for `sensor` at row number `row`."""
        modelled = self._sensors[self.scaling.modelled]
        if sensor not in modelled or not 0 <= row < len(self.table):
            raise InputError(f"The model has no cell for {sensor!r} at row {row}.")
        return self._unitless(self._posterior.influence(row, modelled.get_loc(sensor)), 0.0)

    def apply(self, data: Any) -> Fit:
        """Use this model, without refitting, on other rows of the same sensors."""
        table = as_table(data)
        if not isinstance(data, pd.DataFrame) and table.shape[1] == len(self._sensors):
            table.columns = self._sensors
        unknown = table.columns.difference(self._sensors)
        if len(unknown):
            raise InputError(f"The model has no sensor {unknown[0]!r}. Drop it, or fit again.")
        check_same_step(self.table.index, table.index)
        moved = replace(self, table=table.reindex(columns=self._sensors), trace=())
        posterior = moved._posterior
        applied = replace(moved, snapshot=replace(self.snapshot, signal=posterior.signal()))
        vars(applied)["_posterior"] = posterior  # already solved, so spare the new Fit the work
        return applied

    @cached_property
    def _posterior(self) -> Posterior:
        if self.method.posterior is None:
            raise self._beyond_method("give uncertainty or carry over to new rows")
        problem = self.scaling.problem(self.table)
        return self.method.posterior(problem, self.settings, self.snapshot)

    @property
    def _sensors(self) -> pd.Index:
        return self.table.columns

    @property
    def _floored(self) -> Array:
        flags = self.snapshot.nonnegative
        if flags is None:
            return np.zeros(len(self._sensors), bool)
        # A sensor with one value says nothing of its kind, so it goes with the majority.
        constants = ~self.scaling.modelled & (self.scaling.center >= 0)
        return (self.scaling.widen(flags, 0.0) > 0) | (constants & (2 * flags.sum() > len(flags)))

    def _beyond_method(self, task: str) -> InputError:
        return InputError(f'Method "{self.method.name}" does not {task}. Method "em" does.')

    def _estimated(self, array: Array | None, task: str) -> Array:
        if array is None:
            raise self._beyond_method(task)
        return array

    def _labelled(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self.table.index, self._sensors, copy=False)

    def _constant_slack(self, tail: float) -> Array:
        """Half-widths for the sensors that only ever read one value, and zeros for the others.

        After k equal readings the next differs with chance 1 / (k + 1). Where that is too likely
        to ignore, the other sensors' spread and the value's own size are the only hints.
        """
        scaling = self.scaling
        unsure = ~scaling.modelled & ((self.table.count().to_numpy() + 1) * 2 * tail < 1)
        usual = np.median(scaling.scale[scaling.modelled]) if scaling.modelled.any() else 0.0
        apart = -NormalDist().inv_cdf(tail) * np.sqrt(2) * usual
        return np.where(unsure, np.maximum(np.abs(scaling.center), apart), 0.0)

    def _in_units(self, values: Array, shift: Array | float = 0.0) -> pd.DataFrame:
        restored = self.scaling.to_units(values)
        restored += shift
        return self._labelled(np.maximum(restored, 0.0, out=restored, where=self._floored))

    def _unitless(self, values: Array, elsewhere: float = np.nan) -> pd.DataFrame:
        return self._labelled(self.scaling.widen(values, elsewhere))

    def _keep_readings(self, estimate: pd.DataFrame) -> pd.DataFrame:
        readings = self.table.to_numpy()
        return self._labelled(np.where(np.isnan(readings), estimate.to_numpy(), readings))

    def _square(self, matrix: Array) -> pd.DataFrame:
        wide = self.scaling.widen(self.scaling.widen(matrix.T, 0.0).T, 0.0)
        return pd.DataFrame(wide, self._sensors, self._sensors, copy=False)
