"""Penalised EM for the model

    z_t = B c_t + x_t + noise,   x_t = Σ_k A_k x_{t−k} + ε_t,   ε_t ~ N(0, Θ⁻¹ / g_t).

c_t holds a constant and the cycles. A and Θ each have a sparse part, the graphs, and may have a
diffuse part that is shrunk towards it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from stsrgl.methods.em.fitting.graph_step import (
    Graphs,
    Regularisation,
    first_graphs,
    refined_graphs,
)
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.signal import SINGLE, Dynamics, SignalSystem
from stsrgl.methods.em.fitting.weights import noise_variances, outlier_weights, volatility_weights
from stsrgl.problem import Array
from stsrgl.solvers.moments import Moments

_ROUND_STEPS, _ROUND_ACCURACY = 12, 0.02
_FIRST_NOISE = 0.05  # of each sensor's variance given all the others
_FINAL_STEPS, _FINAL_ACCURACY = 100, 0.002


@dataclass(frozen=True)
class NoiseModel:
    """`level` is the geometric mean of the sensors' σ; None learns it."""

    level: float | None
    per_sensor: bool
    heavy_tails: bool
    volatility: bool


@dataclass(frozen=True, eq=False)
class Process:
    dynamics: Dynamics
    levels: Array  # B, (m, n)
    noise: Array  # (n,) variances
    opening_weight: float  # g_t of the first steps, which have no past to be predicted from


@dataclass(frozen=True, eq=False)
class Belief:
    """What a model makes of one table."""

    signal: Array  # (T, n) posterior mean of x
    step_weights: Array  # (T,) g_t
    reading_factors: Array  # (T, n) 0 in the gaps, 1 at an ordinary reading, less at an outlier

    @classmethod
    def plain(cls, table: Observations, signal: Array) -> "Belief":
        return cls(signal, np.ones(len(signal)), table.observed.astype(SINGLE))


@dataclass(frozen=True, eq=False)
class State:
    process: Process
    graphs: Graphs
    belief: Belief
    deviations: tuple[Array, ...]  # posterior draws less the mean
    objective: float
    next_noise: Array

    def fitted(self, table: Observations) -> Array:
        return self.belief.signal + table.regressors @ self.process.levels


def system_of(table: Observations, process: Process, belief: Belief) -> SignalSystem:
    steps = belief.step_weights.copy()
    steps[: process.dynamics.lags] = process.opening_weight
    weights = belief.reading_factors / process.noise.astype(SINGLE)
    return SignalSystem(process.dynamics, steps, weights, table.runs)


def iterate(
    table: Observations,
    regularisation: Regularisation,
    noise_model: NoiseModel,
    fill: Array,
    start: State | None = None,
) -> Iterator[State]:
    """Alternate M- and E-steps for ever, from a complete (T, n) `fill`.

    `start` is a state for the same gaps, under any settings, whose work is reused.
    """
    lags, counts = regularisation.lags, table.observed.sum(axis=0)
    levels = table.levels_of(fill)
    belief = Belief.plain(table, fill - table.regressors @ levels)
    deviations: tuple[Array, ...] = ()
    if start is None:
        graphs, noise, opening = None, None, 0.1
    else:
        graphs, noise, opening = start.graphs, start.next_noise, start.process.opening_weight
        deviations = start.deviations
        if noise_model.volatility:
            belief = replace(belief, step_weights=start.belief.step_weights)
        if noise_model.heavy_tails:
            belief = replace(belief, reading_factors=start.belief.reading_factors)
    while True:
        steps = np.where(np.arange(len(table.readings)) < lags, opening, belief.step_weights)
        drawn = deviations or [table.first_guess.deviation(table.perturbations[0].readings)]
        moments = Moments.expected(belief.signal, drawn, lags, steps)
        if graphs is None:
            graphs = first_graphs(moments, table, regularisation)
        graphs = refined_graphs(moments, graphs, table, regularisation)
        precision = graphs.dynamics.precision
        unexplained = graphs.scatter.diagonal() / (moments.present.diagonal() + 1e-12)
        opening = float(np.clip(unexplained.mean(), 1e-3, 1))
        noise = _held(_FIRST_NOISE / precision.diagonal() if noise is None else noise, noise_model)
        process = Process(graphs.dynamics, levels, noise, opening)

        system = system_of(table, process, belief)
        belief = _solved(table, process, system, belief, _ROUND_STEPS, _ROUND_ACCURACY)
        deviations = _drawn(table, system, deviations)
        residuals = (table.centred(levels) - belief.signal) * table.observed
        objective = _deviance_bound(system, belief.signal, residuals) / counts.sum()
        real = np.einsum("ij,ij->j", system.reading_weights * residuals, residuals, dtype=float)
        simulated = _simulated_residuals(table, system.reading_weights, deviations)
        noise = noise_variances(noise, real, simulated, counts, precision)
        yield State(process, graphs, belief, deviations, objective, noise)

        belief = _reweighted(table, system, belief, residuals, process.noise, noise_model)
        fill = table.anchored(belief.signal + table.regressors @ levels)
        levels = table.levels_of(fill)
        belief = replace(belief, signal=fill - table.regressors @ levels)
        del system, residuals, fill, drawn  # each is the table's size or more


