"""The benchmark's tables and hidden cells, from a folder of reference data."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import read_folder

_FEWEST_READINGS = 20


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    kind: str  # of the hidden cells
    is_hard: bool  # far from Gaussian, and scored in each sensor's standard deviations
    dataset: Dataset
    damaged: Damaged

    def error(self, fills: pd.DataFrame) -> float:
        """The mean absolute error on the hidden cells."""
        truth = self.damaged.truth
        unit = truth.std(ddof=0).to_numpy() if self.is_hard else 1.0
        return float(
            (np.abs(fills.to_numpy() - truth.to_numpy()) / unit)[self.damaged.hidden].mean()
        )


def inside(truth: pd.DataFrame, lower: pd.DataFrame, upper: pd.DataFrame) -> np.ndarray:
    """Whether intervals hold the truth. An angle's passes north where `lower` is above `upper`."""
    above, below = truth >= lower, truth <= upper
    return np.where(lower > upper, above | below, above & below)


def reference_cases(root: Path, only: Collection[str] | None = None) -> Iterator[Case]:
    """One for every mask in each hidden.npz under `root`, or only those of the named tables."""
    for masks in sorted(root.glob("*/hidden.npz")) + sorted(root.glob("hard/*/hidden.npz")):
        folder = masks.parent
        if only and folder.name not in only:
            continue
        dataset, given = read_folder(folder), folder / "values_masked.csv"
        for kind, hidden in np.load(masks).items():
            truth = dataset.values.iloc[: len(hidden)]
            table = truth.mask(hidden)
            if given.exists():  # this case hides more cells than it scores
                table = table.mask(pd.read_csv(given, index_col=0).isna().to_numpy())
            kept = (table.count() >= _FEWEST_READINGS).to_numpy()
            scored = hidden & truth.notna().to_numpy()
            damaged = Damaged(truth.loc[:, kept], table.loc[:, kept], scored[:, kept])
            yield Case(folder.name, kind, folder.parent.name == "hard", dataset, damaged)
