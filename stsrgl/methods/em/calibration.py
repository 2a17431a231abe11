"""Each cell's variance, and the calibration that turns variances into honest intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from stsrgl.gap_runs import nearest_known_rows, runs_of
from stsrgl.methods.em.crossfit import Fold
from stsrgl.methods.em.estimate import Estimate
from stsrgl.methods.em.fitting.loop import State, system_of
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.signal import Perturbation, SignalSystem
from stsrgl.methods.em.fitting.signal_exact import exact_posterior
from stsrgl.methods.em.fitting.start import adjacent_pairs
from stsrgl.problem import Array

DRAW_STEPS, DRAW_ACCURACY = 200, 0.01
_EXACT_STEPS, _EXACT_WORK = 1500, 1e8  # the exact pass costs steps × (lags · n)³
_CELLS_DRAWN, _FEWEST_DRAWS, _MOST_DRAWS = 2_000_000, 12, 48
_ANCHOR = 0.9  # the level at which intervals are matched to hidden readings
_NORMAL_GRID = np.linspace(-3.9, 3.9, 157)
_PRIOR_DEGREES, _PRIOR_READINGS = 5, 50  # a short table's errors are taken to be Student-t
_DRIFT = 3
_UNCHECKED, _PAIRS_TO_CHECK = 0.35, 2
_SCORES_PER_TRIAL = (3, 8)  # fewest and most
_SCALE_RANGE = (0.25, 10.0)
_USUAL_SCALE = 1.2


@dataclass(frozen=True, eq=False)
class Calibration:
    shape: Array  # the standardised error at each rank of a normal grid
    widening: Array  # (n,) the factor on each sensor's variances

    @classmethod
    def of(cls, estimate: Estimate) -> "Calibration":
        table = estimate.table
        return cls(error_shape(table, estimate.state), ignorance(table) * unchecked_memory(table))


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


def unchecked_memory(table: Observations) -> Array:
    """(n,) the factor on a sensor's variances for hardly ever being read twice in a row.

    Its fills lean on how long a reading stays true, which no hidden reading of it can test.
    """
    return 1 + _UNCHECKED / (1 + adjacent_pairs(table.observed) / _PAIRS_TO_CHECK)


def staleness(table: Observations, fitted_steps: int) -> Array:
    """(T, n) the factor on each cell's variance for being far from its sensor's readings.

    The model is stationary, but sensors and their relations drift. A record says least about
    drift on the scale of its own length.
    """
    before, after = nearest_known_rows(table.observed)
    row = np.arange(len(before), dtype=np.int32)[:, None]
    distance = np.minimum(np.minimum(row - before, after - row), fitted_steps).astype(np.float32)
    return 1 + _DRIFT * distance / (distance + fitted_steps)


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


def interval_scale(estimate: Estimate, fold: Fold) -> float:
    """The factor on the errors' shape whose 90% interval holds 90% of the hidden readings."""
    if not fold.is_large_enough:
        return 1.5  # too few readings to check, and so to trust, the model
    table, state = estimate.table, estimate.state
    system = system_of(table, state.process, state.belief)
    spread = np.sqrt(signal_variances(system, draws=8) + state.process.noise)
    spread *= np.sqrt(ignorance(table) * staleness(table, len(spread)))
    scores = ((estimate.curve.forward(fold.readings) - state.fitted(table)) / spread)[fold.hidden]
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
