"""Planted faults found, and untouched readings flagged, beside a plain detector.

python -m benchmarks.faults DATA [--only NAME ...] [--seeds FIRST STOP]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.data.damage import Damage, damage
from stsrgl.fault_rows import KINDS, Span, cells_of, fault_table, spans_of
from stsrgl.faults.finding import find_faults
from stsrgl.gap_runs import runs_of

_FEWEST_FAULTS = 24  # per table and seed; a table of few sensors is planted several times


def plain_detector(table: pd.DataFrame) -> pd.DataFrame:
    """Each sensor's residual from the median of its regressions on seven neighbours.

    It flags 8 robust deviations in that, 4 in its rolling median, or ten equal readings.
    """
    scores = (table - table.mean()) / table.std()
    correlations, flags = scores.corr(min_periods=10).fillna(0), {}
    for sensor, own in scores.items():
        slopes = correlations[sensor].drop(sensor)
        slopes = slopes[slopes.abs().nlargest(7).index]
        residual = own - (scores[slopes.index] * slopes).median(axis=1)
        residual -= residual.median()
        deviations = residual / (1.4826 * residual.abs().median())
        lasting = deviations.rolling(15, center=True, min_periods=5).median()
        readings = own.dropna()
        repeats = readings.groupby((readings.diff() != 0).cumsum()).transform("size")
        stuck = (repeats >= 10).reindex(own.index, fill_value=False)
        flags[sensor] = (deviations.abs() > 8) | (lasting.abs() > 4) | stuck
    runs = zip(*runs_of(pd.DataFrame(flags).to_numpy()), strict=True)
    return fault_table(table, [Span(at, first, first + n - 1, "", np.nan) for at, first, n in runs])


DETECTORS = {"stsrgl": find_faults, "plain": plain_detector}


def measure(
    table: pd.DataFrame, detector: Callable[[pd.DataFrame], pd.DataFrame], seeds: range
) -> dict[str, Any]:
    """Percentages of the faults found, by kind, and of the untouched table's readings flagged."""
    began = time.process_time()
    found = detector(table)
    seconds = time.process_time() - began
    flagged = cells_of(table.shape, spans_of(table, found))[table.notna().to_numpy()]
    faults = pd.concat(list(_trials(table, detector, seeds)))
    by_kind = faults.groupby("kind")["caught"].mean().reindex(KINDS)
    return {
        "planted": len(faults),
        "found": 100 * faults["caught"].mean(),
        **(100 * by_kind).to_dict(),
        "flagged": 100 * flagged.mean(),
        "rows": len(found),
        "seconds": seconds,
    }


def _trials(
    table: pd.DataFrame, detector: Callable[[pd.DataFrame], pd.DataFrame], seeds: range
) -> Iterator[pd.DataFrame]:
    count = round(table.shape[1] / 3)
    for seed in seeds:
        for repeat in range(-(-_FEWEST_FAULTS // count)):
            recipe = Damage(1.0, 0.0, seed=100 * seed + repeat, faults=count)
            damaged = damage(table, recipe)
            yield damaged.caught(detector(damaged.table))


def tables(root: Path, only: list[str] | None) -> Iterator[tuple[str, pd.DataFrame]]:
    for path in [*sorted(root.glob("*/values.csv")), *sorted(root.glob("*/*/values.csv"))]:
        if not only or path.parent.name in only:
            table = pd.read_csv(path, index_col=0)
            dated = table.index.dtype.kind != "i"
            yield path.parent.name, table.set_axis(pd.to_datetime(table.index)) if dated else table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder of folders, each with values.csv.")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--seeds", nargs=2, type=int, default=(20, 22))
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=list(DETECTORS))
    arguments = parser.parse_args()
    for detector in arguments.detectors:
        rows = {
            name: measure(table, DETECTORS[detector], range(*arguments.seeds))
            for name, table in tables(arguments.data, arguments.only)
        }
        scores = pd.DataFrame(rows).T
        scores.loc["mean"] = scores.mean()
        print(f"{detector}\n{scores.round(2).to_string()}\n")


if __name__ == "__main__":
    main()
