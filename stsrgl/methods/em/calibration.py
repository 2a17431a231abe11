"""Each cell's variance, and the calibration that turns variances into honest intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from stsrgl.gap_runs import distances_to_readings, run_numbers, runs_of
from stsrgl.methods.em.blocks import block_means
from stsrgl.methods.em.clock import PERIOD_DAYS, Clock
from stsrgl.methods.em.crossfit import Fold
from stsrgl.methods.em.estimate import Estimate
from stsrgl.methods.em.fitting.loop import State, system_of
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.signal import SINGLE, Perturbation, SignalSystem
from stsrgl.methods.em.fitting.signal_exact import exact_posterior
from stsrgl.methods.em.fitting.start import adjacent_pairs
from stsrgl.problem import Array

DRAW_STEPS, DRAW_ACCURACY = 200, 0.01
_EXACT_STEPS, _EXACT_WORK = 1500, 1e8  # the exact pass costs steps × (lags · n)³
_CELLS_DRAWN, _FEWEST_DRAWS, _MOST_DRAWS = 2_000_000, 12, 48
_ANCHOR = 0.9  # the level at which intervals are matched to hidden readings
_NORMAL_GRID = np.linspace(-3.9, 3.9, 157)
_PRIOR_DEGREES, _PRIOR_READINGS = 5, 50  # a short table's errors are taken to be Student-t
_DRIFT_SPAN, _SHORTEST_DRIFT = 0.05, 20  # of the record, and in steps
_USUAL_DRIFT, _MOST_DRIFT, _PRIOR_GAPS, _DRIFT_DRAWS = 0.3, 4.0, 8, 3
_BLOCKS = 20
_PHASES = {"daily": 24, "weekly": 7, "yearly": 12}
_UNSEEN_SWING = 2.0  # a cycle that was never seen may be this many standard deviations in size
_SCORES_PER_TRIAL = (3, 8)  # fewest and most
_SCALE_RANGE = (0.25, 10.0)
_USUAL_SCALE = 1.2


@dataclass(frozen=True, eq=False)
class Calibration:
    """What turns the model's own variances into intervals that hold."""

    shape: Array  # the standardised error at each rank of a normal grid
    widening: Array  # (n,) the factor on each sensor's variances
    drift: Array  # its size, and the steps from a reading at which it has half of that
    unseen: Array  # (2, phases, n) the doubt at phases that a sensor, or every one, missed
    wander: Array  # (2, n) how far the level moves in a twentieth of the record, at its two ends

    @classmethod
    def of(cls, estimate: Estimate, clock: Clock) -> "Calibration":
        table = estimate.table
        drift = np.array([estimate.settings.drift, _half_way(table)])
        widening = ignorance(table) * unchecked_memory(table)
        return cls(
            error_shape(table, estimate.state),
            widening,
            drift,
            _unseen(table.observed, clock),
            _wander(estimate, clock),
        )

    def past_the_ends(self, observed: Array, fitted: Array) -> Array:
        """(T, n) the doubt about a level before a sensor's first reading and after its last."""
        row = np.arange(len(observed), dtype=np.float32)[:, None]
        first, last = observed.argmax(axis=0), len(observed) - 1 - observed[::-1].argmax(axis=0)
        away = np.maximum(first - row, row - last).clip(0) / len(fitted)
        pace = np.where(row < first, *self.wander)
        # At most as far as a random walk, whose record has a sixth of its last step's variance.
        # The model's pull back from a `fitted` end that is far from the mean is in doubt as well.
        most = np.sqrt(6 * away * (1 + np.where(row < first, fitted[0], fitted[-1]) ** 2 / 2))
        return np.minimum(_BLOCKS * away * pace, most).astype(SINGLE)

    def unclaimed(self, spread: Array | float, clock: Clock) -> Array | float:
        """(T, n) the doubt about a cell at a time of day, week or year that was never read.

        Where other sensors were read then, only this one's difference from them is in doubt.
        """
        if clock.days is None or not self.unseen.any():
            return 0.0
        own, shared = self.unseen[:, _phases(clock.days)].max(axis=1)
        return np.maximum(own * spread, shared)


def drift_share(observed: Array, drift: Array) -> Array:
    """(T, n) the variance of a slow bias that the cells of one gap share, over the model's own.

    The model is stationary, but sensors and their relations drift. A reading nearby pins that down.
    """
    size, half_way = drift.astype(np.float32)
    distance = np.maximum(distances_to_readings(observed) - 1, 0).astype(np.float32)
    return size * distance / (distance + half_way)


