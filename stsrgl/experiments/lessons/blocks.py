"""Lesson 3: Algorithm 1, stopped after every block."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from stsrgl.data.damage import Damage, damage
from stsrgl.experiments.lessons.setup import MIDWEST, STATIONS, Experiment, Outcome, Setup
from stsrgl.methods.bsum import BsumSettings
from stsrgl.methods.registry import find_method
from stsrgl.problem import Output, Scaling, Snapshot
from stsrgl.result import Fit
from stsrgl.solvers.algebra import laplacian_of
from stsrgl.solvers.bsum import Penalties, iterate, starting_weights

BLOCKS: tuple[Output, ...] = ("signal", "transition", "laplacian")
ROUNDS = 20
# At the paper's σ of 0.1 the fills move too slowly to watch.
_SETTINGS = BsumSettings("bsum", noise=0.3, alpha1=5.0)
SETUP = Setup(STATIONS, _SETTINGS, Damage(sampling_rate=0.7), (0, 120), tuple(MIDWEST))


@dataclass(frozen=True, eq=False)
class Step:
    """The state after one block's update. The start has no block, and is round 0."""

    round: int
    block: Output | None
    objective: float
    outcome: Outcome  # its set-up stops at the end of this round


def block_steps() -> Experiment[list[Step]]:
    dataset = SETUP.dataset()
    damaged = damage(dataset.values, SETUP.damage)
    scaling = Scaling.of(damaged.table, standardize=True)
    readings = scaling.problem(damaged.table).readings
    penalties = Penalties(_SETTINGS.noise, _SETTINGS.alpha0, _SETTINGS.alpha1, _SETTINGS.tau)
    zeros, no_arrows = np.nan_to_num(readings), np.zeros((readings.shape[1],) * 2)

    def updated(state: Snapshot, blocks: Collection[Output]) -> Snapshot:
        after = next(iterate(readings, penalties, blocks, no_arrows, state))
        moved = {name: getattr(after, name) for name in ("signal", "transitions", "laplacian")}
        changes = {name: value for name, value in moved.items() if value is not None}
        return replace(state, objective=after.objective, **changes)

    def step(number: int, block: Output | None, state: Snapshot) -> Step:
        assert state.objective is not None
        setup = SETUP.tuned(max_iter=max(number, 1))
        fit = Fit(damaged.table, find_method("bsum"), setup.settings, scaling, state)
        return Step(number, block, state.objective, Outcome(setup, dataset, damaged, fit))

    state = Snapshot(0, zeros, laplacian_of(starting_weights(zeros)), no_arrows[None])
    steps = [step(0, None, updated(state, ()))]
    for number in range(1, ROUNDS + 1):
        for block in BLOCKS:
            state = updated(state, [block])
            steps.append(step(number, block, state))
        yield number / ROUNDS
    return steps


def savings(steps: list[Step]) -> dict[Output, float]:
    """How much each block has taken off the objective over these steps."""
    saved = dict.fromkeys(BLOCKS, 0.0)
    for before, after in pairwise(steps):
        assert after.block is not None
        saved[after.block] += before.objective - after.objective
    return saved
