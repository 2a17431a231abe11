"""What goes into a method and what comes out. Arrays are time × node, on the model's scale."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stsrgl.candidates import Candidates
from stsrgl.errors import InputError
from stsrgl.known_links import PLACES, KnownLinks
from stsrgl.quantity import FEW_READINGS, QUANTITIES, UNITS, Quantity, noted
from stsrgl.settings import Settings

Array = NDArray[Any]
Estimand = Literal["signal", "laplacian", "transition"]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A method's state after one iteration. What the method does not estimate is None."""

    iteration: int = 0
    signal: Array | None = None  # (T, n)
    laplacian: Array | None = None  # (n, n), D − W
    transitions: Array | None = None  # (lags, n, n); [k, i, j] is j at t−k−1 acting on i at t
    precision: Array | None = None  # (n, n), where partial correlations do not follow from D − W
    links: Candidates | None = None  # with their chances, in place of the three matrices
    objective: float | None = None
    changes: Mapping[str, float] = field(default_factory=dict)  # relative change of each Estimand
    stage: str = "Fitting"  # iterations count from the start of the whole run, across stages
    progress: float | None = None  # 0 to 1, where the method can tell
    converged: bool = False
    settings: Settings | None = None  # the values in use, where the method chose some
    quantities: tuple[Quantity, ...] = ()  # of each sensor, where the method respects them
    aside: Array | None = None  # (T, n) True at the readings that it took for codes or glitches
    model: Any = None  # of a type that is the method's own; what its Posterior needs
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.signal, self.laplacian, self.transitions, self.precision):
            if array is not None:
                array.flags.writeable = False

    @property
    def has_edges(self) -> bool:
        return self.links is not None or self.laplacian is not None

    @property
    def has_arrows(self) -> bool:
        return self.links is not None or self.transitions is not None


@dataclass(frozen=True, eq=False)
class Problem:
    """The readings that a method may see."""

    readings: Array  # (T, n), NaN = missing; every column of a table to fit has a reading
    index: pd.Index
    descriptions: tuple[str, ...] = ()  # each name, with what else is known, such as its unit
    quantities: tuple[Quantity | None, ...] = ()  # None where it is for the method to infer
    graph: Array | None = None  # (n, n) known edge weights, for methods that take a graph
    start: Snapshot | None = None  # a warm start, which a method may ignore
    live: bool = True  # whether anyone looks at the estimates before the last
    was_fitted: bool = False  # whether `start`, or a Posterior's model, is of these very readings
    sensors: Sequence[Hashable] = ()  # the columns' names, for a method whose settings name some
    skipped: Sequence[Hashable] = ()  # the names of the table's empty and constant columns
    places: Sequence[Any] = ()  # each column's entry under `PLACES`, or None
    known: KnownLinks | None = None  # what the settings say of links, once a method has read them


class Posterior(Protocol):
    """A fitted model's beliefs about one table."""

    def applied(self, snapshot: Snapshot) -> Snapshot:
        """The model's snapshot, with the signal and all else that is about this table."""

    def uncorrected(self) -> Array:
        """(T, n) the signal without the learned correction."""

    def quantile(self, probability: float) -> Array:
        """(T, n) quantile of a reading in each cell."""

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        """Whole plausible (T, n) tables of readings."""

    def surprise(self) -> Array:
        """(T, n) z-score of each reading against all the other readings; NaN in the gaps."""

    def influence(self, row: int, column: int) -> Array:
        """(T, n) weight of each reading in one cell's estimate."""

    def residuals(self) -> Array:
        """(T, n) one-step prediction errors, white if the model is right; NaN in the gaps."""

    def transitions(self) -> list[Array]:
        """The (lags, n, n) dynamics that forecast, faint effects included; a stack per cluster."""


@dataclass(frozen=True)
class ModelCodec:
    """How a saved run keeps `Snapshot.model`."""

    to_arrays: Callable[[Any], Mapping[str, Array]]
    from_arrays: Callable[[Mapping[str, Array]], Any]


