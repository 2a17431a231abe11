"""Steps and drifts: stretches in which a sensor's error against the others is shifted.

A scan proposes the likeliest stretches, and `_odds` weighs what tells a fault from the sensor's
natural departures, which come and go gradually, recur, and change how rough the series is.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from stsrgl.faults.stretch import INFORMATIVE, Stretch, local_spread, quantile, spread
from stsrgl.problem import Array

_SIZES = 2.0 ** np.array([-2.5, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.75, 2.5, 3.25])
_SHORTEST, _FEWEST_READINGS = 4, 32
_AMPLE_READINGS = 120  # fewer show too little of what is natural, and a regression overfits them
_LONG = 1 / 7  # of the readings
_TAIL = 4  # the degrees of freedom of an error
_LEAST_GAIN, _SUSPECT_GAIN = 3.0, 7.0  # nats, to be weighed at all and to be kept out of references
_FEWEST_TRIES, _STEPS_PER_TRY = 6, 1000


@dataclass(frozen=True, eq=False)
class _Candidate:
    """Rows from `first` to before `stop`, and the offset that they are taken to have."""

    first: int
    stop: int
    offset: Array
    gain: float

    @property
    def rows(self) -> slice:
        return slice(self.first, self.stop)

    @property
    def is_drift(self) -> bool:
        return bool(self.offset[0] != self.offset[-1])

    def edges(self, steps: int) -> Array:
        """Whether a jump is due at its start, and at its end."""
        return np.array([self.first > 0 and not self.is_drift, self.stop < steps])


class _Jumps:
    """(m + 1,) the change into each value, and how large the changes around it are."""

    def __init__(self, values: Array, scale: Array | None = None) -> None:
        self.sizes = np.diff(values, prepend=values[0], append=values[-1])
        noise = local_spread(self.sizes)
        if scale is not None:  # the reference itself jumps where a neighbour falls silent
            noise[1:-1] = np.hypot(noise[1:-1], np.diff(scale))
        self._width = _TAIL * noise**2
        self._rarity = 1 + self.sizes**2 / self._width

    def gain(self, size: Array | float, at: Array | slice = slice(None)) -> Array:
        """The log likelihood ratio of a jump of about `size`. One fault in twenty shows none."""
        jumps, narrow = self.sizes[at], self._width[at]
        wide = narrow + _TAIL * (0.12 * size) ** 2
        ratio = self._rarity[at] / (1 + (jumps - size) ** 2 / wide)
        # In a smooth series even a small jump is rare, but it does not account for a large offset.
        shortfall = np.maximum(0.5 - jumps / size, 0) * size
        ratio = ratio**2 * np.sqrt(ratio * narrow / wide)
        ratio *= np.exp(-(shortfall**2) / (2 * narrow + 0.02 * size**2))
        return np.log(0.95 * ratio + 0.05)

    def at_ends(self, candidate: _Candidate) -> float:
        ends = np.array([candidate.first, candidate.stop])
        shown = candidate.edges(len(self.sizes) - 1)
        return float(self.gain(candidate.offset[[0, -1]] * [1, -1], ends) @ shown)

    def resized(self, candidate: _Candidate) -> _Candidate:
        """Where the error wanders, the jumps measure an offset better than its level does."""
        sized = [replace(candidate, offset=candidate.offset * factor) for factor in (1, 1.35, 1.8)]
        gains = np.array([self.at_ends(each) for each in sized])
        gains[0] += _LEAST_GAIN
        return sized[gains.argmax()]


def offsets(readings: Array, errors: Array, scale: Array, trusted: Array) -> list[Stretch]:
    """All are (m,), without the gaps. `scale` is each error's standard deviation.

    `trusted` is False in the suspects of an earlier search, which would pass for a long memory.
    """
    if len(errors) < _FEWEST_READINGS:
        return []
    jumps = _Jumps(errors, scale)
    # An offset leaves the changes as they were, so they show how noisy its own stretch is.
    unrest = uniform_filter1d(np.abs(jumps.sizes[:-1] / scale).clip(0, 6), 21)
    scale = scale * np.sqrt(0.3 + 0.7 * unrest / (quantile(unrest, 0.5) + 1e-3))
    memory = _memory((errors / scale)[trusted if trusted.mean() > 0.3 else slice(None)])
    alone = (readings - errors).std() < INFORMATIVE  # with no witness, any level may be real
    candidates = _scan(errors, scale, jumps, memory * (3 if alone else 1))
    if not candidates:
        return []
    found: list[Stretch] = []
    own, sound = _Jumps(readings), np.ones(len(errors), bool)
    # The readings' own jumps are further evidence only as far as they differ from the errors'.
    alike = (own.sizes @ jumps.sizes) ** 2 / (
        own.sizes @ own.sizes * (jumps.sizes @ jumps.sizes) + 1e-12
    )
    for each in candidates:
        others = sound.copy()
        others[each.rows] = False
        weight = each.gain * min(1, abs(each.offset.mean()))
        if weight < _LEAST_GAIN / 1.5 or others.sum() < len(each.offset) / 2:
            continue
        rivals = sorted(other.gain for other in candidates if other is not each)
        rival = rivals[-2] if len(rivals) > 1 else _LEAST_GAIN
        if any(_is_other_side(each, old) for old in found):
            continue
        sized = jumps.resized(each)
        edges = jumps.at_ends(sized) + (1 - alike) * own.at_ends(sized)
        # The scan had about `memory` places to choose the largest jump from, at either end.
        edges -= each.edges(len(errors)).sum() * np.log(memory)
        odds = _odds(each, readings, errors, scale, others, edges, rival)
        odds -= 0.35 * np.log(memory) + 3 * np.log(max(_AMPLE_READINGS / len(errors), 1))
        if alone:
            odds = min(odds, edges - _LEAST_GAIN)
        size, kind = float(sized.offset[-1]), "drift" if each.is_drift else "step"
        # The longest fault distorts every statistic, so it is judged again once it is set aside.
        dominant = each is candidates[0] and len(each.offset) > _LONG * len(errors)
        if odds > 0 or dominant or (len(each.offset) >= 2 * _SHORTEST and weight >= _SUSPECT_GAIN):
            # Twins contradict each other equally. The one whose own readings moved is to blame.
            moved = np.clip(_move(readings, each) / abs(each.offset.mean()), -1, 1)
            blame = 6 * np.log(each.gain) + own.at_ends(sized) + 3 * moved
            found.append(Stretch(each.first, each.stop - 1, kind, size, blame, odds > 0))
            sound = others
    return found


def _is_other_side(candidate: _Candidate, stretch: Stretch) -> bool:
    """Whether it would only explain one of the stretch's jumps a second time."""
    touches = candidate.stop == stretch.first or candidate.first == stretch.last + 1
    return touches and candidate.offset[-1] * stretch.size < 0


