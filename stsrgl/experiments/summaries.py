"""Monthly and yearly means and days over a limit, with intervals from whole plausible tables."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.data.gaps import too_long
from stsrgl.intake.timeline import following_labels
from stsrgl.phrases import to_width
from stsrgl.problem import Array
from stsrgl.result import Fit

_DRAWS = (100, 1000)  # fewest and most
_VALID_DAY = 0.75  # the share of its steps that a day needs, as in air-quality rules
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class _Spans:
    """Rows grouped into consecutive spans of time, such as months."""

    kind: str
    names: Array
    starts: Array  # the first row of each
    cut: Array  # True where the table begins or ends inside the span

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=0, dtype=float)


def summarize(
    fit: Fit, limit: float | None = None, max_gap: int | None = None, level: float = 0.9
) -> pd.DataFrame:
    """A row per sensor for each month, each year and the whole table.

    Gaps longer than `max_gap` are left out, and their periods marked `partial`. Figures are
    averages over draws: counting on the filled table would miss days over the limit, since fills
    vary less than readings do.

    Args:
        fit: A finished fit that fills gaps.
        limit: Count the days whose mean is above this, in the table's units.
        max_gap: The longest gap to fill, in steps; None for any.
        level: The probability that a figure lies within its interval.

    Returns:
        The columns sensor, kind, period, mean, readings, fills and partial. A `limit` adds
        days_over and days_counted, and each estimate has a `_lower` and an `_upper` bound.
        With accepted faults, refilled counts the fills that replace their readings.
    """
    return deque(stream_summary(fit, limit, max_gap, level), maxlen=1)[0]


def stream_summary(
    fit: Fit, limit: float | None, max_gap: int | None, level: float
) -> Iterator[float | pd.DataFrame]:
    """Like `summarize`, but yield the share done after each draw, and the table last."""
    fit = fit.on_grid
    table = fit.table
    known = fit.filled.notna().to_numpy() & ~too_long(table, max_gap)
    periods, days = _calendar(table.index)
    counts = [period.total(known) for period in periods]
    day_counts = days.total(known)
    full_day = np.median(np.diff(days.starts, append=len(table)))
    valid_days = day_counts >= _VALID_DAY * full_day
    first_days = [np.searchsorted(days.starts, period.starts) for period in periods]

    def per_period(flags: Array) -> Array:
        return np.concatenate([np.add.reduceat(flags, f, 0, np.int32) for f in first_days])

    sums, over = [], []
    count = int(np.clip(round(5 / (1 - level)), *_DRAWS))  # puts a few beyond each bound
    uncertain = fit.method.posterior and table.isna().to_numpy().any(where=known)
    for drawn in _plausible_tables(fit, count) if uncertain else [fit.filled.to_numpy()]:
        values = np.where(known, drawn, 0.0)
        sums.append(np.concatenate([period.total(values) for period in periods]))
        if limit is not None:
            # The margin keeps rounding in the sum from lifting a day at the limit over it.
            bar = (limit + 1e-12 * abs(limit)) * day_counts
            over.append(per_period(valid_days & (days.total(values) > bar)))
        yield len(sums) / count

    used = np.concatenate(counts)
    steps = np.concatenate([period.total(np.ones((len(table), 1))) for period in periods])
    readings = np.concatenate([period.total(table.notna().to_numpy()) for period in periods])
    means = np.array(sums) / np.where(used > 0, used, np.nan)
    columns = {
        "kind": np.concatenate([[each.kind] * len(each.names) for each in periods])[:, None],
        "period": np.concatenate([each.names for each in periods])[:, None],
        # Measured from the first table, so that a period without gaps keeps its exact mean.
        "mean": means[0] + (means - means[0]).mean(axis=0),
    }
    if fit.method.posterior:
        columns |= _bounds("mean", means, level)
        floor = np.where(table.columns.isin(fit.nonnegative), 0.0, -np.inf)
        columns["mean_lower"] = columns["mean_lower"].clip(np.minimum(floor, columns["mean"]))
    if limit is not None:
        name, counted = f"{days.kind}_over", per_period(valid_days)
        exceeded = np.where(counted > 0, over, np.nan)
        columns[name] = np.round(exceeded.mean(axis=0))
        if fit.method.posterior:
            columns |= _bounds(name, exceeded, level, whole=True)
        columns[f"{days.kind}_counted"] = counted
    # Draws of a sensor with one value never vary, which is no certainty where fills outnumber it.
    unfounded = ~fit.scaling.modelled & (table.count().to_numpy() < len(table) / 2)
    for name in [name for name in columns if name.endswith(("_lower", "_upper"))]:
        columns[name] = np.where(unfounded & (used > readings), np.nan, columns[name])
    columns |= {
        "readings": readings.astype(int),
        "fills": (used - readings).astype(int),
        "partial": (used < steps) | np.concatenate([each.cut for each in periods])[:, None],
    }
    if not fit.faults.empty:
        refilled = known & fit.replaced.notna().to_numpy()
        columns["refilled"] = np.concatenate([each.total(refilled) for each in periods]).astype(int)
    choices = {"limit": limit, "max_gap": max_gap, "level": level if fit.method.posterior else None}
    columns |= {name: np.array(value) for name, value in choices.items() if value is not None}
    flat = {key: np.broadcast_to(value, used.shape).T.ravel() for key, value in columns.items()}
    yield pd.DataFrame({"sensor": table.columns.to_flat_index().repeat(len(used)), **flat})


def rounded_means(summary: pd.DataFrame) -> pd.DataFrame:
    """Rows of a summary to show: each mean and its bounds get the digits that their width earns."""
    names = summary.columns.intersection(["mean", "mean_lower", "mean_upper"])
    width = np.ptp(summary[names].to_numpy(), axis=1)
    return summary.assign(**{name: list(map(to_width, summary[name], width)) for name in names})


def _plausible_tables(fit: Fit, count: int) -> Iterator[Array]:
    """Draws, with each sensor's fills shifted together by the doubt about its own level.

    A draw takes that level as known, but it was learned from R readings, and its error does not
    average out over F fills. It is √(F / R) times the spread of the fills' mean between draws,
    which the difference of the two draws before this one samples.
    """
    gaps = fit.table.isna().to_numpy()
    fills = gaps.sum(axis=0)
    scale = 1 / np.sqrt(2 * np.maximum(fills * (len(gaps) - fills), 1))
    totals: deque[Array] = deque(maxlen=2)
    for drawn in fit.iter_draws(count + 2):
        values = drawn.to_numpy()
        if len(totals) == 2:
            yield np.where(gaps, values + scale * (totals[0] - totals[1]), values)
        totals.append(values.sum(axis=0, where=gaps))


def _bounds(name: str, drawn: Array, level: float, whole: bool = False) -> dict[str, Array]:
    # With this rule one more draw falls between the bounds with probability `level`.
    lower, upper = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    if whole:
        lower, upper = np.floor(lower), np.ceil(upper)
    return {f"{name}_lower": lower, f"{name}_upper": upper}


def _calendar(index: pd.Index) -> tuple[list[_Spans], _Spans]:
    """The periods to report, and the days to count: single steps where there are no days."""
    whole = _Spans("all", np.array(["all"]), np.zeros(1, int), np.zeros(1, bool))
    rows = np.arange(len(index))
    steps = _Spans("steps", rows, rows, np.zeros(len(rows), bool))
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index.nunique() < 2:
        return [whole], steps
    clock = _wall_clock(index)
    step = clock.unique().diff().median()
    after = _wall_clock(following_labels(index, 1))[0]
    has_step = isinstance(index, pd.DatetimeIndex) and index.freq is not None
    before = clock[0] - (index.freq if has_step else step)

    def spans(kind: str, code: str) -> _Spans:
        period = clock.to_period(code)
        starts = np.unique(period.asi8, return_index=True)[1]
        outside = [moment.to_period(code) for moment in (before, after)]
        return _Spans(
            kind, period[starts].astype(str).to_numpy(), starts, period[starts].isin(outside)
        )

    months = [spans("month", "M")] if step < 28 * _DAY else []
    return [*months, spans("year", "Y"), whole], spans("days", "D") if step <= _DAY else steps


def _wall_clock(index: pd.Index) -> pd.DatetimeIndex:
    """Days and months begin at local midnight."""
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index.tz_localize(None)
