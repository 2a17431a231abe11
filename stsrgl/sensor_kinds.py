"""Each sensor's quantity as a table and in words, from a fit or from the readings alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stsrgl.methods.em.quantities.columns import ModelColumns
from stsrgl.phrases import counted, listed
from stsrgl.problem import Array, Scaling
from stsrgl.quantity import Quantity

_LEADING_NUMBER = re.compile(r"[\d,]*")


@dataclass(frozen=True, eq=False)
class SensorKinds:
    """What the default method would make of a table, before any fit."""

    quantities: pd.DataFrame  # as `fit.quantities`
    aside: Array  # (T, n) as `fit.set_aside`

    @classmethod
    def of(cls, table: pd.DataFrame, floor: str = "by-sensor") -> "SensorKinds":
        scaling = Scaling.of(table, standardize=True, in_units=True)
        columns = ModelColumns.learned(scaling.problem(table), floor)
        aside = np.zeros(table.shape, bool)
        aside[:, scaling.modelled] = columns.aside
        return cls(quantity_table(table, scaling, columns.quantities), aside)


def quantity_table(
    table: pd.DataFrame, scaling: Scaling, modelled: Sequence[Quantity]
) -> pd.DataFrame:
    """A row per column of `table`, given the quantities of those that the model has."""
    inferred, read = iter(modelled), table.notna().any().to_numpy()
    every = [
        next(inferred) if known else _left_out(value, has_readings)
        for known, value, has_readings in zip(scaling.modelled, scaling.center, read, strict=True)
    ]
    rows = [(each.kind, each.lower, each.upper, each.reason) for each in every]
    sensors = table.columns.rename("sensor") if table.columns.nlevels == 1 else table.columns
    return pd.DataFrame(rows, sensors, ["kind", "lower", "upper", "reason"])


def _left_out(value: float, has_readings: bool) -> Quantity:
    if not np.isnan(value):
        return Quantity("constant", reason=f"It reads only {value:g}.")
    if has_readings:
        return Quantity("unknown", reason="It is new to the model.")
    return Quantity("empty", reason="It has no readings.")


def grouped(quantities: pd.DataFrame) -> pd.DataFrame:
    """A row per group of like sensors, the largest first: quantity, count, sensors and reason."""
    groups: dict[tuple[str, str], list[tuple[object, str]]] = {}
    for sensor, kind, lower, upper, reason in quantities.itertuples():
        figure = _LEADING_NUMBER.findall(reason)[0]
        key = _described(kind, lower, upper), reason.removeprefix(figure)
        groups.setdefault(key, []).append((sensor, figure))
    rows = []
    for (quantity, reason), members in groups.items():
        sensors, figures = zip(*members, strict=True)
        ordered = sorted(figures, key=lambda figure: (len(figure), figure))
        span = " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))
        rows.append((quantity, len(sensors), listed(sensors, 3), span + reason))
    table = pd.DataFrame(rows, columns=["quantity", "count", "sensors", "reason"])
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def in_words(quantities: pd.DataFrame, most: int) -> list[str]:
    """A line for each of the largest groups, and one for the rest."""
    groups = grouped(quantities)
    lines = [
        f"{sensors}: {quantity}. {reason}"
        for quantity, _, sensors, reason in groups.head(most).itertuples(index=False)
    ]
    rest = groups["count"][most:].sum()
    return lines + [f"The report lists {counted(rest, 'more sensor')}."] * bool(rest)


def _described(kind: str, lower: float, upper: float) -> str:
    if kind == "on-off":
        return f"{kind}, {lower:g} or {upper:g}"
    if np.isfinite(lower) and np.isfinite(upper):
        return f"{kind}, {lower:g} to {upper:g}"
    if np.isfinite(lower):
        return f"{kind}, {lower:g} or more"
    return f"{kind}, {upper:g} or less" if np.isfinite(upper) else kind
