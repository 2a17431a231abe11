"""Lesson 7: five ways to get a confident wrong answer."""

from dataclasses import dataclass, replace

import numpy as np

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.lessons.setup import (
    MIDWEST,
    STATIONS,
    Experiment,
    Outcome,
    Setup,
    run,
    run_all,
    whole_dataset,
)
from stsrgl.experiments.scores import hidden_error, interpolated
from stsrgl.problem import Array

METHODS = ("bsum", "em")
STEPS = (10, 20, 40, 100, 300, 1000)
DRIVER_STEPS = (300, 1000, 3000)
BLACKOUT_DAYS = (1, 3, 7, 14, 30)
NOISE_SENSORS = 16
MOST_REMOVED = 3

_CROWD = Synthetic("erdos-renyi", 200, 300)
_TREE = Synthetic("barabasi-albert", 8, max(DRIVER_STEPS), density=0.5)
_GRID = Synthetic("grid", 16, max(STEPS))
_LIGHT_NOISE = Damage(sampling_rate=1.0)
# The true graphs have no negative edges, and Algorithm 1 can learn none.
_LAPLACIAN_ONLY = {"bsum": configure("bsum"), "em": configure("em", structure="laplacian")}


def noise_setup(method: str) -> Setup:
    """Noise that a link can carry: sensors with no edge or arrow between them, drowned."""
    crowd = whole_dataset(_CROWD)
    assert crowd.laplacian is not None
    strangers: list[str] = []
    for sensor in crowd.values.columns:
        if len(strangers) < NOISE_SENSORS and not crowd.laplacian.loc[sensor, strangers].any():
            strangers.append(sensor)
    drowned = Damage(sampling_rate=1.0, noise_variance=10.0)
    return Setup(_CROWD, configure(method), drowned, sensors=tuple(strangers))


def pure_noise() -> Experiment[dict[str, Outcome]]:
    return run_all({method: noise_setup(method) for method in METHODS})


@dataclass(frozen=True, eq=False)
class HiddenDriver:
    hub: str
    neighbours: list[str]
    seen: Outcome
    unseen: Outcome

    def false_ties(self, outcome: Outcome) -> int:
        """Edges among the hub's neighbours, which in a tree are all false."""
        among = outcome.dataset.values.columns.get_indexer(self.neighbours)
        return int(np.count_nonzero(np.triu(outcome.clear_weights[np.ix_(among, among)])))


def hidden_driver(steps: int) -> Experiment[HiddenDriver]:
    setup = Setup(_TREE, _LAPLACIAN_ONLY["em"], _LIGHT_NOISE, (0, steps))
    seen = yield from run(setup, 0, 2)
    sensors, linked = seen.dataset.values.columns, seen.true_weights > 0
    hub = linked.sum(axis=1).argmax()
    unseen = yield from run(replace(setup, sensors=tuple(sensors.delete(hub))), 1, 2)
    return HiddenDriver(sensors[hub], list(sensors[linked[hub]]), seen, unseen)


def few_steps(steps: int) -> Experiment[dict[str, Outcome]]:
    return run_all(
        {name: Setup(_GRID, _LAPLACIAN_ONLY[name], _LIGHT_NOISE, (0, steps)) for name in METHODS}
    )


@dataclass(frozen=True, eq=False)
class Blackout:
    outcomes: dict[str, Outcome]
    rows: Array  # the steps in which nothing reports
    line_error: float  # of straight lines across the gap
    covered: float  # the share of the hidden readings inside EM's 90% interval


def blackout(days: int) -> Experiment[Blackout]:
    dark = Damage(sampling_rate=1.0, noise_variance=0.0, blackouts=1, gap_length=days)
    outcomes = yield from run_all(
        {name: Setup(STATIONS, configure(name), dark, sensors=tuple(MIDWEST)) for name in METHODS}
    )
    damaged = outcomes["em"].damaged
    lower, upper = outcomes["em"].fit.interval(0.9)
    inside = ((lower <= damaged.truth) & (damaged.truth <= upper)).to_numpy()[damaged.hidden]
    rows = np.flatnonzero(damaged.table.isna().all(axis=1))
    line_error = hidden_error(damaged, interpolated(damaged.table))
    return Blackout(outcomes, rows, line_error, float(inside.mean()))


@dataclass(frozen=True, eq=False)
class Lead:
    """The strongest positive arrow into one station. Without one, `leader` is None."""

    outcome: Outcome
    follower: str
    leader: str | None
    weight: float


def stand_ins() -> Experiment[list[Lead]]:
    """Find the strongest arrow, then keep taking away whichever station leads its follower."""
    setup = Setup(STATIONS, configure("em"), sensors=tuple(MIDWEST))
    leads: list[Lead] = []
    for removed in range(MOST_REMOVED + 1):
        outcome = yield from run(setup, removed, MOST_REMOVED + 1)
        follower = leads[0].follower if leads else setup.sensors[outcome.leads.max(axis=1).argmax()]
        into = outcome.leads[setup.sensors.index(follower)]
        leader = setup.sensors[into.argmax()] if into.max() > 0 else None
        leads.append(Lead(outcome, follower, leader, float(into.max())))
        setup = replace(setup, sensors=tuple(each for each in setup.sensors if each != leader))
    return leads
