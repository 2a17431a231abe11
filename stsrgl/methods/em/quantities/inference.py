"""Each sensor's quantity, from its readings, its name and its unit."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stsrgl.methods.em.quantities.codes import PILED_SHARE
from stsrgl.methods.em.quantities.meters import direction_of
from stsrgl.problem import Array, mean_and_spread
from stsrgl.quantity import GIVEN, Quantity


def _words(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words)})(?![a-z])")


_ANGLE = _words(r"w(?:ind)?dir\w*", "wdf?", "dir", "directions?", "bearing", "heading", "azimuth")
_PERCENT = _words("rh", r"(?:rel)?hum\w*", r"percent\w*", "pct", "%")
_TEMPERATURE = _words(r"temp\w*", "t(?:air|soil|min|max|avg)", r"dew\w*", "° ?[cf]", "deg ?[cf]")
_METER = _words(r"\w*meter", r"cum\w*", r"accum\w*", "counter", "total", r"\w?wh")
_FEWEST = 20  # readings that can show a quantity
# Noise takes a concentration below zero at most this often, and hardly ever this many sd below.
_NOISE_SHARE, _NOISE_DEPTH = 0.08, 0.35
_ACROSS = 5 / 6  # of a turn
_SKEWED, _FOLLOWS = 0.7, 0.8


def inferred_quantities(
    readings: Array, descriptions: Sequence[str], given: Sequence[Quantity | None], floor: str
) -> list[Quantity]:
    """`descriptions` are the sensors' names and units, and `floor` is the setting."""
    found = []
    for column, text, wish in zip(readings.T, descriptions, given, strict=True):
        values = column[~np.isnan(column)]
        words = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
        found.append(_completed(wish, values) if wish else quantity_of(values, words))
    found = _with_wet_day_gauges(readings, _without_warm_thermometers(readings, found))
    return [each if each.reason == GIVEN else _floored(each, floor) for each in found]


def quantity_of(values: Array, words: str = "") -> Quantity:
    """From one sensor's readings in time order, without its gaps."""
    if angle := _angle(values, words):
        return angle
    if direction := direction_of(values, named=bool(_METER.search(words))):
        lower = 0.0 if values.min() >= 0 and direction > 0 else -np.inf
        return Quantity("meter", lower, reason=f"It only {'rises' if direction > 0 else 'falls'}.")
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 2 and len(values) >= _FEWEST:
        return Quantity(
            "on-off", float(distinct[0]), float(distinct[1]), "It reads only two values."
        )
    quantity = _floor(values, words)
    if ceiling := _ceiling(values, words):
        reason = f"{quantity.reason} {ceiling[1]}"
        quantity = replace(quantity, kind="bounded", upper=ceiling[0], reason=reason)
    if len(values) < _FEWEST or len(distinct) < 2:
        return quantity
    for side, end, inner in (("lower", 0, 1), ("upper", -1, -2)):
        # A coarse sensor repeats its last value too, but no more often than the one next to it.
        bound = getattr(quantity, side)
        stands_out = counts[end] >= max(5, 0.01 * len(values), 3 * counts[inner])
        if stands_out and (side == "upper" or bound != 0):
            bound = float(distinct[end])
            reason = f"{counts[end]:,} readings stop at exactly {bound:g}."
            quantity = replace(quantity, kind="bounded", reason=reason, firm=True, **{side: bound})
    return _with_piles(quantity, values)


def overruled(quantities: Sequence[Quantity], readings: Array) -> list[Quantity]:
    """Without the inferred bounds that new readings pass.

    A floor that is not firm goes for all such sensors together: they share their weather.
    """
    revised, thawed = [], False
    for quantity, column in zip(quantities, readings.T, strict=True):
        values = column[~np.isnan(column)]
        lower, upper = quantity.lower, quantity.upper
        if quantity.reason != GIVEN and quantity.kind != "angle" and len(values):
            is_noise = quantity.firm and lower == 0 and _only_noise_is_negative(values)
            lower = lower if is_noise or values.min() >= lower else -np.inf
            upper = upper if values.max() <= upper else np.inf
            thawed |= lower != quantity.lower and not quantity.firm
            if quantity.kind == "on-off" and not np.isin(values, (lower, upper)).all():
                lower, upper = -np.inf, np.inf
        revised.append(_with_bounds(quantity, lower, upper, "New readings pass its bound."))
    cause = "New readings of sensors like it are negative."
    return [
        q if q.firm or not thawed else _with_bounds(q, -np.inf, q.upper, cause) for q in revised
    ]


def _with_bounds(quantity: Quantity, lower: float, upper: float, reason: str) -> Quantity:
    if (lower, upper) == (quantity.lower, quantity.upper):
        return quantity
    kind = "unbounded" if (lower, upper) == (-np.inf, np.inf) else "bounded"
    return Quantity("meter" if quantity.kind == "meter" else kind, lower, upper, reason)


def _floored(quantity: Quantity, floor: str) -> Quantity:
    reason = f"The setting floor is {floor}."
    if floor == "all" and quantity.lower < 0 and quantity.kind != "angle":
        return _with_bounds(quantity, 0.0, quantity.upper if quantity.upper > 0 else np.inf, reason)
    if floor == "none" and quantity.lower == 0 and quantity.kind != "angle":
        return _with_bounds(quantity, -np.inf, quantity.upper, reason)
    return quantity


