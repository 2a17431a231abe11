"""A fitted model's beliefs about a table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtr, ndtri

from stsrgl.gap_runs import run_numbers
from stsrgl.methods.em.calibration import (
    DRAW_STEPS,
    drift_share,
    reading_deviation,
    reshaped,
    signal_variances,
)
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.correction.distribution import Distribution
from stsrgl.methods.em.estimate import observations
from stsrgl.methods.em.fitting.innovations import prediction_errors
from stsrgl.methods.em.fitting.loop import Process, inferred, system_of
from stsrgl.methods.em.fitting.signal import SINGLE, SignalSystem
from stsrgl.methods.em.model import ClusterModel
from stsrgl.methods.em.quantities.columns import bounds_of
from stsrgl.methods.em.settings import EmSettings
from stsrgl.problem import Array, Problem
from stsrgl.solvers.algebra import soft_threshold

_UNCLAIMED = 0.25  # standard deviations of doubt, beyond which the trees are not asked


class ClusterPosterior:
    """The `Posterior` of one cluster's model, in the units of the problem's readings."""

    def __init__(self, problem: Problem, settings: EmSettings, model: ClusterModel) -> None:
        self._problem, self._model = problem, model
        self._scale, self._process = model.scale, model.process
        self._error_shape = (settings.interval_scale or 1) * model.calibration.shape
        self._noise_model = settings.noise_model
        self._clock = Clock.of(problem.index, model.span)
        self._table = observations(self._scale.enter(problem.readings), self._clock, settings)
        self._belief = model.belief
        if not problem.was_fitted:
            if settings.trend:
                self._process = self._with_trend_checked()
            self._belief = inferred(self._table, self._process, settings.noise_model)
        self._mean = self._belief.signal + self._table.regressors @ self._process.levels
        self._bounds = bounds_of(problem.quantities)
        self._kinds = np.array([each.kind if each else "" for each in problem.quantities])

    def signal(self) -> Array:
        table = self._in_units(self._mean, self._learned_fills)
        are_steps = self._kinds == "meter"
        if are_steps.any():
            table += are_steps * self._scale.unsort(self._mean_less_median()) * self._scale.spread
        return table

    def uncorrected(self) -> Array:
        return np.clip(self._scale.leave(self._mean), *self._bounds)

    def quantile(self, probability: float) -> Array:
        # An interval holds the fill, even one that keeps a total and so is no median.
        outer = np.minimum if probability < 0.5 else np.maximum
        learned = zip(self.learned, self._learned_fills, strict=True)
        bounds = [outer(each.bound(probability), fill) for each, fill in learned]
        return self._in_units(self._at_rank(ndtri(probability)), bounds)

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        rng = np.random.default_rng([2, seed])
        return (self._draw(rng) for _ in range(count))

    def surprise(self) -> Array:
        weights = np.where(self._table.observed, self._system.reading_weights, np.nan)
        # Q x is the weighted residual, without the cancellation of taking one.
        pull = self._system.prior_product(self._belief.signal)
        information = np.maximum(weights * (1 - weights * self._variances), 1e-12)
        others_variance = np.maximum(1 / information - 1 / weights, 0)
        scores = pull / information / np.sqrt(others_variance + self._process.noise)
        return self._scale.unsort(scores)

    def influence(self, row: int, column: int) -> Array:
        unit = np.zeros_like(self._mean)
        unit[row, np.flatnonzero(self._scale.order == column)] = 1
        accuracy = 1e-3 * np.sqrt(self._system.precondition(unit).max() / unit.size)
        covariances = self._system.solve(unit, None, DRAW_STEPS, accuracy)
        return self._scale.unsort(covariances * self._system.reading_weights)

    def residuals(self) -> Array:
        # With the gaps drawn from the model, the table is as white as its readings are.
        drawn = self._belief.signal + reading_deviation(
            self._system, self._process.noise, np.random.default_rng(3)
        )
        observed = self._table.observed
        complete = np.where(observed, self._table.centred(self._process.levels), drawn)
        errors = prediction_errors(self._process.dynamics, self._process.noise, complete)
        errors *= np.sqrt(self._system.step_weights)[:, None]
        return self._scale.unsort(np.where(observed, errors, np.nan))

    def transitions(self) -> list[Array]:
        return [np.stack(self._process.dynamics.by_lag)]

    def _mean_less_median(self) -> Array:
        """(T, n) for a meter's steps, which are added up. Doubt parts the two."""
        curve, counts = self._scale.curve, np.maximum(self._table.observed.sum(axis=0), 1)
        bent = self._table.readings
        usual = curve.backward(np.nansum(bent, axis=0) / counts)
        excess = np.nansum(curve.backward(bent) - usual, axis=0) / counts
        return excess * np.minimum(self._spread**2, 1)

    def _with_trend_checked(self) -> Process:
        """A trend may have ended, so readings that lie far off it move its level."""
        table, levels = self._table, self._process.levels.copy()
        beyond = table.observed & (np.abs(self._clock.progress) > 1)[:, None]
        judges = np.where(beyond.any(axis=0), beyond, table.observed)
        offsets = (table.centred(levels) * judges).sum(axis=0) / np.maximum(judges.sum(axis=0), 1)
        levels[0] += soft_threshold(offsets, self._model.belief.signal.std(axis=0))
        return replace(self._process, levels=levels)

    @cached_property
    def _system(self) -> SignalSystem:
        return system_of(self._table, self._process, self._belief)

    @cached_property
    def learned(self) -> list[Distribution]:
        """Of the gap cells that the correction speaks for."""
        if self._problem.was_fitted and self._model.predicted is not None:
            return self._model.predicted
        correction, scale, observed = self._model.correction, self._scale, self._table.observed
        if correction is None:
            return []
        # No hidden reading was like a forecast, or at a time of day that is never read.
        seen = np.flatnonzero(observed.any(axis=1))
        rows = np.arange(len(observed))[:, None]
        untested = (rows < seen.min(initial=len(rows))) | (rows > seen.max(initial=0))
        untested = untested | (self._model.calibration.unclaimed(1.0, self._clock) > _UNCLAIMED)
        readings = scale.standardise(self._problem.readings)
        bounds = scale.standardise_bounds(self._bounds)
        mean = self._mean
        if self._problem.was_fitted:  # the trees know the errors of this inference, not of EM's own
            belief = inferred(self._table, self._process, self._noise_model)
            mean = mean + (belief.signal - self._belief.signal)
        fill = scale.curve.backward(mean)
        return correction.distributions(readings, fill, self._clock.days, bounds, untested)

    @cached_property
    def _learned_fills(self) -> list[Array]:
        are_summed = (self._bounds[0] == 0) & np.isin(self._kinds, ("intermittent", "count"))
        zeros = self._scale.standardise_bounds(np.where(are_summed, self._bounds, np.inf))[0]
        return [each.fill(zeros) for each in self.learned]

    def _in_units(self, values: Array, learned: list[Array]) -> Array:
        """From the model's scale, with the cells of each learned distribution replaced."""
        table = self._scale.curve.backward(values).copy()
        for each, own in zip(self.learned, learned, strict=True):
            table[each.rows, each.sensors] = own
        table = np.clip(self._scale.to_units(table), *self._bounds)
        for sensor, quantity in enumerate(self._problem.quantities):
            if quantity and quantity.is_piled:
                own, readings = table[:, sensor], self._problem.readings[:, sensor]
                own[:] = np.where(
                    np.isnan(readings), own.round() if quantity.kind == "count" else own, readings
                )
        return table

    @cached_property
    def _variances(self) -> Array:
        return signal_variances(self._system)

    @cached_property
    def _spread(self) -> Array:
        return np.sqrt(self._variances + self._process.noise).astype(SINGLE)

    @cached_property
    def _widths(self) -> tuple[Array, Array, Array | float]:
        """Standard deviations of the model's own error, of a gap's bias, and of what is unseen."""
        calibration, observed = self._model.calibration, self._table.observed
        own = self._spread * np.sqrt(calibration.widening, dtype=SINGLE)
        bias = own * np.sqrt(drift_share(observed, calibration.drift))
        if calibration.wander.any():
            fitted = self._model.belief.signal
            # Where other sensors are read, only this one's difference from them can wander off.
            alone = np.minimum(self._spread / (fitted.std(axis=0) + 1e-6), 1)
            alone[~observed.any(axis=1)] = 1
            bias = np.hypot(bias, alone * calibration.past_the_ends(observed, fitted))
        return own, bias, calibration.unclaimed(self._spread, self._clock) * ~observed

    @cached_property
    def _width(self) -> Array:
        return np.sqrt(sum(each**2 for each in self._widths))

    def _at_rank(self, normal: Array | float) -> Array:
        return self._mean + reshaped(normal, self._error_shape) * self._width

    def _draw(self, rng: np.random.Generator) -> Array:
        own, bias, unseen = self._widths
        errors = own * reading_deviation(self._system, self._process.noise, rng) / self._spread
        errors += bias * rng.standard_normal(self._gap_numbers.max() + 1, SINGLE)[self._gap_numbers]
        errors += unseen * rng.standard_normal(errors.shape[1], SINGLE)
        normal = errors / self._width
        levels = (ndtr(normal[each.rows, each.sensors].astype(float)) for each in self.learned)
        learned = [each.quantile(level) for each, level in zip(self.learned, levels, strict=True)]
        return self._in_units(self._at_rank(normal), learned)

    @cached_property
    def _gap_numbers(self) -> Array:
        return run_numbers(~self._table.observed)
