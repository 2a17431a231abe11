"""Daily, weekly and yearly cycles, as harmonics of the table's own clock."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.methods.em.settings import MOST_HARMONICS
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet

PERIOD_DAYS = {"daily": 1.0, "weekly": 7.0, "yearly": 365.2425}
_REPEATS_TO_TEST, _UNTESTED_HARMONICS = 2.9, 2
_PEAK = 2.0  # a harmonic pays its way at this many times the power of its neighbours


def days_of(index: pd.Index) -> Array | None:
    """Local clock time in days, or None where the index is not a time."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        return None
    return index.tz_localize(None).as_unit("s").asi8 / 86_400


def regressors(days: Array | None, steps: int, harmonics: Mapping[str, int]) -> Array:
    """(T, m) a constant, then a cosine and a sine for each harmonic."""
    frequencies = [
        k / PERIOD_DAYS[cycle] for cycle, count in harmonics.items() for k in range(1, count + 1)
    ]
    if not frequencies:
        return np.ones((steps, 1), np.float32)
    if days is None:
        raise InputError(
            "This model has daily, weekly or yearly cycles, so new rows need dates or times as "
            "their index."
        )
    angles = 2 * np.pi * (np.outer(days, frequencies) % 1)
    return np.column_stack([np.ones(steps), np.cos(angles), np.sin(angles)]).astype(np.float32)


def evident_harmonics(days: Array | None, fill: Array) -> dict[str, int]:
    """How many harmonics of each cycle stand out from the spectrum around them."""
    found = dict.fromkeys(PERIOD_DAYS, 0)
    if days is None or len(days) < 8 or days[-1] <= days[0]:
        return found
    step = np.median(np.diff(np.unique(days)))
    span, whitened = days[-1] - days[0] + step, _whitened(fill)
    for cycle, period in PERIOD_DAYS.items():
        orders = np.arange(1, MOST_HARMONICS[cycle] + 1)
        orders = orders[period / orders > 2.05 * step]
        if not len(orders):
            continue
        if span >= _REPEATS_TO_TEST * period:
            gain = [_prominence(days, whitened, k / period, span) - _PEAK for k in orders]
            if cycle == "weekly":  # every seventh is a daily harmonic
                gain = np.where(orders % 7, gain, 0).tolist()
            found[cycle] = int(np.argmax(np.cumsum([0, *gain])))
        elif cycle == "yearly" and span >= 0.75 * period:
            # Too few years to tell seasons from drift, but a smooth curve serves for both.
            found[cycle] = min(_UNTESTED_HARMONICS, len(orders))
    return found


def _whitened(fill: Array) -> Array:
    """Changes from step to step, with what the sensors share counted once."""
    changes = np.diff(fill, axis=0, prepend=fill[:1])
    scatter = (changes.T @ changes).astype(float) / len(changes)
    inverse = inverse_and_logdet(scatter + np.diag(0.1 * scatter.diagonal() + 1e-9))[0]
    return changes @ np.linalg.cholesky(inverse).astype(fill.dtype)


def _prominence(days: Array, whitened: Array, frequency: float, span: float) -> float:
    angles = 2 * np.pi * (np.outer(frequency + np.array([0, -2, -1, 1, 2]) / span, days) % 1)
    waves = np.vstack([np.cos(angles), np.sin(angles)]).astype(whitened.dtype)
    power = ((waves @ whitened) ** 2).reshape(2, 5, -1).sum(axis=(0, 2))
    # With few sensors the ratio is noisy, and has to be larger to count.
    return float(power[0] / (power[1:].mean() + 1e-12) / (1 + 2 / whitened.shape[1]))