def _completed(wish: Quantity, values: Array) -> Quantity:
    """A given kind takes its bounds from the readings."""
    lowest, highest = float(values.min()), float(values.max())
    if wish.kind == "angle":
        return Quantity("angle", *_circle(values), GIVEN)
    if wish.kind == "on-off":
        return replace(wish, lower=lowest, upper=highest)
    if wish.is_piled or (wish.kind == "meter" and lowest >= 0):
        return replace(
            wish, lower=0.0 if lowest >= 0 or _only_noise_is_negative(values) else lowest
        )
    return wish


def _circle(values: Array) -> tuple[float, float]:
    in_radians = np.abs(values).max() <= 2 * np.pi + 0.01 and (values % 1).any()
    turn = 2 * np.pi if in_radians else 360.0
    lower = -turn / 2 if values.min() < 0 else 0.0
    return lower, lower + turn


def _angle(values: Array, words: str) -> Quantity | None:
    lower, upper = _circle(values)
    turns = (values - lower) / (upper - lower)
    if turns.min() < -0.002 or turns.max() > 1.002:
        return None
    if _ANGLE.search(words) and turns.max() > 0.1:
        return Quantity("angle", lower, upper, "Its name says so, and it stays within one turn.")
    if upper - lower != 360 or np.ptp(turns) <= _ACROSS:
        return None
    # On a line, the larger a jump the rarer it is. On a circle, a whole turn is no jump at all.
    jumps = np.abs(np.diff(turns))
    across, halfway = (jumps > _ACROSS).sum(), (np.abs(jumps - 0.5) < 1 / 12).sum()
    wraps = across >= 3 + halfway / 2 and (values == lower).mean() < 0.3
    if wraps and (turns.max() > 0.97 or not (values % 22.5).any()):
        return Quantity("angle", lower, upper, "It jumps between the two ends of one turn.")
    return None


def _only_noise_is_negative(values: Array) -> bool:
    depth = _NOISE_DEPTH * mean_and_spread(values[:, None])[1][0]
    return bool((values < 0).mean() <= _NOISE_SHARE and (values < -depth).mean() <= 0.02)


def _floor(values: Array, words: str) -> Quantity:
    if _TEMPERATURE.search(words):
        return Quantity(reason="Its name or unit is a temperature's.")
    shrunk = values / (np.abs(values).max() or 1)
    center, spread = shrunk.mean(), shrunk.std()
    scores = ((shrunk - center) / (spread or 1)).clip(-4, 4)
    skew = scores**2 @ scores / len(values) * (len(values) >= _FEWEST)
    leans_on_zero = bool((skew > _SKEWED and center < 3 * spread) or (values == 0).mean() > 0.05)
    if values.min() >= 0:
        return Quantity("bounded", 0.0, reason="No reading is negative.", firm=leans_on_zero)
    if leans_on_zero and _only_noise_is_negative(values):
        return Quantity("bounded", 0.0, reason="It crowds against zero, and only noise is below.")
    return Quantity(reason="It has negative readings.")


def _ceiling(values: Array, words: str) -> tuple[float, str] | None:
    highest = values.max()
    if values.min() < 0 or _TEMPERATURE.search(words):
        return None
    if _PERCENT.search(words) and 1 < highest <= 100:
        return 100.0, "Its name or unit is a percentage's."
    for whole in (1.0, 100.0):
        # A tail that is free to go on thins out well before its last reading.
        if highest <= whole and (values >= 0.97 * whole).sum() >= max(3, 0.002 * len(values)):
            return whole, f"It comes up to {whole:g}, and never passes it."
    return None


def _with_piles(quantity: Quantity, values: Array) -> Quantity:
    zeros = (values <= 0).mean()
    if quantity.lower != 0 or zeros < PILED_SHARE:
        return quantity
    kind = "intermittent" if (values % 1).any() else "count"
    return replace(quantity, kind=kind, reason=f"{zeros:.0%} of its readings are 0.", firm=True)


def _without_warm_thermometers(readings: Array, found: list[Quantity]) -> list[Quantity]:
    """A sensor that is never negative, but follows one that crosses zero freely, could too."""
    crossing = np.array([each.kind == "unbounded" for each in found])
    unsure = np.array([not each.firm for each in found])
    if not (crossing.any() and unsure.any()):
        return found
    center, spread = mean_and_spread(readings)
    seen = (~np.isnan(readings)).astype(np.float32)
    values = np.nan_to_num((readings - center) / spread).astype(np.float32)
    squares, newly = values * values, crossing
    while newly.any():
        # Each sensor's energy counts only over the steps that it shares with the other.
        energy = (squares.T @ seen[:, newly]) * (seen.T @ squares[:, newly])
        follows = values.T @ values[:, newly] > _FOLLOWS * np.sqrt(energy)
        newly = (follows & (seen.T @ seen[:, newly] >= 10)).any(axis=1) & unsure & ~crossing
        crossing = crossing | newly
    reason = "It follows sensors that cross zero."
    return [
        _with_bounds(each, -np.inf, each.upper, reason) if free and not each.firm else each
        for each, free in zip(found, crossing, strict=True)
    ]


def _with_wet_day_gauges(readings: Array, found: list[Quantity]) -> list[Quantity]:
    """Among sensors that are mostly zero, one that seldom is may simply not report its zeros."""
    if 2 * sum(each.is_piled and each.lower == 0 for each in found) <= len(found):
        return found
    reason = "It reads 0 at times, and most of the other sensors often do."
    return [
        replace(each, kind="intermittent", reason=reason)
        if zero and each.firm and (each.kind, each.lower) == ("bounded", 0) and each.reason != GIVEN
        else each
        for each, zero in zip(found, (readings == 0).any(axis=0), strict=True)
    ]
