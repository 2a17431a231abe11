"""How much to believe each reading and each step: noise levels, outliers and volatility."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from stsrgl.methods.em.fitting.signal import SINGLE, SignalSystem
from stsrgl.problem import Array

NOISE_DEGREES = 4  # of the Student-t noise
_OUTLIER_SCORE = 5.0
_VOLATILITY_STEPS, _SPELL_STEPS = 5, 41
_POOLING = 30  # a sensor's noise leans on the common level as if by this many readings
_NOISE_RANGE = (1e-3, 1e2)  # times a sensor's variance given all the others
_MOST_HASTE = 4


def noise_variances(
    variances: Array, real: Array, simulated: Array, counts: Array, precision: Array
) -> Array:
    """One scoring step on each sensor's noise variance, shrunk towards the common level.

    `real` and `simulated` are each sensor's sums of squared standardised residuals, for the data
    and for data drawn from the model. They agree at the likelihood's maximum. Plain EM has the
    same fixed point, but crawls when the noise is small.
    """
    common = (real.sum() + 1e-9) / simulated.sum()
    ratio = (real + 3 * common) / (simulated + 3)
    haste = np.clip(counts.sum() / simulated.sum(), 1, _MOST_HASTE)
    relative = np.log(variances * precision.diagonal() * ratio / common)
    relative += np.clip(haste * np.log(common), -1, 1)
    relative += _POOLING / (_POOLING + counts) * (relative.mean() - relative)
    return np.clip(np.exp(relative), *_NOISE_RANGE) / precision.diagonal()


def outlier_weights(system: SignalSystem, residuals: Array, variances: Array) -> Array:
    """(T, n) factors on the readings' weights, under Student-t noise."""
    prior, noise = system.prior_diagonal, variances.astype(SINGLE)
    posterior = prior + system.reading_weights
    factors = (NOISE_DEGREES + 1) / (NOISE_DEGREES + (residuals**2 + 1 / posterior) / noise)
    # The signal follows a precise sensor even into a wild reading, which leaves a small residual.
    # So each reading is also held against what the other cells say.
    excess = (residuals * posterior / prior / _OUTLIER_SCORE) ** 2 - 1 / prior
    return np.minimum(factors, noise / np.maximum(excess, noise / 2))


def volatility_weights(system: SignalSystem, signal: Array, is_fixed: bool) -> Array:
    """(T,) inverse innovation variances relative to the usual, from a window round each step."""
    lags = system.dynamics.lags
    whitened = system.dynamics.innovations(signal) @ system.dynamics.root.astype(SINGLE)
    energy = np.einsum("ij,ij->i", whitened, whitened).astype(float)
    evidence = system.leverage().sum(axis=1, dtype=float)
    energy[:lags] = evidence[:lags] = 0
    if energy.sum() < 1e-9:
        return np.ones(len(signal))
    # The mean is smoother than the truth, so its energy is scaled to the evidence. But where the
    # model is fixed, no M-step will take up an excess: these rows are stormier than it knows.
    energy *= max(evidence.sum() / (energy @ system.step_weights), 1.0 if is_fixed else 0.0)
    prior = 0.1 * evidence.mean() + 2
    seen, felt = (uniform_filter1d(each, _VOLATILITY_STEPS) for each in (evidence, energy))
    # A step with no readings, as in a forecast, takes after the spell that it lies in.
    around, stirred = (prior + uniform_filter1d(each, _SPELL_STEPS) for each in (evidence, energy))
    return (prior + seen) / (prior * np.where(evidence > 0, 1, stirred / around) + felt)
