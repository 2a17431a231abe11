"""Work out the fixed step that a set of stamps was meant to keep. All times are microseconds."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND

_ROUND_STEPS = np.array(
    [
        *(count * 1000 for count in (1, 2, 5, 10, 20, 50, 100, 200, 250, 500)),
        *(count * unit for unit in (SECOND, MINUTE) for count in (1, 2, 3, 5, 6, 10, 15, 20, 30)),
        *(count * HOUR for count in (1, 2, 3, 4, 6, 8, 12)),
        *(count * DAY for count in (1, 7, 14)),
    ]
)


@dataclass(frozen=True, eq=False)
class Stamps:
    """The distinct times in order, and each sensor's moves from one of them to its next.

    Move i takes sensor `series[i]` from `ticks[before[i]]` to `ticks[after[i]]`.
    """

    ticks: np.ndarray
    series: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def of(cls, ticks: np.ndarray, codes: np.ndarray, series: np.ndarray) -> "Stamps":
        # Sensors that have most of the stamps share one clock.
        if len(codes) < 0.7 * len(ticks) * (series.max() + 1):
            series, places = np.divmod(np.sort(series * len(ticks) + codes), len(ticks))
            if len(moves := np.flatnonzero((np.diff(series) == 0) & (np.diff(places) > 0))):
                return cls(ticks, series[moves], places[moves], places[moves + 1])
        everywhere = np.arange(len(ticks) - 1)
        return cls(ticks, 0 * everywhere, everywhere, everywhere + 1)

    @cached_property
    def intervals(self) -> np.ndarray:
        return self.ticks[self.after] - self.ticks[self.before]

    @cached_property
    def median_interval(self) -> int:
        return int(np.sort(self.intervals)[(len(self.before) - 1) // 2])

    def keeps_apart(self, slots: np.ndarray) -> bool:
        """Whether these slots merge no more than a stray reading or two of any sensor."""
        merged = np.bincount(self.series, slots[self.before] == slots[self.after])
        moves = np.bincount(self.series)
        return bool((merged <= np.maximum(0.05 * moves, moves >= 8)).all())


def usual_step(stamps: Stamps) -> int | None:
    """The step of the coarsest grid that suits every sensor, or None if the stamps keep none."""
    ticks, intervals = stamps.ticks, stamps.intervals
    exact = int(np.gcd.reduce(np.diff(ticks)))
    if stamps.median_interval == exact:
        return exact
    for share in (0.5, 0.1, 0.01):
        step = rounded_step(intervals, share)
        if 30 * step < stamps.median_interval and (intervals == step).mean() < share / 2:
            break
        phase = grid_phase(ticks, step)
        if step <= exact or not stamps.keeps_apart(nearest_slots(ticks, step, phase)):
            continue
        # Stamps on a round grid that is not much finer are no jitter: they mean what they say.
        if exact > MINUTE and (step <= 6 * exact or (exact >= DAY and step % (7 * DAY))):
            if ((ticks - phase) % step != 0).mean() <= 0.02:
                return step
        elif _near_multiples(intervals, step) or _near_multiples(ticks - phase, step, 0.25):
            return step
    return exact if (ticks[-1] - ticks[0]) // exact < 30 * len(ticks) else None


def _near_multiples(lengths: np.ndarray, step: int, within: float = 0.35) -> bool:
    return bool((np.abs((lengths / step + 0.5) % 1 - 0.5) < within).mean() >= 0.85)


def rounded_step(intervals: np.ndarray, share: float = 0.5) -> int:
    """The interval at this quantile, as a round figure where it is one up to jitter."""
    rough = np.quantile(intervals, share, method="lower")
    near = intervals[(intervals > 0.5 * rough) & (intervals < 1.5 * rough)]
    if (near == rough).mean() > 0.9:
        return int(rough)
    period = near.mean()
    step = _ROUND_STEPS[np.abs(np.log(_ROUND_STEPS / period)).argmin()]
    if abs(step - period) <= 0.02 * period + 3 * near.std() / np.sqrt(len(near)):
        return int(step)
    unit = max([1, *(unit for unit in (1000, SECOND, MINUTE, HOUR, DAY) if 10 * unit <= period)])
    return int(round(period / unit) * unit)


def grid_phase(ticks: np.ndarray, step: int) -> int:
    """How far past the round times the grid lies: where most stamps are, or else near them."""
    phases, counts = np.unique(ticks % step, return_counts=True)
    if 2 * counts.max() > len(ticks):
        return int(phases[counts.argmax()])
    centre = np.average(np.exp(2j * np.pi * phases / step), weights=counts)
    turn = np.angle(centre) / (2 * np.pi)
    if step > DAY:
        return int(round(turn * step / DAY) * DAY % step)
    return 0 if abs(turn) < 0.25 or abs(centre) < 0.3 else round(turn * 12) * step // 12 % step


def nearest_slots(ticks: np.ndarray, step: int, phase: int) -> np.ndarray:
    return (ticks - phase + step // 2) // step


def step_name(step: int) -> str:
    """The step as the option `time_step` spells it."""
    units = {"D": DAY, "h": HOUR, "min": MINUTE, "s": SECOND, "ms": 1000, "us": 1}
    return next(f"{step // size}{unit}" for unit, size in units.items() if step % size == 0)