def _scan(errors: Array, scale: Array, jumps: _Jumps, memory: float) -> list[_Candidate]:
    """Stretches that do not overlap, the likeliest first. Each try is linear in the steps."""
    sizes = _SIZES[min(0.5, 2 * quantile(scale, 0.5)) <= _SIZES]
    largest = quantile(np.abs(errors), 1 - _SHORTEST / len(errors))
    sizes = np.append(sizes, [largest] * bool(largest > _SIZES[-1]))
    tried = [size for size in (*sizes, *-sizes) if (errors / size > 0.7).sum() >= _SHORTEST]
    if not tried:
        return []
    jump_gain = cache(jumps.gain)  # the jump that opens one size closes its opposite
    opening, closing = np.empty((2, len(tried), len(errors) + 1))
    for opens, closes, size in zip(opening, closing, tried, strict=True):
        inside = _gain(errors, size, scale**2 + (0.2 * size) ** 2) / memory
        total = np.append(0, inside.cumsum())
        opens[:], closes[:] = jump_gain(size) - total, jump_gain(-size) + total
        opens[0], closes[-1] = 0, total[-1]  # no jump is due at the table's ends

    def likeliest(start: int, end: int) -> tuple[float, int, int, int, int]:
        """The gain and the ends of the best stretch in a range of rows, and that range."""
        if end - start < _SHORTEST:
            return -np.inf, start, end, start, end
        opened = opening[:, start : end + 1 - _SHORTEST]
        gains = closing[:, start + _SHORTEST : end + 1] + np.fmax.accumulate(opened, axis=1)
        size, last = divmod(int(gains.argmax()), gains.shape[1])
        first = start + int(opened[size, : last + 1].argmax())
        return float(gains[size, last]), first, start + last + _SHORTEST, start, end

    found, ranges = [], [likeliest(0, len(errors))]
    for _ in range(min(_FEWEST_TRIES + len(errors) // _STEPS_PER_TRY, 50)):
        ranges.sort()
        gain, first, stop, start, end = ranges.pop()
        if gain < _LEAST_GAIN:
            break
        size = quantile(errors[first:stop], 0.5) or _SIZES[0]
        lead = memory * float(jumps.gain(size, slice(first, first + 1))[0] - 1)
        offset = _shape(errors[start:stop], scale[start:stop], stop - first, size, lead)
        if offset[-1]:
            found.append(_Candidate(stop - len(offset), stop, offset, gain))
        ranges += [likeliest(start, stop - len(offset)), likeliest(stop, end)]
    return found


def _gain(values: Array, shift: Array | float, variance: Array) -> Array:
    """The log likelihood ratio of Student's t about `shift` to that about zero."""
    width = _TAIL * variance
    return (_TAIL + 1) / 2 * np.log((width + values**2) / (width + (values - shift) ** 2))


def _memory(scores: Array) -> float:
    """How many steps make one independent error."""
    width, scores = min(max(len(scores) // 30, 2), 200), scores.clip(-3, 3)
    kept = spread(uniform_filter1d(scores, width)) / max(spread(scores), 0.1)
    # A short table has too few windows to show it, but its changes from step to step do.
    change = (spread(np.diff(scores)) / max(spread(scores), 0.1)) ** 2
    return max(1.0, width * kept**2, min(4 / max(change, 0.1) - 1, 8))


def _shape(errors: Array, scale: Array, length: int, size: float, lead: float) -> Array:
    """The offsets of a step in the last `length` errors, or of a drift that may begin earlier.

    `lead` is the gain that the step has from the jump at its start.
    """
    errors, noise = errors[-3 * length :], np.hypot(scale[-3 * length :], 0.1 * size)
    left = np.arange(len(errors))[::-1]  # the rows after each
    step = size * (left < length)
    if length < 2 * _SHORTEST:
        return step[-length:]
    lengths = np.linspace(0.75 * length, len(errors), 16).round()[:, None]
    ramps = np.maximum(1 - left / lengths, 0)
    weights = noise**-2 / (1 + ((errors - step) / (2 * np.hypot(noise, size))) ** 2)
    ramps *= (ramps @ (weights * errors) / (ramps**2 @ weights))[:, None]
    gains = _gain(errors, np.vstack([step, ramps]), noise**2).sum(axis=1)
    gains[0] += lead
    best = int(gains.argmax())
    return ramps[best - 1, -int(lengths[best - 1, 0]) :] if best else step[-length:]


def _odds(
    candidate: _Candidate,
    readings: Array,
    errors: Array,
    scale: Array,
    others: Array,
    edges: float,
    rival: float,
) -> float:
    """The log odds of a fault. `rival` is the gain of the sensor's second-best other candidate.

    The weights come from a logistic regression of planted faults against the candidates in
    untouched tables, but for a very long stretch's, which is set so that seasons pass.
    docs/benchmarks.md names those tables, and scores others too.
    """
    rows, length = candidate.rows, len(candidate.offset)
    level = _level(errors / scale, others, length) * abs(candidate.offset.mean())
    level *= np.mean(1 / scale[rows])
    size = abs(np.average(errors[rows], weights=scale[rows] ** -2))
    rest = readings[others]
    low, high = quantile(rest, 0.005), quantile(rest, 0.995)
    unheard_of = np.mean((readings[rows] < low) | (readings[rows] > high))
    seasonal = 2.0 if candidate.stop == len(errors) else 5.0  # a new calibration lasts
    return float(
        4.5
        + np.log1p(level**2 / 4)
        + 2.3 * np.sign(edges) * np.log1p(abs(edges) / 3)
        + 0.9 * (candidate.edges(len(errors)).sum() < 2)
        + 1.8 * np.log(np.clip(size, 0.05, 1))
        + 1.3 * np.sqrt(unheard_of)
        - 1.9 * np.log(np.clip(len(errors) / length, 8, 150))  # short departures are many
        - seasonal * np.log(max(length / len(errors) / _LONG, 1))  # and a long one may be a season
        - 0.6 * np.log(min(rival, 30))
        - 0.6 * _unlikeness(readings, candidate.first, candidate.stop)
        - 1.5 * max(_move(readings - errors, candidate) - 0.7, 0)  # an event that others feel less
    )


def _move(values: Array, candidate: _Candidate) -> float:
    """How far the values in a stretch are from those around it, in the direction of its offset."""
    first, stop, length = candidate.first, candidate.stop, len(candidate.offset)
    around = np.append(values[max(first - length, 0) : first], values[stop : stop + length])
    move = values[first:stop].mean() - quantile(around, 0.5)
    return float(move * np.sign(candidate.offset[-1]))


def _level(scores: Array, others: Array, length: int) -> float:
    """One over the standard deviation of the mean of so many of the `others` in a row."""
    rest = scores[others]
    rest = (rest - quantile(rest, 0.5)).clip(-3, 3)
    means = uniform_filter1d(rest, max(min(length, len(rest) // 6), 1))
    return float(max(np.mean(means**2), 1 / length) ** -0.5)


def _unlikeness(readings: Array, first: int, stop: int) -> float:
    """How far the stretch's roughness is from that on either side, as a log ratio."""
    ends = max(2 * first - stop, 0), first, stop, 2 * stop - first + 1
    before, inside, after = (np.abs(np.diff(readings[a:b])) for a, b in pairwise(ends))
    around = np.append(before, after)
    ratio = (inside.mean() + 0.005) / (around.sum() / max(len(around), 1) + 0.005)
    return min(abs(float(np.log(ratio))), 2.0)
