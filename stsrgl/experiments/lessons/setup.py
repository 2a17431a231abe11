"""A lesson's data, damage and settings, in the terms that Explore can repeat."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from propcache.api import cached_property

from stsrgl.api import configure, stream
from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import sample
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import f_score, hidden_error, scored_laplacian
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.settings import Settings
from stsrgl.solvers.algebra import weights_of

T = TypeVar("T")
# An experiment yields the share that is done, so that it can be stopped, and returns its result.
Experiment = Generator[float, None, T]

STATIONS = "us_stations_2025"
MIDWEST = {
    "USW00094958": "Ord",
    "USW00094949": "Hastings",
    "USW00094950": "Mitchell",
    "USW00094978": "Tekamah",
    "USW00094991": "Lamoni",
    "USW00094989": "Ames",
    "USW00093989": "Quincy",
    "USW00094994": "Boscobel",
    "USW00093822": "Springfield",
    "USW00094860": "Grand Rapids",
    "USW00094895": "Muncie",
    "USW00094830": "Toledo",
}
UNDAMAGED = Damage(sampling_rate=1.0, noise_variance=0.0)


@dataclass(frozen=True)
class Setup:
    source: str | Synthetic  # a sample's name, or a recipe
    settings: Settings
    damage: Damage = UNDAMAGED
    rows: tuple[int, int] | None = None
    sensors: tuple[str, ...] = ()  # none means all

    def dataset(self) -> Dataset:
        rows = slice(*self.rows) if self.rows else slice(None)
        return whole_dataset(self.source).subset(rows, self.sensors or None)

    def tuned(self, **changes: Any) -> "Setup":
        return replace(self, settings=self.settings.replace(**changes))


@dataclass(frozen=True)
class EdgeMarks:
    """Learned edges against true ones. Weights under 5% of the largest count as absent."""

    found: int
    missed: int
    false: int
    f_score: float


@dataclass(frozen=True, eq=False)
class Outcome:
    """A finished fit, with what it was given."""

    setup: Setup
    dataset: Dataset
    damaged: Damaged
    fit: Fit

    @property
    def repeatable(self) -> Setup:
        """The set-up for Explore, which would make its own choices before applying fixed ones."""
        untouched = self.setup.settings == configure(self.setup.settings.method)
        return self.setup if untouched else replace(self.setup, settings=self.fit.settings)

    @property
    def weights(self) -> Array:
        return weights_of(self.fit.laplacian.to_numpy())

    @property
    def leads(self) -> Array:
        """The lag-1 matrix without each sensor's effect on itself."""
        transition = self.fit.transition.to_numpy()
        return transition - np.diag(np.diag(transition))

    @property
    def edges(self) -> int:
        return len(self.fit.edges)

    @property
    def total_weight(self) -> float:
        return float(self.weights.sum() / 2)

    @property
    def arrows(self) -> int:
        return int(np.count_nonzero(self.leads))

    @cached_property
    def error(self) -> float:
        return hidden_error(self.damaged, self.fit.filled)

    @cached_property
    def clear_weights(self) -> Array:
        """The edge weights that the scores count."""
        return weights_of(scored_laplacian(self.fit.laplacian.to_numpy()))

    @property
    def true_weights(self) -> Array:
        assert self.dataset.laplacian is not None
        return weights_of(self.dataset.laplacian.to_numpy())

    @cached_property
    def marks(self) -> EdgeMarks:
        true, learned = (np.triu(each, 1) != 0 for each in (self.true_weights, self.clear_weights))
        counts = (int(each.sum()) for each in (true & learned, true & ~learned, learned & ~true))
        found, missed, false = counts
        return EdgeMarks(found, missed, false, f_score(true, learned))


def run(setup: Setup, part: int = 0, parts: int = 1) -> Experiment[Outcome]:
    """Fit one set-up, as one of an experiment's equal `parts`."""
    dataset = setup.dataset()
    damaged = damage(dataset.values, setup.damage)
    for fit in stream(damaged.table, settings=setup.settings):
        yield (part + (fit.snapshot.progress or 0.0)) / parts
    return Outcome(setup, dataset, damaged, fit)


def run_all(setups: dict[T, Setup]) -> Experiment[dict[T, Outcome]]:
    outcomes = {}
    for part, (name, setup) in enumerate(setups.items()):
        outcomes[name] = yield from run(setup, part, len(setups))
    return outcomes


@lru_cache(maxsize=16)
def whole_dataset(source: str | Synthetic) -> Dataset:
    """A source's table. The Midwest's stations go by their towns, which fit on a map."""
    if isinstance(source, Synthetic):
        return generate(source)
    dataset = sample(source)
    towns = [MIDWEST.get(str(station), name) for station, name in dataset.nodes["name"].items()]
    return replace(dataset, values=dataset.values.copy(), nodes=dataset.nodes.assign(name=towns))