@dataclass(frozen=True)
class Method:
    """One entry of the registry."""

    title: str
    family: str
    description: str
    equation: str  # LaTeX
    citation: str
    outputs: tuple[Estimand, ...]
    defaults: Settings
    run: Callable[[Problem, Any], Iterator[Snapshot]]  # gets settings of the type of `defaults`
    posterior: Callable[[Problem, Any, Snapshot], Posterior] | None = None
    takes_graph: bool = False
    # Values worth trying for each setting, so that a comparison can tune every method alike.
    tuning: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    codec: ModelCodec | None = None
    scales_itself: bool = False  # if so, it gets readings and gives estimates in the table's units

    @property
    def name(self) -> str:
        return self.defaults.method

    def refusal(self, task: str) -> InputError:
        """For a task that only other methods can do."""
        return InputError(f'Method "{self.name}" does not {task}. Method "em" does.')


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map between a table's units and the model's scale."""

    center: Array  # (all columns,) NaN for a column with no readings
    scale: Array  # (all columns,)
    modelled: Array  # (all columns,) False for the empty and constant columns that methods skip

    @classmethod
    def of(cls, table: pd.DataFrame, standardize: bool, in_units: bool = False) -> "Scaling":
        values = table.to_numpy()
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        modelled = highest > lowest if standardize else ~np.isnan(lowest)
        if in_units and modelled.any():
            # A few equal readings, such as dry days, do not show that a sensor never varies.
            counts = (~np.isnan(values)).sum(axis=0)
            like_others = (lowest >= lowest[modelled].min()) & (highest <= highest[modelled].max())
            modelled |= like_others & (counts < min(FEW_READINGS, counts.max() / 8))
        center, scale = mean_and_spread(values) if standardize and not in_units else (0.0, 1.0)
        return cls(np.where(modelled, center, lowest), np.where(modelled, scale, 1.0), modelled)

    def problem(self, table: pd.DataFrame) -> Problem:
        center, scale = self.center[self.modelled], self.scale[self.modelled]
        readings = table.to_numpy().view()
        if center.any() or (scale != 1).any() or not self.modelled.all():  # or else spare a copy
            readings = np.ascontiguousarray((readings[:, self.modelled] - center) / scale)
        readings.flags.writeable = False
        sensors = table.columns[self.modelled]
        names = list(map(str, sensors))
        units, wishes, places = (noted(table, key) for key in (UNITS, QUANTITIES, PLACES))
        return Problem(
            readings,
            table.index,
            sensors=sensors,
            skipped=table.columns[~self.modelled],
            places=[places.get(name) for name in names],
            descriptions=tuple(f"{name} {units.get(name, '')}" for name in names),
            quantities=tuple(
                Quantity.given(wishes[name]) if name in wishes else None for name in names
            ),
        )

    def padded(self, columns: int) -> "Scaling":
        """With further columns after these, of which the model knows nothing."""
        extra = (0, columns - len(self.center))
        center = np.pad(self.center, extra, constant_values=np.nan)
        scale = np.pad(self.scale, extra, constant_values=1)
        return Scaling(center, scale, np.pad(self.modelled, extra))

    def widen(self, values: Array, elsewhere: float) -> Array:
        """Put (..., modelled) values back among all the columns."""
        wide = np.full((*values.shape[:-1], len(self.modelled)), elsewhere, dtype=float)
        wide[..., self.modelled] = values
        return wide

    def to_units(self, values: Array) -> Array:
        return self.widen(values, 0.0) * self.scale + self.center


def mean_and_spread(values: Array) -> tuple[Array, Array]:
    """Of each column's readings. The spread is their standard deviation, or 1 if they are equal."""
    # Dividing by the size first keeps the squares from overflowing or vanishing.
    size = np.fmax.reduce(np.abs(values))
    size = np.where(size > 0, size, 1.0)
    missing, shrunk = np.isnan(values), values / size
    counts = np.maximum(len(values) - missing.sum(axis=0), 1)
    np.putmask(shrunk, missing, 0)
    mean = shrunk.sum(axis=0) / counts
    shrunk -= mean
    shrunk *= ~missing
    spread = np.sqrt(np.einsum("ij,ij->j", shrunk, shrunk) / counts)
    return mean * size, np.where(spread > 0, spread * size, 1.0)
