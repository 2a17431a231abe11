"""What a table carries in its `attrs`, so that its copies, fits and refits know it too."""

from typing import Any

import pandas as pd

from stsrgl.known_links import PLACES
from stsrgl.phrases import name_and_id
from stsrgl.quantity import QUANTITIES, UNITS, note, noted

NAMES = "stsrgl.names"
# Each key, under what a saved run calls it.
CARRIED = {"units": UNITS, "places": PLACES, "given_quantities": QUANTITIES, "names": NAMES}


def carry(table: pd.DataFrame, *sources: Any) -> pd.DataFrame:
    """Note on `table` what the sources carry, and return it. A later source overrules."""
    for key in CARRIED.values():
        said = [noted(source, key) for source in sources]
        note(table, key, {sensor: each[sensor] for each in said for sensor in each})
    return table


def labels_of(table: pd.DataFrame) -> pd.Index:
    """What to call each column in a sentence."""
    names, ids = noted(table, NAMES), map(str, table.columns)
    return pd.Index([name_and_id(names.get(each, each), each) for each in ids], dtype=object)
