"""A table's time, and the regressors made of it: a level, harmonics and a trend."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.problem import Array

PERIOD_DAYS = {"daily": 1.0, "weekly": 7.0, "yearly": 365.2425}
_FOLLOWED = 3  # half-spans from the middle: a trend is followed for as long again as it was seen


@dataclass(frozen=True, eq=False)
class Clock:
    days: Array | None  # (T,) local clock time, where the index is a time
    ticks: Array  # (T,) those days, or else the index's numbers, or else the row numbers
    span: Array  # the first and last ticks of the table that was fitted

    @classmethod
    def of(cls, index: pd.Index, span: Array | None = None) -> "Clock":
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        days, ticks = None, np.arange(len(index), dtype=float)
        if isinstance(index, pd.DatetimeIndex):
            days = ticks = index.tz_localize(None).as_unit("us").asi8 / 86_400e6
        elif index.dtype.kind in "iuf" and index.is_monotonic_increasing:
            ticks = index.to_numpy(float)
        return cls(days, ticks, ticks[[0, -1]] if span is None else span)

    def at(self, rows: Array | slice) -> "Clock":
        return Clock(None if self.days is None else self.days[rows], self.ticks[rows], self.span)

    @property
    def step(self) -> float:
        changes = np.diff(np.unique(self.ticks))
        return float(np.median(changes)) if len(changes) else 1.0

    @property
    def progress(self) -> Array:
        """(T,) from −1 at the fitted table's first row to 1 at its last."""
        half = np.diff(self.span) / 2
        return np.clip(
            (self.ticks - self.span.mean()) / np.where(half, half, 1), -_FOLLOWED, _FOLLOWED
        )

    def regressors(self, harmonics: Mapping[str, int], trend: bool | None) -> Array:
        """(T, m) a constant, a cosine and a sine for each harmonic, and then any trend."""
        frequencies = [
            k / PERIOD_DAYS[cycle]
            for cycle, count in harmonics.items()
            for k in range(1, count + 1)
        ]
        if frequencies and self.days is None:
            raise InputError(
                "This model has daily, weekly or yearly cycles, so new rows need dates or times as "
                "their index."
            )
        angles = 2 * np.pi * (np.outer(self.ticks, frequencies) % 1)
        columns = [
            np.ones(len(angles)),
            np.cos(angles),
            np.sin(angles),
            *[self.progress] * bool(trend),
        ]
        return np.column_stack(columns).astype(np.float32)
