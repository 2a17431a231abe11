"""A fitted model's beliefs about a table, and the arrays that a saved run keeps for them."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtri

from stsrgl.methods.em.cycles import days_of, regressors
from stsrgl.methods.em.fitting.innovations import prediction_errors
from stsrgl.methods.em.fitting.loop import Belief, Model, inferred, system_of
from stsrgl.methods.em.fitting.series import Series
from stsrgl.methods.em.fitting.signal import SINGLE, Dynamics, Perturbation
from stsrgl.methods.em.frame import Frame, without_glitches
from stsrgl.methods.em.run import Run
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.transform import Transform
from stsrgl.methods.em.uncertainty import (
    DRAW_ACCURACY,
    DRAW_STEPS,
    error_shape,
    ignorance,
    reshaped,
    signal_variances,
    staleness,
    unchecked_memory,
)
from stsrgl.problem import Array, Problem

Parameters = Mapping[str, Array]


def parameters_of(problem: Problem, frame: Frame, run: Run) -> dict[str, Array]:
    """These names are part of the saved format."""
    model = run.state.model
    parts: dict[str, Any] = {
        "frame": frame,
        "transform": run.transform,
        "dynamics": model.dynamics,
        "belief": run.state.belief,
    }
    return {
        **{
            f"{name}.{f.name}": getattr(part, f.name)
            for name, part in parts.items()
            for f in fields(part)
        },
        "levels": model.levels,
        "noise": model.noise,
        "opening_weight": np.array(model.opening_weight),
        "error_shape": error_shape(run.series, run.state),
        "ignorance": ignorance(run.series) * unchecked_memory(run.series),
        "fingerprint": _fingerprint(problem),
    }


def parameters_under(parameters: Parameters, part: str) -> dict[str, Array]:
    prefix = f"{part}."
    return {k.removeprefix(prefix): v for k, v in parameters.items() if k.startswith(prefix)}


def _fingerprint(problem: Problem) -> Array:
    """Tells the table that was fitted, whose belief is on file, from any other."""
    days = days_of(problem.index)
    readings = np.nan_to_num(problem.readings, nan=np.inf).astype(SINGLE, order="C")
    return np.array(
        [len(readings), zlib.crc32(readings.data), 0 if days is None else zlib.crc32(days.data)]
    )


class ModelPosterior:
    """The `Posterior` of one model, on the scale of the problem's readings."""

    def __init__(self, problem: Problem, settings: EmSettings, parameters: Parameters) -> None:
        self._frame = Frame(**parameters_under(parameters, "frame"))
        self._transform = Transform(**parameters_under(parameters, "transform"))
        self._error_shape = (settings.interval_scale or 1) * parameters["error_shape"]
        self._ignorance = parameters["ignorance"].astype(SINGLE)
        self._fitted_steps = len(parameters["belief.step_weights"])
        self._model = Model(
            Dynamics(**parameters_under(parameters, "dynamics")),
            parameters["levels"],
            parameters["noise"],
            float(parameters["opening_weight"]),
        )
        self._readings = problem.readings
        readings = self._enter(without_glitches(problem.readings))
        cycles = regressors(days_of(problem.index), len(readings), settings.harmonics)
        self._series = Series(readings, cycles)
        if np.array_equal(_fingerprint(problem), parameters["fingerprint"]):
            self._belief = Belief(**parameters_under(parameters, "belief"))
        else:
            self._belief = inferred(self._series, self._model, settings.noise_model)
        self._system = system_of(self._series, self._model, self._belief)
        self._mean = self._belief.signal + cycles @ self._model.levels

    def signal(self) -> Array:
        return self._leave(self._mean)

    def quantile(self, probability: float) -> Array:
        return self._at_rank(ndtri(probability))

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        rng = np.random.default_rng([2, seed])
        return (self._at_rank(self._reading_deviation(rng) / self._spread) for _ in range(count))

    def surprise(self) -> Array:
        weights = np.where(self._series.observed, self._system.reading_weights, np.nan)
        # Q x is the weighted residual, without the cancellation of taking one.
        pull = self._system.prior_product(self._belief.signal)
        information = np.maximum(weights * (1 - weights * self._variances), 1e-12)
        others_variance = np.maximum(1 / information - 1 / weights, 0)
        scores = pull / information / np.sqrt(others_variance + self._model.noise)
        glitches = (self._enter(self._readings) - self._mean) / self._spread
        return self._frame.unsort(np.where(self._series.observed, scores, glitches))

    def influence(self, row: int, column: int) -> Array:
        unit = np.zeros_like(self._mean)
        unit[row, np.flatnonzero(self._frame.order == column)] = 1
        accuracy = 1e-3 * np.sqrt(self._system.precondition(unit).max() / unit.size)
        covariances = self._system.solve(unit, None, DRAW_STEPS, accuracy)
        return self._frame.unsort(covariances * self._system.reading_weights)

    def residuals(self) -> Array:
        # With the gaps drawn from the model, the table is as white as its readings are.
        drawn = self._belief.signal + self._reading_deviation(np.random.default_rng(3))
        observed = self._series.observed
        complete = np.where(observed, self._series.centred(self._model.levels), drawn)
        errors = prediction_errors(self._model.dynamics, self._model.noise, complete)
        errors *= np.sqrt(self._system.step_weights)[:, None]
        return self._frame.unsort(np.where(observed, errors, np.nan))

    @cached_property
    def _variances(self) -> Array:
        return signal_variances(self._system)

    @cached_property
    def _spread(self) -> Array:
        return np.sqrt(self._variances + self._model.noise).astype(SINGLE)

    @cached_property
    def _widening(self) -> Array:
        return np.sqrt(self._ignorance * staleness(self._series, self._fitted_steps))

    def _at_rank(self, normal: Array | float) -> Array:
        errors = reshaped(normal, self._error_shape) * self._widening * self._spread
        return self._leave(self._mean + errors)

    def _reading_deviation(self, rng: np.random.Generator) -> Array:
        target = self._system.perturbed(Perturbation.normal(self._mean.shape, rng))
        noise = rng.standard_normal(target.shape, SINGLE) * np.sqrt(self._model.noise, dtype=SINGLE)
        return self._system.solve(target, None, DRAW_STEPS, DRAW_ACCURACY) + noise

    def _enter(self, readings: Array) -> Array:
        return self._transform.forward(self._frame.enter(readings))

    def _leave(self, values: Array) -> Array:
        return self._frame.leave(self._transform.backward(values))
