"""How much a file's other variables help: python -m benchmarks.companions [FILE VARIABLE]."""

import argparse
import time
from collections.abc import Iterator

import numpy as np

import stsrgl
from benchmarks.printing import header, row
from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.trust import companions_left, hold_out, score


def cases(data: Dataset, seed: int) -> Iterator[tuple[str, Damaged, Dataset | None]]:
    outages = Damage(sampling_rate=1, noise_variance=0, outages=0.1, gap_length=24, seed=seed)
    yield "Outages of this variable only", damage(data.values, outages), data.companions
    shaped = hold_out(data.values, seed)
    yield "Like the real gaps, of this variable only", shaped, data.companions
    yield (
        "Like the real gaps, sites down too",
        shaped,
        companions_left(shaped, data.companions, seed),
    )


def measured(damaged: Damaged, companions: Dataset | None) -> tuple[float, float, float]:
    started = time.process_time()
    fit = stsrgl.fit(damaged.table, companions=companions)
    seconds = time.process_time() - started
    overall = score(damaged, fit).overall
    return overall["error"], overall["coverage"], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="Default: the Lombardy sample.")
    parser.add_argument("variable", nargs="?")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    data = (
        stsrgl.read(given.file, variable=given.variable).dataset
        if given.file
        else stsrgl.sample("pm25_lombardy_2019")
    )
    header("Hidden", "Error alone", "Error helped", "Coverage", "CPU seconds")
    for runs in zip(*(cases(data, seed) for seed in range(given.seeds)), strict=True):
        pairs = [[measured(each, None), measured(each, others)] for _, each, others in runs]
        errors, held, seconds = np.mean(pairs, axis=0).T
        coverage = " → ".join(f"{each:.0%}" for each in held)
        row(runs[0][0], *errors, coverage, " → ".join(f"{each:.1f}" for each in seconds))


if __name__ == "__main__":
    main()
