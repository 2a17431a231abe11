"""The limit that each sensor's days are counted against: one for all, or one per variable."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stsrgl.data.measured import measured
from stsrgl.errors import InputError
from stsrgl.phrases import listed, quoted
from stsrgl.problem import Array

# By name, it is a mapping or its items.
Limit = float | Mapping[str, float] | tuple[tuple[str, float], ...] | None


def limits_for(table: pd.DataFrame, limit: Limit) -> Array | None:
    """(n,) with NaN for a sensor that has none. A sensor's own goes before its variable's."""
    if limit is None:
        return None
    variables = measured(table)["variable"]
    named = [name for name in variables.unique() if name]
    if not isinstance(limit, Mapping | tuple):
        if len(named) > 1:
            raise InputError(
                f"The table has several variables: {listed(named, 8)}. "
                f"Say which the limit is for, such as {named[0]}={limit:g}."
            )
        return np.full(len(variables), float(limit))
    by_name = {str(name): value for name, value in dict(limit).items()}
    sensors = list(map(str, table.columns))
    if unknown := by_name.keys() - {*named, *sensors}:
        raise InputError(
            f"There is a limit for {quoted(min(unknown))}, which is no variable or sensor here. "
            f"The table has {listed(named or sensors, 8)}."
        )
    pairs = zip(sensors, variables, strict=True)
    return np.array([by_name.get(own, by_name.get(shared, np.nan)) for own, shared in pairs], float)
