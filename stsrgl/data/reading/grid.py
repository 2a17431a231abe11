"""Lay an even time axis under the stamps, so that absent steps become gaps."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.data.reading import spacing
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import ranked
from stsrgl.data.reading.spacing import DAY, Stamps
from stsrgl.errors import InputError
from stsrgl.phrases import counted
from stsrgl.tables import check_size

# An index of this name tells `fit` to take each row as one step, whatever its time.
CONSECUTIVE = "row"
_AS_THEY_ARE = {NONE: "keep the rows as they are"}
_MONTHS = {"M": 1, "Q": 3, "Y": 12}
# More absent weekdays in a row than this are an outage and not a holiday.
_LONGEST_HOLIDAY = 4


@dataclass(frozen=True, eq=False)
class _Grid:
    """The row for each distinct stamp, and the time of each row."""

    slots: np.ndarray
    labels: np.ndarray
    description: str


def lay_grid(
    times: pd.Index, series: np.ndarray, sensors: int, log: Log
) -> tuple[np.ndarray, pd.Index]:
    """The row for each of `times`, and the table's index. `series` says whose time each is."""
    rows, index = _rows_and_index(times, series, sensors, log)
    return rows, index.rename(CONSECUTIVE) if log.options.time_step == NONE else index


def calendar_step(times: pd.DatetimeIndex) -> pd.DateOffset:
    """The step that carries an even grid of two times or more on past its end."""
    ticks = np.unique(times.tz_localize(None).as_unit("us").asi8)
    if len(ticks) < 2:
        return pd.offsets.Nano(int(np.ptp(times.as_unit("ns").asi8)) // (len(times) - 1))
    stamps = Stamps.of(ticks, np.arange(len(ticks)), np.zeros(len(ticks), int))
    if months := _usual_months(stamps):
        days, offsets = _as_times(ticks), pd.offsets
        for anchor in (
            offsets.MonthEnd,
            offsets.MonthBegin,
            offsets.BMonthEnd,
            offsets.BMonthBegin,
        ):
            if (days + anchor(0) == days).all():
                return anchor(months)
        return pd.DateOffset(months=months)
    step = spacing.rounded_step(stamps.intervals)
    if step == DAY and _skips_weekends(ticks):
        return pd.offsets.BusinessDay()
    return pd.offsets.Micro(step) if step % DAY else pd.offsets.Day(step // DAY)


def _rows_and_index(
    times: pd.Index, series: np.ndarray, sensors: int, log: Log
) -> tuple[np.ndarray, pd.Index]:
    if not isinstance(times, pd.DatetimeIndex):
        codes, numbers = ranked(times.to_numpy(dtype=float))
        grid = _counted_grid(numbers, sensors, log)
        whole = np.array_equal(grid.labels, np.round(grid.labels))
        index = pd.Index(grid.labels.astype(int) if whole else grid.labels, name="step")
        _note_gaps(grid, log)
        return grid.slots[codes], index
    zone, given = times.tz, log.options.time_step
    codes, ticks = ranked(times.asi8)
    # Days and months follow the local clock; shorter steps run on through a clock change.
    wall = _as_times(ticks).tz_localize("UTC").tz_convert(zone).tz_localize(None).asi8
    stamps = Stamps.of(ticks, codes, series)
    by_day = zone is not None and _steps_by_day(stamps, given)
    shift = wall[0] - ticks[0]
    if by_day:
        codes, ticks = ranked(wall[codes])
        stamps = Stamps.of(ticks, codes, series)
    else:
        stamps = Stamps(ticks + shift, stamps.series, stamps.before, stamps.after)
    grid = _dated_grid(stamps, sensors, given)
    log.note(grid.description, "time_step")
    moves = np.abs(grid.labels[grid.slots] - stamps.ticks)
    if moves.any():
        log.note(
            f"Moved {counted(np.count_nonzero(moves), 'stamp')} onto the grid, by at most "
            f"{pd.Timedelta(moves.max(), 'us').to_pytimedelta()}.",
            "time_step",
        )
    _note_gaps(grid, log)
    if by_day:
        summer = np.ones(len(grid.labels), dtype=bool)
        index = _as_times(grid.labels).tz_localize(zone, summer, "shift_forward")
    else:
        index = _as_times(grid.labels - shift).tz_localize("UTC").tz_convert(zone)
    return grid.slots[codes], index


def rows_on_grid(times: pd.Index, index: pd.Index, earliness: pd.Timedelta | float) -> np.ndarray:
    """The row of an existing grid for each of `times`, or -1. A row starts `earliness` early."""
    kinds = [isinstance(t, pd.DatetimeIndex) and (t.tz is None,) for t in (times, index)]
    if kinds[0] != kinds[1]:
        raise InputError("Their times are of another kind.")
    shifted = times + earliness
    rows = index.searchsorted(shifted, side="right") - 1
    steps = (index[1:] - index[:-1]).sort_values()
    starts = index[rows]
    within = shifted - starts < steps[len(steps) // 2] if len(steps) else times == starts
    return np.where(within, rows, -1)


def _as_times(ticks: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(ticks.astype("datetime64[us]"), name="time")


def _note_gaps(grid: _Grid, log: Log) -> None:
    if absent := len(grid.labels) - 1 - np.count_nonzero(np.diff(grid.slots)):
        log.note(f"Added {counted(absent, 'absent time step')} as gaps.", "time_step")


def _steps_by_day(stamps: Stamps, given: str | None) -> bool:
    if given:
        return given != NONE and (_fixed_step(given) or DAY) >= DAY
    return len(stamps.ticks) > 1 and stamps.median_interval > 0.9 * DAY


def _fixed_step(text: str) -> int | None:
    """The length of a step that has one; None for business days and months."""
    if text == "B" or _months_in(text):
        return None
    lengths = {"w": 7 * DAY, "d": DAY, "h": spacing.HOUR, "min": spacing.MINUTE}
    lengths |= {"s": spacing.SECOND, "ms": 1000, "us": 1}
    found = re.fullmatch(r"([1-9]\d{0,5})? ?([a-z]+)", text.lower())
    if not found or found[2] not in lengths:
        raise InputError(f"The time step must be like 10min, 1h, 1D, 1W, B or MS, not {text!r}.")
    return int(found[1] or 1) * lengths[found[2]]


def _months_in(text: str) -> int:
    found = re.fullmatch(r"([1-9]\d?)?([MQY])[SE]?", text)
    return int(found[1] or 1) * _MONTHS[found[2]] if found else 0


def _dated_grid(stamps: Stamps, sensors: int, given: str | None) -> _Grid:
    ticks = stamps.ticks
    if given == NONE or len(ticks) == 1:
        check_size(len(ticks), sensors)
        return _Grid(np.arange(len(ticks)), ticks, "Kept the times as they are.")
    if given == "B":
        return _business_grid(ticks, sensors, holidays=False)
    if given and (months := _months_in(given)):
        return _monthly_grid(ticks, months, sensors, own_days=False)
    if not given:
        _check_strays(stamps)
        if months := _usual_months(stamps):
            return _monthly_grid(ticks, months, sensors, own_days=True)
    step = _fixed_step(given) if given else spacing.usual_step(stamps)
    if step is None:
        usual = spacing.step_name(spacing.rounded_step(stamps.intervals))
        choices = {usual: "average the readings within each step", **_AS_THEY_ARE}
        raise Ambiguous("The times keep no regular step.", "time_step", choices)
    if not given and step == DAY and _skips_weekends(ticks):
        return _business_grid(ticks, sensors, holidays=True)
    if step > 1.5 * stamps.median_interval and given:
        # A coarser step gathers the readings from its start on. Weeks start on Monday.
        phase = 0 if step % (7 * DAY) else 4 * DAY
        slots = (ticks - phase) // step
    else:
        phase = spacing.grid_phase(ticks, step)
        slots = spacing.nearest_slots(ticks, step, phase)
    _check_span(int(slots[-1] - slots[0]) + 1, sensors, ticks)
    labels = np.arange(slots[0], slots[-1] + 1) * step + phase
    return _Grid(slots - slots[0], labels, f"The time step is {spacing.step_name(step)}.")


def _check_span(steps: int, sensors: int, ticks: np.ndarray) -> None:
    try:
        check_size(steps, sensors)
    except InputError as error:
        first, last = _as_times(ticks[[0, -1]])
        raise InputError(f"The times run from {first} to {last}. {error}") from error


def _check_strays(stamps: Stamps) -> None:
    """One mistyped year would otherwise bury the data under empty rows."""
    ticks, gaps = stamps.ticks, np.diff(stamps.ticks)
    at = int(gaps.argmax())
    few = min(at + 1, len(gaps) - at) <= max(2, len(ticks) // 100)
    rest = ticks[-1] - ticks[0] - gaps[at]
    if few and gaps[at] > max(rest, 300 * DAY, 50 * stamps.median_interval):
        stray = _as_times(ticks[[at if 2 * at < len(gaps) - 1 else at + 1]])[0]
        usual = spacing.step_name(spacing.rounded_step(stamps.intervals))
        raise Ambiguous(
            f"{stray} lies {gaps[at] // DAY:,} days from the other times, so its year may be "
            "mistyped. Correct it, unless it is right.",
            "time_step",
            {usual: "keep it, with gaps between", **_AS_THEY_ARE},
        )


def _month_numbers(ticks: np.ndarray) -> np.ndarray:
    return ticks.astype("datetime64[us]").astype("datetime64[M]").astype(int)


def _month_starts(months: np.ndarray) -> np.ndarray:
    return months.astype("datetime64[M]").astype("datetime64[us]").astype(int)


def _usual_months(stamps: Stamps) -> int:
    """The step in months where the stamps follow the calendar, and otherwise 0."""
    interval = stamps.median_interval / DAY
    if interval < 27:
        return 0
    times, months = _as_times(stamps.ticks), _month_numbers(stamps.ticks)
    aligned = times.day.nunique() == 1 or times.is_month_end.all()
    even = not (np.diff(stamps.ticks) % stamps.median_interval).any()
    monthly = abs(interval - 30.44 * round(interval / 30.44)) < 3.5
    if not (aligned or (monthly and not even)) or not stamps.keeps_apart(months):
        return 0
    return int(np.gcd.reduce(np.diff(months)))


def _monthly_grid(ticks: np.ndarray, step: int, sensors: int, *, own_days: bool) -> _Grid:
    months = _month_numbers(ticks)
    first = months[0] if own_days else months[0] // step * step
    slots = (months - first) // step
    _check_span(int(slots[-1]) + 1, sensors, ticks)
    every = first + step * np.arange(slots[-1] + 1)
    labels = _month_starts(every)
    if own_days:
        last_days = _month_starts(every + 1) - DAY + ticks[0] % DAY
        within = int(np.quantile(ticks - _month_starts(months), 0.5, method="lower"))
        at_ends = _as_times(ticks).is_month_end.all()
        labels = last_days if at_ends else np.minimum(labels + within, last_days)
        labels[slots] = ticks
    return _Grid(slots, labels, f"The time step is {counted(step, 'month')}.")


def _skips_weekends(ticks: np.ndarray) -> bool:
    """Two absent days may be chance; two absent weekends, or two whole weeks around one, not."""
    days = (ticks // DAY).astype("datetime64[D]")
    if not np.is_busday(days).all():
        return False
    weeks = len(np.unique((ticks // DAY + 3) // 7))
    return weeks > 2 or (weeks == 2 and len(ticks) >= 8)


def _business_grid(ticks: np.ndarray, sensors: int, *, holidays: bool) -> _Grid:
    days = np.busday_offset((ticks // DAY).astype("datetime64[D]"), 0, roll="backward")
    numbers = np.busday_count(days[0], days)
    _check_span(int(numbers[-1]) + 1, sensors, ticks)
    kept = np.arange(numbers[-1] + 1)
    text = "The time step is one business day."
    if holidays:
        following = np.searchsorted(numbers, kept)
        absence = numbers[following] - numbers[np.maximum(following - 1, 0)] - 1
        kept = kept[(numbers[following] == kept) | (absence > _LONGEST_HOLIDAY)]
        if skipped := numbers[-1] + 1 - len(kept):
            text += f" Took {counted(skipped, 'absent weekday')} as holidays, not gaps."
    labels = np.busday_offset(days[0], kept).astype(int) * DAY + spacing.grid_phase(ticks, DAY)
    return _Grid(np.searchsorted(kept, numbers), labels, text)


def _counted_grid(numbers: np.ndarray, sensors: int, log: Log) -> _Grid:
    """For times that are plain numbers: an even grid if they lie on one, or else as they are."""
    given = log.options.time_step
    if given not in (None, NONE):
        raise InputError("A time step needs dates, and this table has none. Leave it out.")
    slots, gaps = np.arange(len(numbers)), np.diff(numbers)
    if given is None and len(gaps):
        multiples = gaps / np.quantile(gaps, 0.1, method="lower")
        if np.abs(multiples - np.maximum(multiples.round(), 1)).max() > 0.25:
            log.note("The times are uneven, so each is taken as one step.", "time_step")
        elif multiples.max() > max(1000, 10 * len(numbers)):
            at = multiples.argmax()
            cause = f"The time jumps from {numbers[at]:g} to {numbers[at + 1]:g}."
            raise Ambiguous(f"{cause} Correct that, unless it is right.", "time_step", _AS_THEY_ARE)
        else:
            slots = np.append(0, multiples.round().cumsum()).astype(int)
    check_size(int(slots[-1]) + 1, sensors)
    return _Grid(slots, np.interp(np.arange(slots[-1] + 1), slots, numbers), "")
