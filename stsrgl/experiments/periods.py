"""A table's rows, grouped into the days, months and years of its own clock."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.intake.timeline import following_labels
from stsrgl.problem import Array

_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Periods:
    """Rows grouped into consecutive spans of time, such as months."""

    kind: str
    names: Array
    starts: Array  # the first row of each
    cut: Array  # True where the table begins or ends inside the span

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=0, dtype=np.result_type(values, float))


def periods_and_days(index: pd.Index) -> tuple[list[Periods], Periods]:
    """The periods to report, and the days to count: single steps where there are no days."""
    whole = Periods("all", np.array(["all"]), np.zeros(1, int), np.zeros(1, bool))
    rows = np.arange(len(index))
    steps = Periods("steps", rows, rows, np.zeros(len(rows), bool))
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index.nunique() < 2:
        return [whole], steps
    clock = _wall_clock(index)
    step = clock.unique().diff().median()
    after = _wall_clock(following_labels(index, 1))[0]
    has_step = isinstance(index, pd.DatetimeIndex) and index.freq is not None
    before = clock[0] - (index.freq if has_step else step)

    def spans(kind: str, code: str) -> Periods:
        period = clock.to_period(code)
        starts = np.unique(period.asi8, return_index=True)[1]
        outside = [moment.to_period(code) for moment in (before, after)]
        return Periods(
            kind, period[starts].astype(str).to_numpy(), starts, period[starts].isin(outside)
        )

    months = [spans("month", "M")] if step < 28 * _DAY else []
    return [*months, spans("year", "Y"), whole], spans("days", "D") if step <= _DAY else steps


def _wall_clock(index: pd.Index) -> pd.DatetimeIndex:
    """Days and months begin at local midnight."""
    return index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index.tz_localize(None)
