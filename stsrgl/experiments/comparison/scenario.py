"""The data of a comparison: what each run is scored on, and what tuning may see instead."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.errors import InputError
from stsrgl.experiments.scores import Rule
from stsrgl.holdout import gap_shaped
from stsrgl.problem import Estimand
from stsrgl.tables import as_table, check_size

DATA_PARAMETERS = ("noise_variance", "sampling_rate", "steps_per_sensor")
MAX_RUNS = 1_000
_PRACTICE_RUN = MAX_RUNS  # one past the last run that can be scored
_PRACTICE_SHARE = 0.1

Seeded = TypeVar("Seeded", Damage, Synthetic)


@dataclass(frozen=True, eq=False)
class Draw:
    """One damaged table, with the truth behind it and the graph that methods may be given."""

    dataset: Dataset
    damaged: Damaged
    graph: pd.DataFrame | None


@dataclass(frozen=True, eq=False)
class Scenario:
    """Data and damage. Each run damages afresh, and for a `Synthetic` source draws a new graph.

    `give_graph` hands the source's known undirected graph to the methods that take one.
    `knocked_out` and `equal_rows` are those of `damage`; `rule` is the graph-scoring rule.
    """

    source: Dataset | Synthetic
    damage: Damage = field(default_factory=Damage)
    give_graph: bool = False
    knocked_out: tuple[tuple[Hashable, int, int], ...] = ()
    equal_rows: bool = False
    rule: Rule = "relative"

    def __post_init__(self) -> None:
        if not isinstance(self.source, Dataset | Synthetic):
            object.__setattr__(self, "source", Dataset("Table", as_table(self.source)))
        if self.give_graph and isinstance(self.source, Dataset) and self.source.laplacian is None:
            raise InputError("give_graph needs data with a known undirected graph.")

    @property
    def shape(self) -> tuple[int, int]:
        if isinstance(self.source, Synthetic):
            return self.source.steps, self.source.sensors
        return self.source.values.shape

    def at(self, parameter: str, value: float) -> "Scenario":
        """This scenario with one of DATA_PARAMETERS set to `value`."""
        if parameter != "steps_per_sensor":
            return replace(self, damage=self.damage.replace(**{parameter: value}))
        available, sensors = self.shape
        if not 0 < value < np.inf:
            raise InputError(f"T/n must be a number above zero, not {value:g}.")
        steps = max(2, round(value * sensors))
        if isinstance(self.source, Synthetic):
            check_size(steps, sensors)
            return replace(self, source=self.source.replace(steps=steps))
        if steps > available:
            raise InputError(
                f"T/n = {value:g} needs {steps:,} steps, and the table has {available:,}."
            )
        return replace(self, source=self.source.subset(slice(steps)))

    def draw(self, run: int) -> Draw:
        """What run number `run` is scored on. Run 0 uses the seeds as given."""
        source = self.source
        dataset = generate(_reseeded(source, run)) if isinstance(source, Synthetic) else source
        return self._damaged(dataset, run)

    def practises_on_own_readings(self, output: Estimand) -> bool:
        return output == "signal" and isinstance(self.source, Dataset)

    def practice(self, output: Estimand, scored: Draw) -> Draw:
        """Data to tune on, which holds neither a scored cell nor the scored graph."""
        if isinstance(self.source, Synthetic):
            return self.draw(_PRACTICE_RUN)
        if self.practises_on_own_readings(output):
            visible = scored.damaged.table
            rng = np.random.default_rng(self.damage.seed)
            cells = gap_shaped(visible.notna().to_numpy(), _PRACTICE_SHARE, rng)
            return Draw(Dataset("Practice", visible), Damaged.hiding(visible, cells), scored.graph)
        # Real data has no graph to tune against, so stand in a network of its size and gaps.
        steps, sensors = self.shape
        recipe = Synthetic("knn", max(sensors, 3), max(steps, 2))
        twin = generate(_reseeded(recipe, _PRACTICE_RUN))
        twin = twin.subset(slice(steps), list(twin.values.columns[:sensors]))
        gappy = twin.values.mask(self.source.values.isna().to_numpy())
        return self._damaged(replace(twin, values=gappy), _PRACTICE_RUN)

    def _damaged(self, dataset: Dataset, run: int) -> Draw:
        recipe = _reseeded(self.damage, run)
        damaged = damage(
            dataset.values, recipe, knocked_out=self.knocked_out, equal_rows=self.equal_rows
        )
        known = dataset.laplacian if self.give_graph else None
        return Draw(dataset, damaged, None if known is None else (-known).clip(lower=0))


def _reseeded(recipe: Seeded, run: int) -> Seeded:
    seeds = int(recipe.declarations()["seed"].high) + 1
    return recipe.replace(seed=(recipe.seed + run) % seeds)