def _wander(estimate: Estimate, clock: Clock) -> Array:
    """Nothing for a level that holds, or that cycles which were seen to repeat explain."""
    signal, settings = estimate.state.belief.signal, estimate.settings
    means = block_means(signal, _BLOCKS)
    steps = (np.diff(means, axis=0) ** 2).sum(axis=0) / (2 * max(len(means) - 1, 1))
    unrepeated = bool(settings.yearly) and np.ptp(clock.ticks) < 2 * PERIOD_DAYS["yearly"]
    wanders = np.where(steps < means.var(axis=0) / 2, 1, bool(settings.trend) or unrepeated / 2)
    # A curve that fits an end badly is already on its way off.
    ends = signal[[0, -1]] * bool(settings.trend)
    return wanders * np.sqrt(2 * steps + ends**2)


def _half_way(table: Observations) -> float:
    return max(_DRIFT_SPAN * len(table.readings), _SHORTEST_DRIFT)


def _phases(days: Array) -> Array:
    """(3, T) each step's hour, weekday and month, numbered on from one another."""
    firsts = np.cumsum([0, *_PHASES.values()])
    return np.array(
        [
            first + (days / PERIOD_DAYS[cycle] % 1 * count + 1e-6).astype(int) % count
            for first, (cycle, count) in zip(firsts, _PHASES.items(), strict=False)
        ]
    )


def _unseen(observed: Array, clock: Clock) -> Array:
    """How far a wave can stray, in standard deviations, between the phases that pin it down.

    The less of a cycle was seen, the less its readings' spread says of its size.
    """
    unseen = np.zeros((2, sum(_PHASES.values()), observed.shape[1]), np.float32)
    if clock.days is None:
        return unseen
    first = 0
    for (cycle, count), phases in zip(_PHASES.items(), _phases(clock.days), strict=True):
        place = np.arange(count)
        if np.ptp(clock.days) >= 2 * PERIOD_DAYS[cycle] and 2 * clock.step < PERIOD_DAYS[cycle]:
            seen = np.array([observed[phases == first + each].any(axis=0) for each in place])
            apart = (place[:, None] - place)[..., None] % count / count
            for kind, known in enumerate((seen, seen.any(axis=1, keepdims=True))):
                back, on = (np.where(known, each, 1).min(axis=1) for each in (apart, -apart % 1))
                swing = _UNSEEN_SWING / np.maximum(1 - back - on, 0.25)
                unseen[kind, first + place] = swing * np.sin(np.pi * back) * np.sin(np.pi * on)
        first += count
    return unseen


