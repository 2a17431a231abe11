"""A table with what is known about it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from stsrgl.carried import NAMES
from stsrgl.data.measured import note_measured
from stsrgl.errors import InputError
from stsrgl.known_links import PLACES, places_in
from stsrgl.quantity import QUANTITIES, note, noted


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is time × sensor, with NaN for missing cells.

    `nodes` is indexed by sensor and may have latitude and longitude, x and y, name and group.
    Where the columns are of several variables, it also has each one's site, variable and unit.
    Otherwise `variable` and `unit` hold for all, and `companions` has the file's other variables,
    on the same rows. Synthetic data carries the graphs that made it, as sensor × sensor tables.
    """

    name: str
    values: pd.DataFrame
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    unit: str = ""
    credit: str = ""
    laplacian: pd.DataFrame | None = None
    transition: pd.DataFrame | None = None
    variable: str = ""
    companions: "Dataset | None" = None

    def __post_init__(self) -> None:
        # On the table itself, so that `stsrgl.fit(dataset.values)` knows what was measured.
        if self.unit or self.variable or "unit" in self.nodes:
            note_measured(self.values, self.measurands())
        if places := places_in(self.nodes):
            note(self.values, PLACES, places)
        if "name" in self.nodes:
            note(self.values, NAMES, self.nodes["name"].dropna().astype(str).to_dict())

    def with_quantities(self, quantities: Mapping[str, str]) -> "Dataset":
        """The same, with these quantities given in place of any before. Fits of it keep them."""
        values = self.values.copy(deep=False)
        names = set(map(str, values.columns))
        note(values, QUANTITIES, {name: wish for name, wish in quantities.items() if name in names})
        return replace(self, values=values)

    def measurands(self) -> pd.DataFrame:
        """The site, variable and unit of each column, with "" for what is not known."""
        columns = self.values.columns
        # The only column of a file that names no site is called after its variable.
        sites = ["" if name == self.variable else name for name in columns]
        shared = pd.DataFrame(
            {"site": sites, "variable": self.variable, "unit": self.unit}, columns
        )
        return (
            self.nodes.reindex(index=columns, columns=shared.columns).astype(object).fillna(shared)
        )

    def with_companions(self) -> "Dataset":
        """One table of all variables. This one's columns come first, under their own names."""
        parts = [self] if self.companions is None else [self, self.companions]
        values = pd.concat([part.values for part in parts], axis=1)
        note(values, QUANTITIES, noted(self.values, QUANTITIES))
        nodes = pd.concat([part.nodes.reindex(part.values.columns) for part in parts])
        nodes = nodes.assign(**pd.concat([part.measurands() for part in parts]))
        places = nodes.columns.difference(["site", "variable", "unit"])
        nodes = nodes.fillna(nodes.groupby("site")[places].transform("first"))
        if self.companions is None:
            return replace(self, nodes=nodes)
        unit = self.unit if (nodes["unit"] == self.unit).all() else ""
        return Dataset(self.name, values, nodes, unit, self.credit)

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
        part = replace(self, values=values, nodes=nodes, laplacian=laplacian, transition=transition)
        if self.companions is None:
            return part
        dropped = set(self.measurands()["site"]) - set(part.measurands()["site"])
        others = self.companions.values.columns[~self.companions.nodes["site"].isin(dropped)]
        companions = self.companions.subset(rows, list(others)) if len(others) else None
        return replace(part, companions=companions)
