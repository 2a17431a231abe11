"""Which cycles a table shows, and whether it has a trend."""

from itertools import product

import numpy as np

from stsrgl.methods.em.blocks import block_means
from stsrgl.methods.em.clock import PERIOD_DAYS, Clock
from stsrgl.methods.em.fitting.start import first_fill
from stsrgl.methods.em.settings import MOST_HARMONICS
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet

_REPEATS_TO_TEST, _UNREPEATED_HARMONICS = 2.9, 2
_PEAK = 2.0  # a harmonic pays its way at this many times the power of its neighbours
_BLOCKS, _FEWEST_BLOCKS = 40, 8
_WANDERING = (0, 0.1, 0.4, 0.9)  # shares of a block's surprise that last
_DECISIVE = 3.0  # a log Bayes factor: Kass and Raftery's "strong"
_LONGEST_PERIOD = 2000


def evident_terms(readings: Array, clock: Clock) -> dict[str, int | bool]:
    """The trend, and how many harmonics of each cycle stand out from the spectrum around them."""
    found: dict[str, int | bool] = dict.fromkeys(PERIOD_DAYS, 0)
    days, step = clock.days, clock.step
    span = clock.ticks[-1] - clock.ticks[0] + step
    could_be_yearly = days is not None and span >= 0.75 * PERIOD_DAYS["yearly"] > 1.5 * step
    trend, season = _slow_evidence(readings, clock, could_be_yearly)
    found["trend"] = bool(trend.max() > _DECISIVE + np.log(len(trend)))
    if days is None or len(days) < 8 or span <= step:
        return found
    whitened = _whitened(first_fill(readings))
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
        elif cycle == "yearly" and season.mean() > 0:
            found[cycle] = min(_UNREPEATED_HARMONICS, len(orders))
    return found


def shortest_period(fill: Array, clock: Clock) -> int:
    """Steps in a day, or else in a week or a year. Without dates, in any cycle that stands out."""
    if clock.days is not None:
        steps = [round(period / clock.step) for period in PERIOD_DAYS.values()]
        return next((each for each in steps if 3 <= each <= len(fill) / 2), 0)
    changes = np.diff(fill, axis=0)
    if len(changes) < 20:
        return 0
    power = (np.abs(np.fft.rfft(changes[:, :50], 2 * len(changes), axis=0)) ** 2).sum(axis=1)
    echoes = np.fft.irfft(power)[: min(len(changes) // 4, _LONGEST_PERIOD)]
    # Only once it has first died away is a correlation an echo.
    start = max(3, int(np.argmax(echoes < 0)))
    lag = start + int(np.argmax(echoes[start:]))
    return lag if echoes[lag] > echoes[0] * (0.05 + 4 / np.sqrt(changes[:, :50].size)) else 0


def _slow_evidence(readings: Array, clock: Clock, yearly: bool) -> tuple[Array, Array]:
    """(n,) log Bayes factors, by BIC, for a trend and for a yearly wave.

    A smooth curve fits any level that wanders, and then extrapolates it absurdly. So each has to
    beat a random walk in noise, on the means of a few dozen blocks of time.
    """
    means = block_means(readings, _BLOCKS).T
    terms = block_means(clock.regressors({"yearly": int(yearly)}, True), _BLOCKS)
    seen, means, place = ~np.isnan(means), np.nan_to_num(means), np.arange(len(terms))
    size, scores = seen.sum(axis=1), np.full((2, 2, len(means)), -np.inf)
    data = np.dstack([np.broadcast_to(terms, (len(means), *terms.shape)), means]) * seen[..., None]
    for share in _WANDERING:
        covariance = (1 - share) * np.eye(len(place)) + share * np.minimum.outer(place, place)
        covariance = np.where(seen[:, None] & seen[..., None], covariance, np.eye(len(place)))
        gram = data.mT @ np.linalg.solve(covariance, data)
        logdet = np.linalg.slogdet(covariance)[1] + np.log(gram[:, 0, 0] + 1e-12)
        for trend, season in product((0, 1), range(1 + yearly)):
            used = [0, *[1, 2] * season, *[-2] * trend]
            inner, pull = gram[:, used][:, :, used] + 1e-9 * np.eye(len(used)), gram[:, used, -1:]
            left = gram[:, -1, -1] - (pull * np.linalg.solve(inner, pull)).sum(axis=(1, 2))
            deviance = (size - 1) * np.log(np.maximum(left, 1e-9)) + logdet
            score = -(deviance + len(used) * np.log(np.maximum(size, 1))) / 2
            scores[trend, season] = np.maximum(scores[trend, season], score)
    by_trend, by_season = scores.max(axis=1), scores.max(axis=0)
    judged = size >= _FEWEST_BLOCKS
    return np.where(judged, by_trend[1] - by_trend[0], 0), np.where(
        judged, by_season[1] - by_season[0], 0
    )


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