def signal_variances(system: SignalSystem, draws: int | None = None) -> Array:
    """(T, n) posterior variances: exact where the table is small, else from draws."""
    weights, dynamics = system.reading_weights, system.dynamics
    steps, state = len(weights), dynamics.transition.shape[1]
    if steps <= _EXACT_STEPS and steps * state**3 <= _EXACT_WORK:
        return exact_posterior(dynamics, system.step_weights, weights, 0 * weights).variance
    draws = draws or min(max(_CELLS_DRAWN // weights.size, _FEWEST_DRAWS), _MOST_DRAWS)
    rng = np.random.default_rng(1)
    noises = (Perturbation.signs(weights.shape, rng) for _ in range(draws))
    return system.variances(noises, DRAW_STEPS, DRAW_ACCURACY)


def ignorance(table: Observations) -> Array:
    """(n,) the factor on each sensor's variances for having learned it from few readings."""
    counts = table.observed.sum(axis=0)
    # Akaike's final prediction error, for a sensor's level, cycles, memory and scale.
    fitted = table.regressors.shape[1] + 2
    return (counts + fitted) / np.maximum(counts - fitted, 1 + counts / 4)


def unchecked_memory(table: Observations) -> float:
    """The factor on all variances where hardly any sensor is ever read twice in a row.

    The fills then lean on how long a reading stays true, which no hidden reading can test.
    """
    pairs = adjacent_pairs(table.observed).mean()
    return float(1 + 1 / (1 + pairs))


def error_shape(table: Observations, state: State) -> Array:
    """The standardised error at each rank of a normal grid, from leaving out one reading at a time.

    Real errors are skewed and heavy-tailed, so intervals and draws take this shape.
    """
    system = system_of(table, state.process, state.belief)
    prior = system.prior_diagonal
    errors = system.prior_product(state.belief.signal) / (prior * system.leverage() + 1e-30)
    scores = np.sort((errors / np.sqrt(1 / prior + state.process.noise))[table.observed])
    levels = ndtr(_NORMAL_GRID)
    found = np.interp(levels, (np.arange(len(scores)) + 0.5) / len(scores), scores)
    trust = len(scores) / (len(scores) + _PRIOR_READINGS)
    shape = trust * found + (1 - trust) * stdtrit(_PRIOR_DEGREES, levels)
    # The fill itself stays inside every interval.
    side = np.sign(_NORMAL_GRID.round(9))
    return side * np.maximum(side * shape, 0.02 * np.abs(_NORMAL_GRID))


def reshaped(normal: Array | float, shape: Array) -> Array:
    """Map standard normal values to errors of the given shape, rank for rank."""
    return np.asarray(np.interp(normal, _NORMAL_GRID, shape))


def calibrated(estimate: Estimate, fold: Fold) -> dict[str, float]:
    """The settings `drift` and `interval_scale`, from the errors at a fold's hidden readings."""
    if not fold.is_large_enough:  # too few readings to check, and so to trust, the model
        return {"drift": _USUAL_DRIFT, "interval_scale": 1.5}
    table, state = estimate.table, estimate.state
    system = system_of(table, state.process, state.belief)
    spread = np.sqrt(signal_variances(system, draws=8) + state.process.noise)
    scores = (estimate.curve.forward(fold.readings) - state.fitted(table)) / spread
    shares = drift_share(table.observed, np.array([1, _half_way(table)]))
    drift = estimate.settings.drift
    if drift is None:
        rng, noise = np.random.default_rng(5), state.process.noise
        draws = (reading_deviation(system, noise, rng) / spread for _ in range(_DRIFT_DRAWS))
        drift = _drift(scores, draws, shares, fold)
    scores /= np.sqrt(ignorance(table) * (1 + drift * shares))
    return {"drift": drift, "interval_scale": _interval_scale(scores[fold.hidden], estimate, fold)}


def reading_deviation(system: SignalSystem, noise: Array, rng: np.random.Generator) -> Array:
    """(T, n) a draw of every cell's reading, less the posterior mean."""
    target = system.perturbed(Perturbation.normal(system.reading_weights.shape, rng))
    own = rng.standard_normal(target.shape, SINGLE) * np.sqrt(noise, dtype=SINGLE)
    return system.solve(target, None, DRAW_STEPS, DRAW_ACCURACY) + own


def _drift(scores: Array, draws: Iterable[Array], shares: Array, fold: Fold) -> float:
    """The drift at which the mean errors of the hidden gaps vary as much as those of draws."""
    gap = np.unique(run_numbers(np.isnan(fold.visible))[fold.hidden], return_inverse=True)[1]

    def means(values: Array) -> Array:
        return np.bincount(gap, values) / np.bincount(gap)

    shares = shares[fold.hidden]
    bias, depth = means(np.sqrt(shares)) ** 2, means(shares)
    # Only long gaps can tell a shared bias from the model's own errors.
    weights = np.minimum(2 * depth, 1) ** 2
    if weights.sum() < 1:
        return _USUAL_DRIFT
    normal = ndtri((np.argsort(np.argsort(scores[fold.hidden])) + 0.5) / len(gap))
    real = weights @ means(normal) ** 2
    drawn = np.mean([weights @ means(each[fold.hidden]) ** 2 for each in draws])
    found = (real - drawn) / max(weights @ bias - real * shares.mean(), 1e-9)
    trust = weights.sum() / (weights.sum() + _PRIOR_GAPS)
    return round(float(_USUAL_DRIFT + trust * (np.clip(found, 0, _MOST_DRIFT) - _USUAL_DRIFT)), 3)


def _interval_scale(scores: Array, estimate: Estimate, fold: Fold) -> float:
    """The factor on the errors' shape whose 90% interval holds 90% of the hidden readings."""
    table, state = estimate.table, estimate.state
    lower, upper = reshaped(
        ndtri(np.array([1 - _ANCHOR, 1 + _ANCHOR]) / 2), error_shape(table, state)
    )
    # The conformal rank errs wide when scores are few. Those of one run count as fewer still.
    together = np.clip(runs_of(fold.hidden)[2].mean(), *_SCORES_PER_TRIAL)
    rank = min(_ANCHOR * (1 + together / len(scores)), 0.98)
    scale = np.clip(np.quantile(np.maximum(scores / lower, scores / upper), rank), *_SCALE_RANGE)
    # A large scale is mostly overfitting, and the final fit has more pairs of readings.
    kept = table.observed.sum() / (table.observed.sum() + len(scores))
    return round(float(scale - max(scale - _USUAL_SCALE, 0) * (1 - kept**2)), 3)
