"""Monthly and yearly means, totals and days over a limit, with intervals from plausible tables."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl import angles
from stsrgl.data.gaps import too_long
from stsrgl.experiments.limits import Limit, limits_for
from stsrgl.experiments.periods import Periods, periods_and_days
from stsrgl.phrases import to_width
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.sensor_kinds import SensorKinds

_DRAWS = (100, 1000)  # fewest and most
_VALID_DAY = 0.75  # the share of its steps that a day needs, as in air-quality rules


@dataclass(frozen=True, eq=False)
class _Quantities:
    """(n,) what the arithmetic needs to know of each sensor."""

    lower: Array  # these two are infinite for an angle
    upper: Array
    starts: Array  # of an angle's turn
    turns: Array
    meters: Array

    @classmethod
    def of(cls, fit: Fit) -> "_Quantities":
        # Other methods keep to no bounds, but an angle is an angle whatever fills it.
        known = (fit if fit.method.scales_itself else SensorKinds.of(fit.table)).quantities
        turns, starts = angles.turns_of(known), known["lower"].to_numpy()
        bounded = np.isnan(turns) & fit.method.scales_itself
        lower = np.where(bounded, starts, -np.inf)
        upper = np.where(bounded, known["upper"], np.inf)
        return cls(lower, upper, starts, turns, (known["kind"] == "meter").to_numpy())


def summarize(
    fit: Fit, limit: Limit = None, max_gap: int | None = None, level: float = 0.9
) -> pd.DataFrame:
    """A row per sensor for each month, each year and the whole table.

    Gaps longer than `max_gap` are left out, and their periods marked `partial`. Figures are
    averages over draws: counting on the filled table would miss days over the limit, since fills
    vary less than readings do. The readings in `fit.set_aside` count as gaps.

    Args:
        fit: A finished fit that fills gaps.
        limit: Count the days whose mean is above this, in the table's units. Where there are
            several variables, a dict by variable or sensor.
        max_gap: The longest gap to fill, in steps; None for any.
        level: The probability that a figure lies within its interval.

    Returns:
        The columns sensor, kind, period, mean, total, readings, fills and partial. A `limit` adds
        days_over and days_counted, and each estimate has a `_lower` and an `_upper` bound.
        A meter's total is its rise. An angle has a circular mean, a `turn` and no total.
        Where there are any, refilled and set_aside count the fills that replace readings.
    """
    return deque(stream_summary(fit, limit, max_gap, level), maxlen=1)[0]


def stream_summary(
    fit: Fit, limit: Limit, max_gap: int | None, level: float
) -> Iterator[float | pd.DataFrame]:
    """Like `summarize`, but yield the share done after each draw, and the table last."""
    replaced = {"refilled": fit.on_grid.replaced.notna(), "set_aside": fit.on_grid.set_aside}
    fit = fit.on_grid.cleaned
    table, quantities = fit.table, _Quantities.of(fit)
    turns, limits = quantities.turns, limits_for(table, limit)
    is_angle = ~np.isnan(turns)
    known = fit.filled.notna().to_numpy() & ~too_long(table, max_gap)
    periods, days = periods_and_days(table.index)
    used, day_counts = _sums(periods, known), days.total(known)
    full_day = np.median(np.diff(days.starts, append=len(table)))
    valid_days = day_counts >= _VALID_DAY * full_day
    first_days = [np.searchsorted(days.starts, period.starts) for period in periods]

    def per_period(flags: Array) -> Array:
        return np.concatenate([np.add.reduceat(flags, f, 0, np.int32) for f in first_days])

    means, totals, over = [], [], []
    count = int(np.clip(round(5 / (1 - level)), *_DRAWS))  # puts a few beyond each bound
    uncertain = fit.method.posterior and table.isna().to_numpy().any(where=known)
    tables = _plausible_tables(fit, quantities, count) if uncertain else [fit.filled.to_numpy()]
    for drawn in tables:
        mean, total = _means_and_totals(drawn, known, used, periods, quantities)
        means.append(mean)
        totals.append(total)
        if limits is not None:
            # The margin keeps rounding in the sum from lifting a day at the limit over it.
            bar = (limits + 1e-12 * abs(limits)) * day_counts
            over.append(per_period(valid_days & (days.total(np.where(known, drawn, 0.0)) > bar)))
        yield len(means) / count

    stated = level if fit.method.posterior else None
    of_means = _estimate("mean", angles.nearest(np.array(means), means[0], turns), stated)
    # Readings may pass a bound by noise, and a mean of them is what it is.
    ends = (
        np.minimum(quantities.lower, of_means["mean"]),
        np.maximum(quantities.upper, of_means["mean"]),
    )
    columns = {
        "kind": np.concatenate([[each.kind] * len(each.names) for each in periods])[:, None],
        "period": np.concatenate([each.names for each in periods])[:, None],
        **{
            name: angles.wrapped(values.clip(*ends), quantities.starts, turns)
            for name, values in of_means.items()
        },
        **_estimate("total", np.array(totals), stated),
    }
    if limits is not None:
        counted = per_period(valid_days)
        exceeded = np.where((counted > 0) & ~np.isnan(limits) & ~is_angle, over, np.nan)
        columns |= _estimate(f"{days.kind}_over", exceeded, stated, whole=True)
        columns[f"{days.kind}_counted"] = counted
    readings = _sums(periods, table.notna().to_numpy())
    # Draws of a sensor with one value never vary, which is no certainty where fills outnumber it.
    unfounded = ~fit.scaling.modelled & (table.count().to_numpy() < len(table) / 2)
    for name in [name for name in columns if name.endswith(("_lower", "_upper"))]:
        columns[name] = np.where(unfounded & (used > readings), np.nan, columns[name])
    steps = _sums(periods, np.ones((len(table), 1)))
    columns |= {
        "readings": readings.astype(int),
        "fills": (used - readings).astype(int),
        "partial": (used < steps) | np.concatenate([each.cut for each in periods])[:, None],
    }
    for name, cells in replaced.items():
        if cells.any(axis=None):
            columns[name] = _sums(periods, known & cells.to_numpy()).astype(int)
    turn = turns if is_angle.any() else None
    stating = {"turn": turn, "limit": limits, "max_gap": max_gap, "level": stated}
    columns |= {name: np.array(value) for name, value in stating.items() if value is not None}
    flat = {key: np.broadcast_to(value, used.shape).T.ravel() for key, value in columns.items()}
    yield pd.DataFrame({"sensor": table.columns.to_flat_index().repeat(len(used)), **flat})


def rounded_means(summary: pd.DataFrame) -> pd.DataFrame:
    """Rows of a summary to show: each figure and its bounds get the digits that its width earns."""
    for figure in ("mean", "total"):
        names = summary.columns.intersection([figure, f"{figure}_lower", f"{figure}_upper"])
        width = np.ptp(summary[names].to_numpy(), axis=1) if len(names) else ()
        rounded = {name: list(map(to_width, summary[name], width)) for name in names}
        summary = summary.assign(**rounded)
    return summary


def _sums(periods: list[Periods], values: Array) -> Array:
    return np.concatenate([period.total(values) for period in periods])


def _means_and_totals(
    drawn: Array, known: Array, used: Array, periods: list[Periods], quantities: _Quantities
) -> tuple[Array, Array]:
    """(periods, n) of one complete table's `known` cells, of which each period has `used`."""
    totals = np.where(used > 0, _sums(periods, np.where(known, drawn, 0.0)), np.nan)
    means, blank = totals / np.maximum(used, 1), np.where(used > 0, 0.0, np.nan)
    if (at := ~np.isnan(quantities.turns)).any():
        turns = quantities.turns[at]
        points = np.where(known[:, at], angles.as_points(drawn[:, at], turns), 0)
        means[:, at] = angles.direction(_sums(periods, points), turns) + blank[:, at]
        totals[:, at] = np.nan
    if (at := quantities.meters).any():
        rises = _rises(np.where(known[:, at], drawn[:, at], np.nan))
        totals[:, at] = _sums(periods, rises) + blank[:, at]
    return means, totals


