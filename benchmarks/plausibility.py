"""Whether means' intervals hold, mostly-zero sensors add up, and every value is one that can be."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import stsrgl
from benchmarks.cases import reference_cases
from benchmarks.printing import header, row
from stsrgl.result import Fit

_FEWEST_SENSORS, _MOST_STEPS, _MOST_COLUMNS = 60, 3000, 100


def held_means(truth: pd.DataFrame, seed: int) -> pd.Series:
    """Per sensor: whether its mean is in its 90% interval, with an eighth of its record gone."""
    length = len(truth) // 8
    first = np.random.default_rng(seed).integers(len(truth) - length, size=truth.shape[1])
    fit = stsrgl.fit(truth.mask((np.arange(len(truth))[:, None] - first) // length == 0))
    means = stsrgl.summarize(fit).query("kind == 'all'").set_index("sensor")
    # Cells that were never read have no truth, so they count as filled.
    held = truth.fillna(fit.filled).mean().between(means["mean_lower"], means["mean_upper"])
    return held[means["mean_lower"] < means["mean_upper"]]  # a copy's gap is filled exactly


def impossible_values(fit: Fit) -> int:
    gaps, known = fit.table.isna(), fit.quantities
    parts = (part[gaps][known.index] for part in (fit.filled, *fit.interval(0.99), *fit.draws(2)))
    return sum(
        int((part.lt(known["lower"]) | part.gt(known["upper"])).sum(axis=None)) for part in parts
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of tables, each with a hidden.npz")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables")
    arguments = parser.parse_args()
    cases = list(reference_cases(arguments.data, arguments.only))

    header("Data", "Sensors tried", "Means held")
    for name, truth in {case.name: case.damaged.truth for case in cases}.items():
        truth = truth.iloc[:_MOST_STEPS, :_MOST_COLUMNS]
        truth = truth.loc[:, truth.count() > 0.95 * len(truth)]
        if truth.shape[1] >= 5:
            seeds = range(min(-(-_FEWEST_SENSORS // truth.shape[1]), 4))
            held = pd.concat(held_means(truth, seed) for seed in seeds)
            row(name, len(held), f"{held.mean():.0%}")

    header("Data", "Hidden", "Zeros, true", "Zeros, filled", "Total over the true", "Impossible")
    for case in cases:
        truth = case.damaged.truth
        dry = ((truth == 0).sum() > truth.count() / 2).to_numpy()
        if dry.any():
            fit, cells = stsrgl.fit(case.damaged.table), case.damaged.hidden & dry
            true, filled = truth.to_numpy()[cells], fit.filled.to_numpy()[cells]
            zeros = (f"{(each == 0).mean():.1%}" for each in (true, filled))
            row(
                case.name,
                case.kind,
                *zeros,
                f"{filled.sum() / true.sum():.3f}",
                impossible_values(fit),
            )


if __name__ == "__main__":
    main()
