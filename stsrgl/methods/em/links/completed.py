"""The readings with their gaps drawn from the model, and how far a test on them can be trusted.

Links are tested on these, and not on the model's signal, because the signal changes with every
setting that the fills happen to prefer. For the same reason the skewed sensors' curve is always the
same one.
"""

from dataclasses import dataclass

import numpy as np

from stsrgl.methods.em.curve import Curve
from stsrgl.methods.em.estimate import Estimate
from stsrgl.methods.em.fitting.loop import system_of
from stsrgl.methods.em.fitting.signal import SINGLE, Perturbation
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, outer_roots
from stsrgl.solvers.moments import Moments

_POWER = 0.5
_CELLS_DRAWN, _MOST_DRAWS, _DRAW_STEPS, _DRAW_ACCURACY = 200_000, 16, 20, 0.03
_ECHOES, _ECHO_CELLS = 20, 2_000_000  # lags over which scores may be correlated, in a sample
_MOST_LAGS, _STEPS_PER_REGRESSOR, _MOST_REGRESSORS, _MOST_CELLS = 3, 4, 400, 5_000_000
_PLAIN_LAG = 0.3  # the mean squared score at a further lag, over that of nothing
_TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Completed:
    """Arrays of the past are (n, lags · n). An inflation is a factor on a score's variance."""

    steps: int
    moments: Moments
    transition: Array  # the model's
    precision: Array  # of the readings' innovations, which include the noise
    scatter: Array  # and their covariance, as it was found
    noise: Array  # (n,) variances
    together: Array  # (n, n) the share of the steps with both of an edge's readings
    seen: Array  # and of an arrow's
    edge_inflation: Array
    arrow_inflation: Array

    @property
    def lags(self) -> int:
        return self.transition.shape[1] // len(self.transition)

    @property
    def shock_noise(self) -> Array:
        """(n,) the part of each innovation's variance that is noise, now or earlier."""
        return self.noise + self.transition**2 @ np.tile(self.noise, self.lags)

    @classmethod
    def of(cls, estimate: Estimate) -> "Completed":
        process, table = estimate.state.process, estimate.table
        dynamics, noise, (steps, n) = process.dynamics, process.noise, table.readings.shape
        mean, deviations = _tables(estimate)
        drawn = mean + deviations[0] if deviations else mean
        modelled = inverse_and_logdet(dynamics.precision)[0] + np.diag(noise)
        modelled += dynamics.transition * np.tile(noise, dynamics.lags) @ dynamics.transition.T
        trust = max(n / (n + steps), 0.01)

        def precision_of(scatter: Array) -> Array:
            # The model's covariance leaves out what it takes for outliers, so it is rescaled.
            scatter = scatter + _TINY * np.eye(n)
            prior = modelled * outer_roots(scatter) / outer_roots(modelled)
            return inverse_and_logdet(trust * prior + (1 - trust) * scatter)[0]

        # No arrows are taken out of these, or one that is fitted to a single event would hide it.
        shocks = _without_own_memory(drawn)
        shocks = shocks @ precision_of((shocks.T @ shocks).astype(float) / steps).astype(SINGLE)

        spare = min(steps // _STEPS_PER_REGRESSOR, _MOST_REGRESSORS, _MOST_CELLS // steps) // n
        for lags in range(max(dynamics.lags, min(spare, _MOST_LAGS)), dynamics.lags - 1, -1):
            moments = Moments.expected(mean, deviations, lags, np.arange(steps) >= lags)
            transition = np.pad(dynamics.transition, ((0, 0), (0, (lags - dynamics.lags) * n)))
            scatter = _unexplained(moments, transition, steps)
            precision = precision_of(scatter)
            # A lag that is left out would pass for arrows at the others.
            if lags > dynamics.lags and _last_lag_shows(moments, precision, steps):
                break

        sample = drawn[: _ECHO_CELLS // n]
        errors = _echoes(dynamics.innovations(sample) @ precision.astype(SINGLE))
        window = 2 * np.linspace(1, 0, len(errors) + 2)[1:-1]  # Bartlett's
        edge_echo, arrow_echo = (
            np.maximum(1 + errors.T * window @ each, 1) for each in (errors, _echoes(sample))
        )
        edge_bursts, arrow_bursts = _burstiness(shocks, lags)
        misweighted = np.einsum("ij,ij->i", precision @ scatter, precision) / precision.diagonal()
        # A precision flatters the steps that it was fitted to.
        spent = (1 - trust) * np.vdot(precision, scatter) / max(steps - lags * n, steps / 2)
        misweighted = np.maximum(misweighted, 0.5) / (1 - min(spent, 0.7))
        return cls(
            steps,
            moments,
            transition,
            precision,
            scatter + _TINY * np.eye(n),
            noise,
            table.same_step.counts / steps,
            np.tile(table.step_before.counts / steps, lags),
            edge_echo * edge_bursts,
            np.tile(arrow_echo, lags) * arrow_bursts * misweighted[:, None],
        )


def _tables(estimate: Estimate) -> tuple[Array, list[Array]]:
    """The (T, n) mean, less its cycles and trend, and draws around it."""
    table, state, curve = estimate.table, estimate.state, estimate.curve
    mean = np.where(table.observed, table.readings, state.fitted(table))
    rng, spread = np.random.default_rng(1), np.sqrt(state.process.noise, dtype=SINGLE)
    signals = [] if table.observed.all() else list(state.deviations)
    if 0 < len(signals) < (wanted := min(_CELLS_DRAWN // mean.size, _MOST_DRAWS)):
        system = system_of(table, state.process, state.belief)
        while len(signals) < wanted:
            target = system.perturbed(Perturbation.signs(mean.shape, rng))
            signals.append(system.solve(target, None, _DRAW_STEPS, _DRAW_ACCURACY))
    deviations = [
        (each + spread * rng.standard_normal(mean.shape, SINGLE)) * ~table.observed
        for each in signals
    ]
    usual = Curve.of(curve.backward(table.readings), _POWER, gradual=True)
    if not np.array_equal(usual.power, curve.power):
        mean, *draws = (usual.forward(curve.backward(mean + each)) for each in (0, *deviations))
        deviations = [each - mean for each in draws]
    return mean - table.regressors @ table.levels_of(mean), deviations


def _without_own_memory(series: Array) -> Array:
    now, before = series[1:], series[:-1]
    memory = np.einsum("ij,ij->j", now, before) / (np.einsum("ij,ij->j", before, before) + _TINY)
    return np.concatenate([np.zeros_like(series[:1]), now - memory * before])


def _least_squares(moments: Moments, steps: int) -> Array:
    """The innovations' covariance, with the lost degrees of freedom made good."""
    past = moments.past + _TINY * np.diag(1 + moments.past.diagonal())
    left = moments.innovation_scatter(np.linalg.solve(past, moments.cross.T).T)
    return left / (1 - len(past) / steps)


def _unexplained(moments: Moments, transition: Array, steps: int) -> Array:
    """The innovations' covariance: that of least squares, or in a short table the model's."""
    modelled = moments.innovation_scatter(transition)
    trust = (_STEPS_PER_REGRESSOR * len(moments.past) / steps) ** 2
    if trust >= 1:
        return modelled
    return trust * modelled + (1 - trust) * _least_squares(moments, steps)


def _last_lag_shows(moments: Moments, precision: Array, steps: int) -> bool:
    """Whether least squares explains clearly more with it than chance would."""
    n = len(precision)
    fewer = Moments(moments.present, moments.cross[:, :-n], moments.past[:-n, :-n])
    gain = np.vdot(precision, _least_squares(fewer, steps) - _least_squares(moments, steps))
    return bool(gain * steps / n**2 > _PLAIN_LAG + 3 / n)


def _echoes(series: Array) -> Array:
    """(lags, n) autocorrelations."""
    lags = range(min(_ECHOES, len(series) // 10) + 1)
    sums = np.array([np.einsum("ij,ij->j", series[k:], series[: len(series) - k]) for k in lags])
    return sums[1:] / (sums[0] + 1e-20)


def _burstiness(shocks: Array, lags: int) -> tuple[Array, Array]:
    """How much more a product of two shocks varies than it would if they were Gaussian.

    With this in its variance, a score is at most the root of the number of events behind it.
    """
    shocks = shocks / (np.sqrt(np.mean(shocks**2, axis=0)) + 1e-12)
    even = np.ones(len(shocks))
    second, fourth = (Moments.expected(each, (), lags, even) for each in (shocks, shocks**2))
    return (
        np.maximum(fourth.present / (1 + 2 * second.present**2), 1),
        np.maximum(fourth.cross / (1 + 2 * second.cross**2), 1),
    )
