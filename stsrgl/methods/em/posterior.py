"""A fitted model's beliefs about a table."""

from collections.abc import Iterator

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtri

from stsrgl.methods.em.calibration import (
    DRAW_ACCURACY,
    DRAW_STEPS,
    reshaped,
    signal_variances,
    staleness,
)
from stsrgl.methods.em.cycles import days_of, regressors
from stsrgl.methods.em.fitting.innovations import prediction_errors
from stsrgl.methods.em.fitting.loop import inferred, system_of
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.signal import SINGLE, Perturbation
from stsrgl.methods.em.model import ClusterModel
from stsrgl.methods.em.scale import without_glitches
from stsrgl.methods.em.settings import EmSettings
from stsrgl.problem import Array, Problem


class ClusterPosterior:
    """The `Posterior` of one cluster's model, in the units of the problem's readings."""

    def __init__(self, problem: Problem, settings: EmSettings, model: ClusterModel) -> None:
        self._model, self._scale, self._process = model, model.scale, model.process
        self._error_shape = (settings.interval_scale or 1) * model.calibration.shape
        self._readings = problem.readings
        readings = self._scale.enter(without_glitches(problem.readings))
        cycles = regressors(days_of(problem.index), len(readings), settings.harmonics)
        self._table = Observations(readings, cycles)
        self._belief = model.belief
        if not problem.was_fitted:
            self._belief = inferred(self._table, self._process, settings.noise_model)
        self._system = system_of(self._table, self._process, self._belief)
        self._mean = self._belief.signal + cycles @ self._process.levels

    def signal(self) -> Array:
        return self._scale.leave(self._mean)

    def quantile(self, probability: float) -> Array:
        return self._at_rank(ndtri(probability))

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        rng = np.random.default_rng([2, seed])
        return (self._at_rank(self._reading_deviation(rng) / self._spread) for _ in range(count))

    def surprise(self) -> Array:
        weights = np.where(self._table.observed, self._system.reading_weights, np.nan)
        # Q x is the weighted residual, without the cancellation of taking one.
        pull = self._system.prior_product(self._belief.signal)
        information = np.maximum(weights * (1 - weights * self._variances), 1e-12)
        others_variance = np.maximum(1 / information - 1 / weights, 0)
        scores = pull / information / np.sqrt(others_variance + self._process.noise)
        glitches = (self._scale.enter(self._readings) - self._mean) / self._spread
        return self._scale.unsort(np.where(self._table.observed, scores, glitches))

    def influence(self, row: int, column: int) -> Array:
        unit = np.zeros_like(self._mean)
        unit[row, np.flatnonzero(self._scale.order == column)] = 1
        accuracy = 1e-3 * np.sqrt(self._system.precondition(unit).max() / unit.size)
        covariances = self._system.solve(unit, None, DRAW_STEPS, accuracy)
        return self._scale.unsort(covariances * self._system.reading_weights)

    def residuals(self) -> Array:
        # With the gaps drawn from the model, the table is as white as its readings are.
        drawn = self._belief.signal + self._reading_deviation(np.random.default_rng(3))
        observed = self._table.observed
        complete = np.where(observed, self._table.centred(self._process.levels), drawn)
        errors = prediction_errors(self._process.dynamics, self._process.noise, complete)
        errors *= np.sqrt(self._system.step_weights)[:, None]
        return self._scale.unsort(np.where(observed, errors, np.nan))

    def transitions(self) -> list[Array]:
        return [np.stack(self._process.dynamics.by_lag)]

    @cached_property
    def _variances(self) -> Array:
        return signal_variances(self._system)

    @cached_property
    def _spread(self) -> Array:
        return np.sqrt(self._variances + self._process.noise).astype(SINGLE)

    @cached_property
    def _widening(self) -> Array:
        stale = staleness(self._table, len(self._model.belief.signal))
        return np.sqrt(self._model.calibration.widening.astype(SINGLE) * stale)

    def _at_rank(self, normal: Array | float) -> Array:
        errors = reshaped(normal, self._error_shape) * self._widening * self._spread
        return self._scale.leave(self._mean + errors)

    def _reading_deviation(self, rng: np.random.Generator) -> Array:
        target = self._system.perturbed(Perturbation.normal(self._mean.shape, rng))
        noise = rng.standard_normal(target.shape, SINGLE) * np.sqrt(
            self._process.noise, dtype=SINGLE
        )
        return self._system.solve(target, None, DRAW_STEPS, DRAW_ACCURACY) + noise
