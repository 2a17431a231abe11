"""Choose the open settings by a race on hidden readings.

Candidates start from the leader's solution, take a few rounds, and replace it only when they fill
the hidden readings clearly better. The same readings then calibrate the intervals.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from stsrgl.known_links import NO_RULES, KnownLinks
from stsrgl.methods.em.calibration import calibrated
from stsrgl.methods.em.correction.features import Surroundings
from stsrgl.methods.em.correction.learning import pays
from stsrgl.methods.em.crossfit import CrossFit, Fold
from stsrgl.methods.em.curve import is_skewed, skewness
from stsrgl.methods.em.cycles import evident_terms, shortest_period
from stsrgl.methods.em.estimate import Estimate, rounds
from stsrgl.methods.em.fitting.start import adjacent_pairs
from stsrgl.methods.em.settings import EmSettings
from stsrgl.settings import Value
from stsrgl.solvers.algebra import outer_roots
from stsrgl.solvers.descent import after

_OPENING_ROUNDS, _TRIAL_ROUNDS = 4, 2
_DOUBT = 0.5  # the gain that a challenger needs, in standard errors
_PLAINLY_SKEWED = 1.0
_NOISE_SHARES, _NOISE_MARGIN = (0.65, 0.9), 0.005


@dataclass(frozen=True)
class Candidate:
    """A change of settings, which is tried if the leader has the settings in `after`."""

    change: Mapping[str, Value]
    after: Mapping[str, Value] = field(default_factory=dict)
    suits: Callable[[Estimate, Fold], bool] = lambda leader, fold: True
    margin: float = 0.002  # the gain that it needs, as a share of the error


def _has_skew(leader: Estimate, fold: Fold) -> bool:
    return bool(is_skewed(fold.visible).any())


def _total_moves(leader: Estimate, fold: Fold) -> bool:
    """Negative edges would describe a steady total by opposing every sensor to every other."""
    scatter = leader.state.graphs.scatter
    return len(scatter) < 5 or (scatter / outer_roots(scatter)).sum() >= 1.5 * len(scatter)


def _shows_memory(leader: Estimate, fold: Fold) -> bool:
    """Without readings in a row, more lags would claim a smoothness that nothing can test."""
    return bool(adjacent_pairs(leader.table.observed).mean() >= 1)


FIRST_GUESS: Mapping[str, Value] = {
    "alpha1": 2.0,
    "structure": "laplacian",
    "lags": 1,
    "diffuse_edges": 0.0,
    "diffuse_arrows": 0.0,
    "power": 1.0,
    "heavy_tails": True,
    "spells": True,
}
# The candidates of one heat start from the same leader. The likeliest large gains come first.
HEATS: tuple[tuple[Candidate, ...], ...] = (
    (Candidate({"power": 0.5}, suits=_has_skew), Candidate({"power": 1.0}, suits=_has_skew)),
    # Negative edges are harder to read, so they must earn more.
    (Candidate({"structure": "signed"}, suits=_total_moves, margin=0.02),),
    (
        Candidate({"diffuse_edges": 0.02, "diffuse_arrows": 0.1}),
        Candidate({"diffuse_edges": 0.5, "diffuse_arrows": 0.4}),
    ),
    (Candidate({"lags": 2}, suits=_shows_memory),),
    # A close race here would change the arrows for no gain in the fills.
    (Candidate({"alpha1": 1.0}, margin=0.01),),
    (
        Candidate({"lags": 3}, after={"lags": 2}),
        Candidate({"diffuse_edges": 0.1}, after={"diffuse_edges": 0.02}),
        Candidate({"diffuse_edges": 2.5}, after={"diffuse_edges": 0.5}),
    ),
    (
        Candidate({"diffuse_arrows": 0.05}, after={"diffuse_arrows": 0}),
        Candidate({"diffuse_arrows": 0.3}, after={"diffuse_arrows": 0.1}),
        Candidate({"diffuse_arrows": 1.2}, after={"diffuse_arrows": 0.4}),
        Candidate({"power": 0.3}, after={"power": 0.5}),
        Candidate({"yearly": 1}, after={"yearly": 2}),
    ),
    (Candidate({"spells": False}),),
)


@dataclass(frozen=True, eq=False)
class Standing:
    """The leader so far. `estimate` is None where the race uses only part of the table."""

    settings: EmSettings
    progress: float
    estimate: Estimate | None


def choose(
    whole: CrossFit, given: EmSettings, known: KnownLinks | None = None
) -> Iterator[Standing]:
    """Yield the standing as the race goes on; the last has every setting decided."""
    related = whole.of_related_sensors()
    guesses = {**FIRST_GUESS, **evident_terms(related.readings, whole.clock)}
    if np.median(np.abs(skewness(related.readings))) > _PLAINLY_SKEWED:
        guesses["power"] = 0.5
    sample = related.of_few_windows()
    fold = next(sample.folds())
    has_all_sensors = sample.readings.shape[1] == whole.readings.shape[1]
    rules = known.rules() if known and has_all_sensors else NO_RULES

    def changed(settings: EmSettings, change: Mapping[str, Value]) -> EmSettings:
        return settings.replace(**{k: v for k, v in change.items() if k in given.undecided})

    def advanced(start: Estimate, settings: EmSettings) -> Estimate:
        return after(_TRIAL_ROUNDS, rounds(fold.visible, sample.clock, settings, start, rules))

    def standing(settings: EmSettings, progress: float) -> Standing:
        return Standing(settings, progress, leader if sample is whole else None)

    opening = rounds(fold.visible, sample.clock, changed(given, guesses), rules=rules)
    for leader in islice(opening, _OPENING_ROUNDS):
        yield standing(leader.settings, 0.0)
    for number, heat in enumerate(HEATS if fold.is_large_enough else ()):
        margins = {
            changed(leader.settings, each.change): each.margin
            for each in heat
            if each.after.items() <= vars(leader.settings).items() and each.suits(leader, fold)
        }
        margins.pop(leader.settings, None)
        if margins:
            start, leader = leader, advanced(leader, leader.settings)
        for rival, margin in margins.items():
            yield standing(leader.settings, number / len(HEATS))
            if _beats(challenger := advanced(start, rival), leader, fold, margin):
                leader = challenger

    leader = advanced(leader, leader.settings)
    # EM finds small noise by itself but creeps towards large, so large levels are tried.
    if "noise" in given.undecided and fold.is_large_enough:
        ceiling = leader.unpredictable_level()
        for share in _NOISE_SHARES:
            noisier = leader.settings.replace(noise=float(np.clip(share * ceiling, 1e-4, 10)))
            challenger = advanced(advanced(leader, noisier), noisier)
            state = challenger.state
            still_rising = np.log(state.next_noise / state.process.noise).mean() > 0
            if not (still_rising or _beats(challenger, leader, fold, _NOISE_MARGIN)):
                break
            leader = challenger
    leader = leader.settled()
    found = {"noise": float(f"{np.clip(leader.noise_level(), 1e-4, 10):.3g}")}
    if {"drift", "interval_scale"} & set(given.undecided):
        found |= calibrated(leader, fold)
    if "correction" in given.undecided:
        yield standing(leader.settings, 1.0)
        fill, precision = leader.fill(), leader.state.process.dynamics.precision
        surroundings = Surroundings.of(
            fold.visible, fill, precision, shortest_period(fill, sample.clock)
        )
        found["correction"] = pays(fold, fill, surroundings, sample.clock.days)
    yield standing(changed(leader.settings, found), 1.0)


def _beats(challenger: Estimate, leader: Estimate, fold: Fold, margin: float) -> bool:
    # Errors at one sensor go together, so the sensors are the independent trials.
    errors = fold.errors(leader.fill())
    gains = errors - fold.errors(challenger.fill())
    return bool(
        gains.sum() > max(_DOUBT * np.sqrt(len(gains)) * gains.std(), margin * errors.sum())
    )