def resumed(table: Observations, process: Process, belief: Belief) -> State:
    """A state to go on from, given an earlier fit of a table much like this one."""
    factors = np.where(belief.reading_factors > 0, belief.reading_factors, 1) * table.observed
    belief = replace(belief, reading_factors=factors)
    system = system_of(table, process, belief)
    belief = _solved(table, process, system, belief, _ROUND_STEPS, _ROUND_ACCURACY)
    transition, precision = process.dynamics.transition, process.dynamics.precision
    graphs = Graphs.untested(transition, precision, np.linalg.inv(precision))
    return State(process, graphs, belief, _drawn(table, system, ()), np.nan, process.noise)


def settled(table: Observations, process: Process, belief: Belief) -> Belief:
    """The belief with its signal solved to full accuracy."""
    system = system_of(table, process, belief)
    return _solved(table, process, system, belief, _FINAL_STEPS, _FINAL_ACCURACY)


def inferred(table: Observations, process: Process, noise_model: NoiseModel) -> Belief:
    """A fixed model's belief about a table that it was not fitted to."""
    centred = table.centred(process.levels)
    belief = Belief.plain(table, table.first_guess.fill - table.regressors @ process.levels)
    # Volatility comes first, or every reading of a storm would be taken for an outlier.
    for learned in (replace(noise_model, heavy_tails=False), noise_model):
        for _ in range(2 * (learned.heavy_tails or learned.volatility)):
            system = system_of(table, process, belief)
            belief = _solved(table, process, system, belief, _ROUND_STEPS, _ROUND_ACCURACY)
            belief = _reweighted(
                table,
                system,
                belief,
                centred - belief.signal,
                process.noise,
                learned,
                is_fixed=True,
            )
    system = system_of(table, process, belief)
    return _solved(table, process, system, belief, _FINAL_STEPS, _FINAL_ACCURACY)


def _solved(
    table: Observations,
    process: Process,
    system: SignalSystem,
    belief: Belief,
    steps: int,
    accuracy: float,
) -> Belief:
    weights = system.reading_weights
    signal = system.solve(weights * table.centred(process.levels), belief.signal, steps, accuracy)
    return replace(belief, signal=signal)


def _drawn(
    table: Observations, system: SignalSystem, earlier: tuple[Array, ...]
) -> tuple[Array, ...]:
    return tuple(
        system.solve(system.perturbed(each), start, _ROUND_STEPS, _ROUND_ACCURACY)
        for each, start in zip_longest(table.perturbations, earlier)
    )


def _held(noise: Array, noise_model: NoiseModel) -> Array:
    typical = np.exp(np.log(noise).mean())
    shape = noise / typical if noise_model.per_sensor else np.ones_like(noise)
    return shape * (typical if noise_model.level is None else noise_model.level**2)


def _reweighted(
    table: Observations,
    system: SignalSystem,
    belief: Belief,
    residuals: Array,
    noise: Array,
    noise_model: NoiseModel,
    is_fixed: bool = False,
) -> Belief:
    if noise_model.volatility:
        belief = replace(belief, step_weights=volatility_weights(system, belief.signal, is_fixed))
    if noise_model.heavy_tails:
        factors = outlier_weights(system, residuals, noise) * table.observed
        belief = replace(belief, reading_factors=factors)
    return belief


def _simulated_residuals(
    table: Observations, weights: Array, deviations: tuple[Array, ...]
) -> Array:
    """(n,) sums of squared standardised residuals that data drawn from the model would leave."""
    total, root = np.zeros(weights.shape[1]), np.sqrt(weights)
    for noise, deviation in zip(table.perturbations, deviations, strict=True):
        left = noise.readings * table.observed - root * deviation
        total += np.einsum("ij,ij->j", left, left, dtype=float)
    return total / len(deviations) + 1e-9


def _deviance_bound(system: SignalSystem, signal: Array, residuals: Array) -> float:
    """An upper bound on −2 log p(readings), without the 2π terms."""
    weights, (steps, n) = system.reading_weights, signal.shape
    misfit = np.vdot(weights * residuals, residuals) + np.vdot(signal, system.prior_product(signal))
    prior = 2 * steps * np.log(system.dynamics.root.diagonal()).sum()
    prior += n * np.log(system.step_weights).sum()
    noise = np.log(weights + (weights == 0)).sum(dtype=float)
    return float(misfit + system.logdet_bound() - prior - noise)
