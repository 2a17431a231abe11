"""One-step prediction errors of a complete, noisy table."""

import numpy as np

from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.problem import Array

_RICCATI_STEPS = 200


def prediction_errors(dynamics: Dynamics, noise: Array, readings: Array) -> Array:
    """(T, n) errors of the steady-state Kalman filter, each in its own standard deviations."""
    A, n = dynamics.transition, len(noise)
    size, shock = A.shape[1], np.linalg.inv(dynamics.precision)
    known = np.zeros((size, size))  # covariance of the last `lags` steps, given the readings
    for _ in range(_RICCATI_STEPS):
        ahead = A @ known
        predicted = np.block(
            [[ahead @ A.T + shock, ahead[:, :-n]], [ahead[:, :-n].T, known[:-n, :-n]]]
        )
        surprise = predicted[:n, :n] + np.diag(noise)
        gain = np.linalg.solve(surprise, predicted[:n]).T
        known, before = predicted - gain @ predicted[:n], known
        known = (known + known.T) / 2  # rounding would grow step by step
        if np.allclose(known.diagonal(), before.diagonal(), rtol=1e-4, atol=0):
            break
    errors, state = np.empty(readings.shape), np.zeros(size)
    for t, reading in enumerate(readings):
        state = np.concatenate([A @ state, state[:-n]])
        errors[t] = reading - state[:n]
        state += gain @ errors[t]
    return errors / np.sqrt(surprise.diagonal())
