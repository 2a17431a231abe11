"""Error and coverage where every sensor is missing at once: in blackouts, and in forecasts."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import stsrgl
from benchmarks.cases import inside, reference_cases
from benchmarks.printing import header, row
from stsrgl.result import Fit

_STEPS, _BLACKOUTS, _FORECASTS, _HISTORY, _TRAINING_SHARE = 7, 12, 24, 200, 0.8


def scored(fit: Fit, truth: pd.DataFrame, unit: pd.Series) -> pd.DataFrame:
    """For each cell of `truth` with a reading: the error, and whether its 90% interval holds it."""
    fill, lower, upper = (each.loc[truth.index] for each in (fit.filled, *fit.interval(0.9)))
    errors, held = ((fill - truth).abs() / unit).to_numpy(), inside(truth, lower, upper)
    return pd.DataFrame({"error": errors.ravel(), "held": held.ravel()}).dropna()


def blackouts(truth: pd.DataFrame) -> pd.DataFrame:
    firsts = np.linspace(0, len(truth), _BLACKOUTS + 2).astype(int)[1:-1]
    dark = (firsts[:, None] + np.arange(_STEPS)).ravel()
    table = truth.copy()
    table.iloc[dark] = np.nan
    return scored(stsrgl.fit(table), truth.iloc[dark], truth.std())


def forecasts(truth: pd.DataFrame) -> pd.DataFrame:
    known = int(_TRAINING_SHARE * len(truth))
    fit, found = stsrgl.fit(truth.iloc[:known], correction=False), []
    for first in np.linspace(known, len(truth) - _STEPS, _FORECASTS).astype(int):
        table = truth.iloc[first - _HISTORY : first + _STEPS].copy()
        table.iloc[-_STEPS:] = np.nan
        found.append(scored(fit.apply(table), truth.iloc[first : first + _STEPS], truth.std()))
    return pd.concat(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of tables, each with a hidden.npz")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables")
    arguments = parser.parse_args()
    cases = reference_cases(arguments.data, arguments.only)
    header("Data", "Blackouts, error", "Coverage", "Forecasts, error", "Coverage")
    for name, truth in {case.name: case.damaged.truth for case in cases}.items():
        cells = []
        for error, held in (each(truth).mean() for each in (blackouts, forecasts)):
            cells += [f"{error:.2f}", f"{held:.0%}"]
        row(name, *cells)


if __name__ == "__main__":
    main()
