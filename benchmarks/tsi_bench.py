"""TSI-Bench's cases on the transformer and Beijing tables, beside the best published errors."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import stsrgl
from benchmarks.printing import header, row
from stsrgl.problem import Array

# The file, its training months, the month at which testing starts, the window and the run.
TABLES = {
    "ETT": ("ett_h1/values.csv", 14, 19, 48, 36),
    "Beijing": ("beijing_multisite/whole.csv.gz", 28, 38, 24, 18),
}
# From Zhang et al., ICML 2026. The share of points hidden, or None for runs.
PUBLISHED = {
    "ETT": {0.1: 0.128, 0.5: 0.208, 0.9: 0.429, None: 0.489},
    "Beijing": {0.1: 0.073, 0.5: 0.102, 0.9: 0.190, None: 0.166},
}


def hidden_runs(shape: tuple[int, int], window: int, run: int, rng: np.random.Generator) -> Array:
    """Two thirds of the pairs of a window and a sensor lose one run."""
    windows = (-(-shape[0] // window), 1, shape[1])
    place = np.arange(window)[:, None] - rng.integers(window - run + 1, size=windows)
    hidden = (place >= 0) & (place < run) & (rng.random(windows) < 2 / 3)
    return hidden.reshape(-1, shape[1])[: shape[0]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds hard/")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    arguments = parser.parse_args()
    header("Data", "Hidden", "em", "Best published", "Ratio", "Seconds")
    ratios = []
    for name in arguments.only:
        file, training, testing, window, run = TABLES[name]
        truth = pd.read_csv(arguments.data / "hard" / file, index_col=0, parse_dates=True)
        month = pd.factorize(truth.index.to_period("M"))[0]
        unit = truth[month < training].std(ddof=0)
        for share, published in PUBLISHED[name].items():
            rng, started = np.random.default_rng(0), time.perf_counter()
            hidden = (
                rng.random(truth.shape) < share
                if share
                else hidden_runs(truth.shape, window, run, rng)
            )
            errors = (stsrgl.fit(truth.mask(hidden)).filled - truth).abs() / unit
            error = np.nanmean(errors.to_numpy()[hidden & (month >= testing)[:, None]])
            ratios.append(error / published)
            kind = f"{share:.0%} points" if share else "50% runs"
            row(
                name,
                kind,
                f"{error:.3f}",
                published,
                f"{ratios[-1]:.2f}",
                round(time.perf_counter() - started),
            )
    print(f"\nOver the best published: {gmean(ratios):.3f}.")


if __name__ == "__main__":
    main()
