"""A flux tower's three fluxes, against that field's standard: marginal distribution sampling."""

import argparse
from pathlib import Path

import numpy as np

import stsrgl
from benchmarks.printing import header, row
from stsrgl.data.samples import read_folder

FLUXES = ["NEE", "LE", "H"]
GAPS = {"6 hours": 12, "5 days": 240}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds hard/flux_tharandt")
    parser.add_argument("--masks", type=int, default=2)
    arguments = parser.parse_args()
    truth = read_folder(arguments.data / "hard" / "flux_tharandt").values
    header("Gaps", "Method", *FLUXES)
    for name, length in GAPS.items():
        errors: dict[str, list] = {"em": [], "mds": []}
        for seed in range(arguments.masks):
            # The three come from one instrument, so they fail together. The weather is still read.
            blocks = np.random.default_rng(seed).random(len(truth) // length + 1) < 0.15
            hidden = np.outer(blocks[np.arange(len(truth)) // length], truth.columns.isin(FLUXES))
            for method, found in errors.items():
                fills = stsrgl.fit(truth.mask(hidden), method).filled
                found.append((fills - truth).abs().where(hidden)[FLUXES].mean())
        for method, found in errors.items():
            row(name, method, *np.mean(found, axis=0))


if __name__ == "__main__":
    main()
