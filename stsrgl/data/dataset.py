"""A table with what is known about it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from stsrgl.errors import InputError


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is time × sensor, with NaN for missing cells.

    `nodes` is indexed by sensor and may have latitude and longitude, x and y, name and group.
    Synthetic data also carries the graphs that made it, as sensor × sensor tables.
    """

    name: str
    values: pd.DataFrame
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    unit: str = ""
    credit: str = ""
    laplacian: pd.DataFrame | None = None
    transition: pd.DataFrame | None = None

    def subset(
        self, rows: slice = slice(None), sensors: Sequence[Hashable] | None = None
    ) -> "Dataset":
        """A range of row numbers and a choice of sensors; None keeps all."""
        kept = list(self.values.columns if sensors is None else sensors)
        unknown = [sensor for sensor in kept if sensor not in self.values.columns]
        if unknown:
            raise InputError(f"{self.name} has no sensor {unknown[0]!r}.")
        values = self.values.iloc[rows][kept]
        if values.empty:
            raise InputError("Keep at least one row and one sensor.")
        laplacian = transition = None
        if self.laplacian is not None:
            laplacian = self.laplacian.loc[kept, kept]
            # Edges to the dropped sensors no longer count towards the degrees.
            for sensor, excess in laplacian.sum(axis=1).items():
                laplacian.loc[sensor, sensor] -= excess
        if self.transition is not None:
            transition = self.transition.loc[kept, kept]
        nodes = self.nodes.reindex(kept)
        return replace(self, values=values, nodes=nodes, laplacian=laplacian, transition=transition)
