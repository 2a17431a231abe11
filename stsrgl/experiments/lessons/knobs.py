"""Lesson 4: Algorithm 1 along each of its four settings."""

from dataclasses import dataclass

import numpy as np

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.lessons.setup import Experiment, Outcome, Setup, run_all

SETUP = Setup(Synthetic("grid", 16, 200), configure("bsum"), Damage(noise_variance=0.1))
VALUES = {
    "noise": (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 2.0),
    "alpha0": (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0),
    "alpha1": (0.1, 1.0, 5.0, 10.0, 20.0, 30.0, 100.0),
    "tau": (0.1, 1.0, 10.0, 50.0, 300.0, 1000.0, 10_000.0),
}


@dataclass(frozen=True, eq=False)
class Sweep:
    name: str
    outcomes: dict[float, Outcome]  # by the setting's value


def papers_value(name: str) -> float:
    return getattr(SETUP.settings, name)


def sweep(name: str) -> Experiment[Sweep]:
    outcomes = yield from run_all({value: SETUP.tuned(**{name: value}) for value in VALUES[name]})
    return Sweep(name, outcomes)


def departure(outcome: Outcome) -> float:
    """The mean distance from a reading to the signal that is fitted to it."""
    return float(np.nanmean((outcome.fit.denoised - outcome.fit.table).abs()))


def true_arrows(outcome: Outcome) -> int:
    assert outcome.dataset.transition is not None
    return int(np.count_nonzero(outcome.leads * outcome.dataset.transition.to_numpy()))


def false_arrows(outcome: Outcome) -> int:
    return outcome.arrows - true_arrows(outcome)


def final_objective(outcome: Outcome) -> float:
    return float(outcome.fit.trace[-1]["objective"])


def rounds_to_reach(outcome: Outcome, objective: float) -> int | None:
    """The first iteration at or under `objective`, if there is one."""
    reached = (row["iteration"] for row in outcome.fit.trace if row["objective"] <= objective)
    return next(reached, None)
