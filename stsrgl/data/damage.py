"""Add noise and faults to a table and hide readings on purpose, keeping track of which."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.data.planting import MIXED, caught, plant
from stsrgl.errors import InputError
from stsrgl.fault_rows import KINDS, fault_table
from stsrgl.gap_runs import cells_of_runs
from stsrgl.problem import Array
from stsrgl.settings import Declared, setting


@dataclass(frozen=True)
class Damage(Declared):
    """How to damage a table. The defaults are the paper's."""

    sampling_rate: float = setting(
        0.8, "Sampling rate", "The chance that each reading is kept.", low=0.05, high=1.0
    )
    noise_variance: float = setting(
        0.01,
        "Noise variance",
        "Noise added to every reading, as a share of its sensor's variance.",
        low=0,
        high=10,
        span=(0.0, 1.0),
    )
    outages: float = setting(
        0.0, "Sensor outages", "The share of cells lost in runs at one sensor.", low=0, high=0.8
    )
    blackouts: int = setting(
        0, "Blackouts", "Stretches in which no sensor reports.", low=0, high=1000, span=(0, 10)
    )
    gap_length: int = setting(
        15,
        "Outage length",
        "The typical number of steps in an outage or a blackout.",
        low=1,
        high=100_000,
        span=(1, 100),
    )
    deaths: int = setting(
        0, "Dying sensors", "Sensors that stop for good part-way.", low=0, high=10_000, span=(0, 10)
    )
    seed: int = setting(
        0, "Damage seed", "Picks the noise and the hidden cells.", low=0, high=2**31, span=(0, 99)
    )
    faults: int = setting(
        0, "Faulty sensors", "Sensors that get one fault each.", low=0, high=10_000, span=(0, 20)
    )
    fault_kind: str = setting(
        MIXED,
        "Kind of fault",
        "A spike of 5 standard deviations, a stuck value, a step of 1, or a drift up to 2.",
        choices=(MIXED, *KINDS),
    )


@dataclass(frozen=True, eq=False)
class Damaged:
    """`table` is all that a method may see. Only `hidden` cells are scored against `truth`.

    Cells that were really missing are NaN in `truth`, and never count as hidden.
    `planted` has a row for each fault in `table`, as from `find_faults`.
    """

    truth: pd.DataFrame
    table: pd.DataFrame
    hidden: Array
    planted: pd.DataFrame | None = None

    def caught(self, found: pd.DataFrame) -> pd.DataFrame:
        """The planted faults, with the share of each that is `flagged`, and `caught`."""
        planted = fault_table(self.table, []) if self.planted is None else self.planted
        return caught(self.table, planted, found)

    @classmethod
    def hiding(cls, truth: pd.DataFrame, cells: Array) -> "Damaged":
        return cls(truth, truth.mask(cells), cells & truth.notna().to_numpy())


def damage(
    truth: pd.DataFrame,
    recipe: Damage,
    *,
    knocked_out: Iterable[tuple[Hashable, int, int]] = (),
    equal_rows: bool = False,
) -> Damaged:
    """Damage a copy of `truth`.

    `knocked_out` lists further stretches to hide, as (sensor, first row, row after the last).
    `equal_rows` keeps the same number of cells at every step, as the paper's experiments do.
    """
    steps, sensors = shape = truth.shape
    # A stream each, so that moving one slider leaves the other kinds of damage where they were.
    noise, points, runs, dark, dying, faulty = np.random.default_rng([recipe.seed, 1]).spawn(6)
    chance = points.random(shape)
    if equal_rows:
        lost = chance.argsort(axis=1) >= round(recipe.sampling_rate * sensors)
    else:
        lost = chance >= recipe.sampling_rate
    if recipe.outages:
        lost |= _outages(shape, recipe.outages, recipe.gap_length, runs)
    length = min(recipe.gap_length, max(1, steps // 2))
    for first in dark.integers(0, steps - length + 1, recipe.blackouts):
        lost[first : first + length] = True
    for sensor in dying.permutation(sensors)[: recipe.deaths]:
        lost[round(dying.uniform(0.4, 0.8) * steps) :, sensor] = True
    for name, first, stop in knocked_out:
        if name in truth.columns:
            lost[max(first, 0) : max(stop, 0), truth.columns.get_loc(name)] = True

    spread = np.sqrt(recipe.noise_variance) * truth.std(ddof=0).to_numpy()
    table = (truth + spread * noise.standard_normal(shape)).mask(lost)
    if not table.notna().to_numpy().any():
        raise InputError("This damage leaves no readings. Raise the sampling rate, or hide less.")
    planted = None
    if recipe.faults:
        table, planted = plant(table, recipe.faults, recipe.fault_kind, faulty)
    return Damaged(truth, table, lost & truth.notna().to_numpy(), planted)


def _outages(shape: tuple[int, int], share: float, typical: int, rng: np.random.Generator) -> Array:
    steps, sensors = shape
    typical = min(typical, max(1, steps // 2))
    # Runs overlap, so covering a share p takes −log(1 − p) of the table in runs.
    count = round(-np.log1p(-share) * (steps + typical) * sensors / typical)
    where, when, how_long = rng.random((count, 3)).T
    length = np.maximum(1, np.round(typical * (0.5 + how_long))).astype(int)
    first = (when * (steps + typical)).astype(int) - typical
    return cells_of_runs(shape, (where * sensors).astype(int), first, length)
