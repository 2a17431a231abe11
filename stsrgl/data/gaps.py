"""How much of a table is missing, where, and in gaps of what length."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.gap_runs import runs_of
from stsrgl.problem import Array


@dataclass(frozen=True, eq=False)
class GapSummary:
    """A gap is a run of missing steps at one sensor.

    `by_length` has the number of gaps and of their cells, for lengths in doubling bands.
    """

    share_by_sensor: pd.Series
    by_length: pd.DataFrame
    cells: int
    count: int
    longest: int
    empty_steps: int

    @property
    def share(self) -> float:
        return float(self.share_by_sensor.mean())


def summarise_gaps(table: pd.DataFrame) -> GapSummary:
    missing = table.isna().to_numpy()
    lengths = runs_of(missing)[2]
    bands = np.ceil(np.log2(lengths)).astype(int)
    gaps, cells = np.bincount(bands), np.bincount(bands, lengths).astype(int)
    names = [f"{2**b // 2 + 1:,}–{2**b:,}" if b > 1 else str(b + 1) for b in range(len(gaps))]
    return GapSummary(
        share_by_sensor=pd.Series(missing.mean(axis=0), index=table.columns),
        by_length=pd.DataFrame({"gaps": gaps, "cells": cells}, index=names),
        cells=int(lengths.sum()),
        count=len(lengths),
        longest=int(lengths.max(initial=0)),
        empty_steps=int(missing.all(axis=1).sum()),
    )


def missing_shares(table: pd.DataFrame, most_steps: int, most_sensors: int) -> pd.DataFrame:
    """The share missing in even blocks of steps and sensors, each named after its first."""
    shares = table.isna().to_numpy()
    rows, columns = (
        np.arange(0, size, -(-size // most))
        for size, most in zip(table.shape, (most_steps, most_sensors), strict=True)
    )
    counts = np.add.reduceat(np.add.reduceat(shares, rows, dtype=np.int32), columns, axis=1)
    sizes = np.outer(np.diff(rows, append=len(table)), np.diff(columns, append=table.shape[1]))
    return pd.DataFrame(counts / sizes, index=table.index[rows], columns=table.columns[columns])


def gap_lengths(table: pd.DataFrame) -> Array:
    """(T, n) length in steps of the gap that each cell lies in; 0 at readings."""
    missing = table.isna().to_numpy()
    length = runs_of(missing)[2]
    lengths = np.zeros(missing.T.shape, dtype=np.int32)
    lengths[missing.T] = np.repeat(length, length)  # runs_of goes sensor by sensor too
    return lengths.T


def too_long(table: pd.DataFrame, max_gap: int | None) -> Array:
    """(T, n) True throughout every gap of more than `max_gap` steps; None allows any length."""
    return np.zeros(table.shape, bool) if max_gap is None else gap_lengths(table) > max_gap


def falls_apart(values: pd.DataFrame) -> bool:
    """Whether some sensors have all ended before any of the others begins."""
    seen = values.notna().to_numpy()
    seen = seen[:, seen.any(axis=0)]
    first, last = seen.argmax(axis=0), len(seen) - 1 - seen[::-1].argmax(axis=0)
    order = first.argsort()
    return bool((first[order][1:] > np.maximum.accumulate(last[order])[:-1]).any())
