"""The benchmark's tables and hidden cells, from a folder of reference data."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import read_folder

_FEWEST_READINGS = 20


def reference_cases(root: Path) -> Iterator[tuple[str, str, Dataset, Damaged]]:
    """Name, kind of gap, data and damage for every mask in a folder's hidden.npz."""
    for masks in sorted(root.glob("*/hidden.npz")):
        dataset, given = read_folder(masks.parent), masks.parent / "values_masked.csv"
        for kind, hidden in np.load(masks).items():
            truth = dataset.values.iloc[: len(hidden)]
            table = truth.mask(hidden)
            if given.exists():  # this case hides more cells than it scores
                table = table.mask(pd.read_csv(given, index_col=0).isna().to_numpy())
            kept = (table.count() >= _FEWEST_READINGS).to_numpy()
            damaged = Damaged(truth.loc[:, kept], table.loc[:, kept], hidden[:, kept])
            yield masks.parent.name, kind, dataset, damaged
