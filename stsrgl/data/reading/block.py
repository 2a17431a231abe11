"""Readings with their times and sensors, before they are put on a grid."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Block:
    """One variable of one file.

    `values` has a row for each of `times`. `sensors` numbers each value's place in `names`, and
    broadcasts against it: one row for a wide table, one column for a long one. `variable` is
    empty where the file does not name it, and a `minor` one is read only on request.
    With `instruments`, a sensor's several values at one time are meant to be averaged.
    """

    times: pd.Index
    sensors: np.ndarray
    names: list[str]
    values: np.ndarray
    variable: str = ""
    unit: str = ""
    minor: bool = False
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    file: str = ""
    instruments: bool = False

    @property
    def readings(self) -> int:
        return int(self.values.size - np.isnan(self.values).sum())

    @property
    def sensor_of_each(self) -> np.ndarray:
        return np.broadcast_to(self.sensors, self.values.shape)

    @property
    def series_of_rows(self) -> np.ndarray:
        """Rows with the same number here follow one clock."""
        return np.broadcast_to(self.sensors[:, 0], len(self.times))

    def of_sensors(self, kept: np.ndarray) -> "Block":
        """`kept` says for each of `names` whether it stays."""
        names = [name for name, stays in zip(self.names, kept, strict=True) if stays]
        cells = kept[self.sensors]
        rows, columns = np.broadcast_to(cells.any(axis=1), len(self.times)), cells.any(axis=0)
        sensors = (np.cumsum(kept) - 1)[self.sensors[cells.any(axis=1)][:, columns]]
        values = self.values[rows][:, columns]
        return replace(self, times=self.times[rows], sensors=sensors, names=names, values=values)
