"""Choose the open settings by hiding readings in the shape of the real gaps.

Candidates start from the leader's solution, take a few rounds, and replace it only when they fill
the hidden readings clearly better. The same readings then calibrate the intervals.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from stsrgl.gap_runs import runs_of
from stsrgl.holdout import gap_shaped
from stsrgl.methods.em.cycles import evident_harmonics
from stsrgl.methods.em.fitting.loop import system_of
from stsrgl.methods.em.fitting.start import first_fill
from stsrgl.methods.em.run import Run, rounds
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.transform import is_skewed, skewness
from stsrgl.methods.em.uncertainty import (
    error_shape,
    ignorance,
    interval_scale,
    signal_variances,
    staleness,
)
from stsrgl.problem import Array
from stsrgl.solvers.algebra import outer_roots
from stsrgl.solvers.descent import after

_FIRST_GUESS = {
    "alpha1": 2.0,
    "structure": "laplacian",
    "lags": 1,
    "diffuse_edges": 0.0,
    "diffuse_arrows": 0.0,
    "power": 1.0,
    "heavy_tails": True,
    "spells": True,
}
_HIDDEN_SHARE, _SMALL_TABLE_SHARE, _WANTED_HIDDEN = 0.12, 0.25, 500
_FEWEST_HIDDEN = 30
_OPENING_ROUNDS, _TRIAL_ROUNDS = 4, 2
_MARGIN = 0.002  # the gain that a challenger needs, as a share of the error
_DOUBT = 0.5  # and in standard errors
_SIGNED_MARGIN = 0.02  # negative edges are harder to read, so they must earn more
_NOISE_MARGIN = 0.005  # and so must calling more of the readings noise
_MOST_SENSORS, _MOST_CELLS, _WINDOWS = 300, 1_000_000, 8
_NOISE_SHARES = (0.65, 0.9)  # of a reading's standard deviation given all the others
_USUAL_SCALE = 1.2
_PLAINLY_SKEWED = 1.0
_STAGES = 8


@dataclass(frozen=True, eq=False)
class Standing:
    """The leader so far. `run` is None where the trial used only part of the table."""

    settings: EmSettings
    progress: float
    run: Run | None = None


def choose(readings: Array, days: Array | None, given: EmSettings) -> Iterator[Standing]:
    """Yield the standing as the race goes on; the last has every setting decided."""
    open_names = set(given.undecided)
    related = readings[:, _related_sensors(readings)]
    guesses = {**_FIRST_GUESS, **evident_harmonics(days, first_fill(related))}
    if np.median(np.abs(skewness(related))) > _PLAINLY_SKEWED:
        guesses["power"] = 0.5
    settings = given.replace(**{name: guesses[name] for name in open_names & guesses.keys()})
    trial = _Trial.of(related, days)
    shown = trial.visible.shape == readings.shape

    for leader in islice(rounds(trial.visible, trial.days, settings), _OPENING_ROUNDS):
        yield Standing(settings, 0.0, leader if shown else None)
    for stage in range(_STAGES if trial.is_large_enough else 0):
        changes = [
            {name: value for name, value in change.items() if name in open_names}
            for change in _challenges(stage, leader.settings, trial.skewed)
        ]
        rivals = dict.fromkeys(leader.settings.replace(**change) for change in changes)
        rivals.pop(leader.settings, None)
        if not rivals:
            continue
        start, leader = leader, trial.advance(leader, leader.settings)
        for rival in rivals:
            yield Standing(leader.settings, stage / _STAGES, leader if shown else None)
            challenger = trial.advance(start, rival)
            if trial.beats(challenger, leader) and not _only_holds_the_total(challenger, leader):
                leader = challenger

    leader = trial.advance(leader, leader.settings)
    if "noise" in open_names and trial.is_large_enough:
        leader = _noisiest_winner(trial, leader)
    leader = leader.settled()
    found = {"noise": float(f"{np.clip(leader.noise_level(), 1e-4, 10):.3g}")}
    if "interval_scale" in open_names:
        found["interval_scale"] = trial.interval_scale(leader)
    decided = leader.settings.replace(**{name: found[name] for name in open_names & found.keys()})
    yield Standing(decided, 1.0, leader if shown else None)


def _only_holds_the_total(challenger: Run, leader: Run) -> bool:
    """Whether negative edges won in a network whose sensors, taken together, hardly move.

    They would say so by opposing every sensor to every other, which buries the real edges. The
    diffuse part can say it instead.
    """
    if challenger.settings.structure == leader.settings.structure:
        return False
    scatter = challenger.state.graphs.scatter
    return len(scatter) >= 5 and (scatter / outer_roots(scatter)).sum() < 1.5 * len(scatter)


def _noisiest_winner(trial: "_Trial", leader: Run) -> Run:
    """EM finds small noise by itself but creeps towards large, so large levels are tried."""
    system = system_of(leader.series, leader.state.model, leader.state.belief)
    unpredictable = 1 / np.median(system.prior_diagonal, axis=0) + leader.state.model.noise
    ceiling = np.exp(np.log(unpredictable).mean() / 2)
    for share in _NOISE_SHARES:
        noisier = leader.settings.replace(noise=float(np.clip(share * ceiling, 1e-4, 10)))
        challenger = trial.advance(trial.advance(leader, noisier), noisier)
        if not trial.beats(challenger, leader):
            break
        leader = challenger
    return leader


def _challenges(stage: int, now: Any, skewed: bool) -> list[dict[str, Any]]:
    """The changes to try at each stage, with the likeliest large gains first."""
    edges, arrows = now.diffuse_edges, now.diffuse_arrows
    no_yearly = [{"yearly": now.yearly - 1}] if now.yearly in (1, 2) else []
    stages: list[list[dict[str, Any]]] = [
        [{"power": 0.5}, {"power": 1.0}] if skewed else [],
        [{"structure": "signed"}],
        [
            {"diffuse_edges": 0.02, "diffuse_arrows": 0.1},
            {"diffuse_edges": 0.5, "diffuse_arrows": 0.4},
        ],
        [{"lags": 2}],
        [{"alpha1": 1.0}, {"alpha1": 4.0}],
        [{"lags": 3}] * (now.lags == 2) + [{"diffuse_edges": 5 * edges}] * (edges > 0),
        [
            {"diffuse_arrows": round(3 * arrows, 3) or 0.05},
            *[{"power": 0.3}] * (now.power == 0.5),
            *no_yearly,
        ],
        [{"spells": False}, {"heavy_tails": False}, {"daily": 0, "weekly": 0, "yearly": 0}],
    ]
    return stages[stage]


@dataclass(frozen=True, eq=False)
class _Trial:
    """A table, or part of a large one, with some readings hidden."""

    visible: Array
    days: Array | None
    cells: tuple[Array, ...]  # rows and columns of the hidden readings
    truth: Array
    skewed: bool

    @classmethod
    def of(cls, readings: Array, days: Array | None) -> "_Trial":
        rows = _sampled_rows(readings)
        part = readings[rows]
        part = np.ascontiguousarray(part[:, ~np.isnan(part).all(axis=0)])
        observed = ~np.isnan(part)
        share = np.clip(_WANTED_HIDDEN / observed.sum(), _HIDDEN_SHARE, _SMALL_TABLE_SHARE)
        hidden = gap_shaped(observed, share, np.random.default_rng(0))
        visible = np.where(hidden, np.float32(np.nan), part)
        days = None if days is None else days[rows]
        return cls(visible, days, np.nonzero(hidden), part[hidden], bool(is_skewed(visible).any()))

    @property
    def is_large_enough(self) -> bool:
        return len(self.truth) >= _FEWEST_HIDDEN

    def advance(self, start: Run, settings: EmSettings) -> Run:
        return after(_TRIAL_ROUNDS, rounds(self.visible, self.days, settings, start))

    def beats(self, challenger: Run, leader: Run) -> bool:
        errors = [np.abs(run.fill()[self.cells] - self.truth) for run in (challenger, leader)]
        # Errors at one sensor go together, so the sensors are the independent trials.
        gains = np.bincount(self.cells[1], errors[1] - errors[0])
        doubt = _DOUBT * np.sqrt(len(gains)) * gains.std()
        new, old = challenger.settings, leader.settings
        margin = _SIGNED_MARGIN if (new.structure, old.structure) == ("signed", "laplacian") else 0
        margin = max(margin, _MARGIN if new.noise == old.noise else _NOISE_MARGIN)
        return bool(gains.sum() > max(doubt, margin * errors[1].sum()))

    def interval_scale(self, run: Run) -> float:
        if not self.is_large_enough:
            return 1.5  # too few readings to check, and so to trust, the model
        model = run.state.model
        system = system_of(run.series, model, run.state.belief)
        spread = np.sqrt(signal_variances(system, draws=8) + model.noise)
        spread *= np.sqrt(ignorance(run.series) * staleness(run.series, len(spread)))
        truth = self.visible.copy()
        truth[self.cells] = self.truth
        errors = run.transform.forward(truth) - run.state.fitted(run.series)
        run_length = runs_of(~np.isnan(truth) & ~run.series.observed)[2].mean()
        shape = error_shape(run.series, run.state)
        scale = interval_scale((errors / spread)[self.cells], shape, run_length)
        # A large scale is mostly overfitting, and the final fit has more pairs of readings.
        kept = run.series.observed.sum() / (run.series.observed.sum() + len(self.truth))
        return round(float(scale - max(scale - _USUAL_SCALE, 0) * (1 - kept**2)), 3)


def _related_sensors(readings: Array) -> Array | slice:
    """In a large network, those most like a sensor with a typical number of gaps."""
    sensors = readings.shape[1]
    if sensors <= _MOST_SENSORS:
        return slice(None)
    changes = np.diff(first_fill(readings), axis=0)
    changes /= np.linalg.norm(changes, axis=0) + 1e-12
    anchor = np.argsort(np.isnan(readings).sum(axis=0), kind="stable")[sensors // 2]
    return np.sort(np.argsort(-np.abs(changes[:, anchor] @ changes))[:_MOST_SENSORS])


def _sampled_rows(readings: Array) -> Array:
    """In a long table, a few windows that are spread as its readings are."""
    steps, sensors = readings.shape
    window = _MOST_CELLS // sensors // _WINDOWS
    if steps <= window * _WINDOWS:
        return np.arange(steps)
    seen = (~np.isnan(readings)).sum(axis=1).cumsum()
    firsts = np.searchsorted(seen, seen[-1] * (np.arange(_WINDOWS) + 0.01) / _WINDOWS)
    rows = np.unique(firsts[:, None] + np.arange(window))
    return rows[rows < steps]
