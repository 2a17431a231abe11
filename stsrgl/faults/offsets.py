"""Steps and drifts: stretches in which a sensor's error against the others is shifted.

Three things speak for one: its level, against the sensor's other stretches of that length, and
the jump at each end, against the jumps around it. Natural departures come and go gradually.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from stsrgl.faults.stretch import Stretch, local_spread, quantile, spread
from stsrgl.problem import Array

_SIZES = np.outer([1, -1], 0.5 * 2 ** np.arange(0, 4, 0.5)).ravel()
_SHORTEST = 8
_TAIL = 4  # degrees of freedom
_MOST_TRIES = 12
_EVIDENCE, _SMALLEST = 12.0, 0.4


def offsets(readings: Array, errors: Array, scale: Array) -> list[Stretch]:
    """All are (m,), without the gaps. `scale` is each error's standard deviation."""
    if len(errors) < 4 * _SHORTEST:
        return []
    jumps = np.diff(errors, prepend=errors[0], append=errors[-1])
    noise = local_spread(jumps)
    memory = _memory(errors / scale)
    sizes = _SIZES[[(errors / size > 0.7).sum() >= _SHORTEST // 2 for size in _SIZES]][:, None]
    if not len(sizes):
        return []
    inside = _gain(errors, sizes, np.hypot(scale, 0.2 * sizes)) / memory
    opening, closing = _edge(jumps, sizes, noise), _edge(jumps, -sizes, noise)
    found: list[Stretch] = []
    free = np.ones(len(errors), bool)
    for _ in range(_MOST_TRIES):
        first, stop, gain = _likeliest(inside, opening, closing)
        if gain < _EVIDENCE / 2:
            break
        first, kind, size, shape = _shaped(errors, scale, first, stop, free)
        inside[:, first:stop] = -1e4
        others = free.copy()
        others[first:stop] = False
        if stop - first < 4 or others.sum() < stop - first:
            continue
        level = _level(errors, scale, others, first, stop, size * shape.mean())
        ends = np.array([first, stop])
        expected = size * np.array([shape[0], -1])
        real = (ends > 0) & (ends < len(errors)) & [kind == "step", True]
        edges = (_edge(jumps[ends], expected, noise[ends]) * real).sum()
        own = np.diff(readings, prepend=readings[0], append=readings[-1])
        own_edges = (_edge(own[ends], expected, local_spread(own)[ends]) * real).sum()
        evidence = (
            3 * np.log1p(level**2 / 4)
            + edges
            + 0.5 * own_edges
            + 4 * np.log(min(abs(size * shape.mean()), 1))
        )
        if evidence >= _EVIDENCE and abs(size) >= _SMALLEST:
            found.append(Stretch(first, stop - 1, kind, size, evidence + own_edges / 2))
            free = others
    return found


def _gain(values: Array, shift: Array, scale: Array) -> Array:
    """The log likelihood ratio of Student's t about `shift` to that about zero."""
    width = _TAIL * scale**2
    return (_TAIL + 1) / 2 * np.log((width + values**2) / (width + (values - shift) ** 2))


def _edge(jumps: Array, size: Array, noise: Array) -> Array:
    """Like `_gain`, for a jump of about `size`. A fault may also set in over several steps."""
    wide = _TAIL * (noise**2 + (0.12 * size) ** 2)
    narrow = _TAIL * noise**2
    ratio = (1 + jumps**2 / narrow) / (1 + (jumps - size) ** 2 / wide)
    return np.log(0.95 * ratio ** ((_TAIL + 1) / 2) * np.sqrt(narrow / wide) + 0.05)


def _memory(scores: Array) -> float:
    """How many steps make one independent error."""
    width = int(np.clip(len(scores) // 30, 2, 200))
    scores = scores.clip(-3, 3)
    return max(
        1.0, width * (spread(uniform_filter1d(scores, width)) / max(spread(scores), 0.1)) ** 2
    )


def _likeliest(inside: Array, opening: Array, closing: Array) -> tuple[int, int, float]:
    """The first row, the row after the last and the gain of the best stretch at any size."""
    total = np.pad(np.cumsum(inside, axis=1), ((0, 0), (1, 0)))
    starts = opening - total
    gains = (total + closing)[:, 4:] + np.maximum.accumulate(starts, axis=1)[:, :-4]
    size, end = np.unravel_index(gains.argmax(), gains.shape)
    return int(starts[size, : end + 1].argmax()), int(end) + 4, float(gains[size, end])


def _shaped(
    errors: Array, scale: Array, first: int, stop: int, free: Array
) -> tuple[int, str, float, Array]:
    """A step as found, or a drift that ends there and may begin earlier."""
    length = stop - first
    size = quantile(errors[first:stop], 0.5)
    taken = np.flatnonzero(~free[:first])
    earliest = max(stop - 3 * length, taken[-1] + 1 if len(taken) else 0)
    values, noise = errors[earliest:stop], np.hypot(scale[earliest:stop], 0.1 * size)
    rows = np.arange(earliest, stop)
    starts = np.unique(np.linspace(earliest, first + length // 4, 24, dtype=int))[:, None]
    ramps = np.maximum(rows - starts + 1, 0) / (stop - starts)
    w = noise**-2.0 / (1 + ((values - size * (rows >= first)) / (2 * np.hypot(noise, size))) ** 2)
    ends = (ramps * w) @ values / (ramps**2 @ w)
    gains = _gain(values, ends[:, None] * ramps, noise).sum(axis=1)
    best = gains.argmax()
    if length < _SHORTEST // 2 or gains[best] <= _gain(values, size * (rows >= first), noise).sum():
        return first, "step", size, np.ones(length)
    start = int(starts[best, 0])
    return start, "drift", float(ends[best]), ramps[best, start - earliest :]


def _level(errors: Array, scale: Array, others: Array, first: int, stop: int, mean: float) -> float:
    """The stretch's mean error, in standard deviations of other means of as many errors."""
    rest = (errors / scale)[others]
    rest = (rest - quantile(rest, 0.5)).clip(-3, 3)
    width = min(stop - first, len(rest) // 6)
    means = uniform_filter1d(rest, max(width, 1))
    usual = max(np.sqrt(np.mean(means**2)), 1 / np.sqrt(stop - first))
    return abs(mean) * np.mean(1 / scale[first:stop]) / usual