def _rises(meters: Array) -> Array:
    """(T, k) each step's gain since the last value. A meter that was reset counts from zero."""
    changes = pd.DataFrame(meters).ffill().diff().fillna(0).to_numpy()
    rising = np.sign(changes).sum(axis=0) >= 0
    reset = rising & (changes < 0) & (2 * meters < meters - changes)
    return np.where(reset, meters, changes)


def _plausible_tables(fit: Fit, quantities: _Quantities, count: int) -> Iterator[Array]:
    """Draws, with each sensor's fills shifted together by the doubt about its own level.

    A draw takes that level as known, but it was learned from R readings, and its error does not
    average out over F fills. It is √(F / R) times the spread of the fills' mean between draws,
    which the difference of the two draws before this one samples. A meter has no level to doubt.
    """
    gaps, filled = fit.table.isna().to_numpy(), fit.filled.to_numpy()
    fills = gaps.sum(axis=0)
    scale = ~quantities.meters / np.sqrt(2 * np.maximum(fills * (len(gaps) - fills), 1))
    totals: deque[Array] = deque(maxlen=2)
    for drawn in fit.iter_draws(count + 2):
        values = angles.nearest(drawn.to_numpy(), filled, quantities.turns)
        if len(totals) == 2:
            yield _shifted(values, gaps, scale * (totals[0] - totals[1]), quantities)
        totals.append(values.sum(axis=0, where=gaps))


def _shifted(values: Array, gaps: Array, shift: Array, quantities: _Quantities) -> Array:
    """Move each sensor's fills by `shift` on average, each in proportion to its room to a bound.

    So a dry day stays dry, and no fill passes the bound that it moves towards.
    """
    lower, upper = quantities.lower, quantities.upper
    bound = np.where(np.isfinite(upper) & ((shift > 0) | np.isinf(lower)), upper, lower)
    room = np.where(np.isfinite(bound), np.abs(values - bound), 1.0) * gaps
    usual = room.sum(axis=0) / np.maximum(gaps.sum(axis=0), 1)
    moved = values + room * (shift / np.where(usual > 0, usual, 1))
    return np.where(gaps, moved.clip(lower, upper), values)


def _estimate(
    name: str, drawn: Array, level: float | None, whole: bool = False
) -> dict[str, Array]:
    """A figure from its value in each draw, and its bounds unless `level` is None."""
    # Measured from the first table, so that a period without gaps keeps its exact figure.
    figure = drawn[0] + (drawn - drawn[0]).mean(axis=0)
    columns = {name: figure.round() if whole else figure}
    if level is None:
        return columns
    # With this rule one more draw falls between the bounds with probability `level`.
    lower, upper = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    if whole:
        lower, upper = np.floor(lower), np.ceil(upper)
    return columns | {f"{name}_lower": lower, f"{name}_upper": upper}
