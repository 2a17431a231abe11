"""The variable and unit of each column, as a table carries them."""

import pandas as pd

from stsrgl.quantity import UNITS, note, noted

_BETWEEN = "\t"


def note_measured(table: pd.DataFrame, known: pd.DataFrame) -> None:
    """`known` has a row per column of the table, with its variable and unit."""
    rows = known[["variable", "unit"]].itertuples()
    note(table, UNITS, {sensor: f"{variable}{_BETWEEN}{unit}" for sensor, variable, unit in rows})


def measured(table: pd.DataFrame) -> pd.DataFrame:
    """A row per column: its variable and unit, with "" for what is not known."""
    said = noted(table, UNITS)
    rows = [said.get(str(sensor), "").rpartition(_BETWEEN)[::2] for sensor in table.columns]
    return pd.DataFrame(rows, table.columns, ["variable", "unit"])


def mixes_units(table: pd.DataFrame) -> bool:
    """Whether the columns are in several units. A variable with no stated unit has its own."""
    known = measured(table)
    return known["unit"].mask(known["unit"] == "", known["variable"]).nunique() > 1
