"""The exact E-step: a Kalman smoother in O(T (lags · n)³), for small networks and as the oracle."""

from dataclasses import dataclass

import numpy as np

from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet
from stsrgl.solvers.moments import Moments


@dataclass(frozen=True, eq=False)
class ExactPosterior:
    mean: Array  # (T, n)
    variance: Array  # (T, n)
    moments: Moments  # means over time, weighted like `Moments.expected`
    deviance: float  # −2 log p(readings), without the 2π terms


def exact_posterior(
    dynamics: Dynamics, step_weights: Array, reading_weights: Array, readings: Array
) -> ExactPosterior:
    """Eliminate the block-banded precision forwards in time, then substitute backwards.

    The symbols are those of `signal.py`; `readings` is (T, n) with zeros in the gaps.
    """
    (steps, n), lags = readings.shape, dynamics.lags
    size = lags * n
    # The window is (x_t, x_{t−1}, …, x_{t−lags}); its oldest block leaves at each step.
    taps = np.hstack([np.eye(n), -dynamics.transition])
    coupling = taps.T @ dynamics.precision @ taps
    targets, newest = reading_weights * readings.astype(float), np.arange(n)
    information, pull = np.zeros((size, size)), np.zeros(size)
    eliminated, logdet = [], 0.0
    for t in range(steps + lags):
        window, target = np.zeros((size + n,) * 2), np.zeros(size + n)
        window[n:, n:], target[n:] = information, pull
        if t < steps:
            real = min(t, lags) * n + n  # the steps before the first are zeros, not unknowns
            window[:real, :real] += step_weights[t] * coupling[:real, :real]
            window[newest, newest] += reading_weights[t]
            target[:n] = targets[t]
        information, pull = window[:size, :size], target[:size]
        if t >= lags:
            covariance, block_logdet = inverse_and_logdet(window[size:, size:])
            gain = covariance @ window[size:, :size]
            eliminated.append((covariance, gain, covariance @ target[size:]))
            information = information - window[:size, size:] @ gain
            information = (information + information.T) / 2  # rounding would grow step by step
            pull = pull - gain.T @ target[size:]
            logdet += block_logdet

    mean, variance = np.empty((steps, n)), np.empty((steps, n))
    centre, spread = np.zeros(size + n), np.zeros((size + n,) * 2)
    joint = np.zeros_like(spread)
    for t in range(steps - 1, -lags - 1, -1):
        later_centre, later = centre[n:], spread[n:, n:]
        centre, spread = np.zeros_like(centre), np.zeros_like(spread)
        centre[:size], spread[:size, :size] = later_centre, later
        if t >= 0:
            covariance, gain, offset = eliminated.pop()
            mean[t] = centre[size:] = offset - gain @ later_centre
            spread[size:, :size] = -gain @ later
            spread[:size, size:] = spread[size:, :size].T
            own = covariance - spread[size:, :size] @ gain.T
            spread[size:, size:] = (own + own.T) / 2
            variance[t] = spread.diagonal()[size:]
        if t + lags < steps:
            joint += step_weights[t + lags] * (spread + np.outer(centre, centre))

    prior_logdet = 2 * steps * np.log(dynamics.root.diagonal()).sum()
    prior_logdet += n * np.log(step_weights).sum()
    noise_logdet = np.log(reading_weights[reading_weights > 0], dtype=float).sum()
    deviance = np.vdot(targets, readings - mean) + logdet - prior_logdet - noise_logdet
    return ExactPosterior(mean, variance, Moments.split(joint / steps, n), float(deviance))
