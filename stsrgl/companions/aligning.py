"""A caller's companions, as one table on the rows of the table that they help."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.carried import carry
from stsrgl.data.dataset import Dataset
from stsrgl.data.measured import measured
from stsrgl.errors import InputError
from stsrgl.intake.layout import Layout
from stsrgl.intake.new_rows import check_units
from stsrgl.tables import as_table


def aligned(given: Any, grid: pd.DataFrame) -> Dataset | None:
    """From a Dataset, or from tables by variable with a column per site. None if there are none.

    Its columns are named site/variable, and its `nodes` have each one's site, variable and unit.
    """
    if isinstance(given, Mapping):
        parts = [Dataset("", Layout.of(given[name]).grid, variable=str(name)) for name in given]
    elif isinstance(given, Dataset):
        parts = [given]
    elif given is None:
        parts = []
    else:
        raise InputError('Give companions as dataset.companions, or by variable: {"no2": table}.')
    if not parts:
        return None
    if not any(part.values.index.isin(grid.index).any() for part in parts):
        raise InputError("The companions share no time with the table. Check their time zones.")
    values = pd.concat([on_rows(part.values, grid.index) for part in parts], axis=1)
    nodes = pd.concat([part.measurands() for part in parts]).astype(str)
    names = pd.Index([f"{site}/{variable}".lstrip("/") for site, variable, _ in nodes.to_numpy()])
    if (taken := names.duplicated() | names.isin(list(map(str, grid.columns)))).any():
        raise InputError(f"The companion {names[taken][0]!r} is there twice. Leave one out.")
    return Dataset("Companions", as_table(values.set_axis(names, axis=1)), nodes.set_axis(names))


def on_rows(table: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    return table if table.index.equals(rows) else table[~table.index.duplicated()].reindex(rows)


def at_sites(table: pd.DataFrame, companions: Dataset) -> pd.DataFrame:
    """(n, variables) the companions' column for each variable at each sensor's site, or −1."""
    # A column may be named site/variable, or (variable, site) under an index of sites and times.
    named = zip(table.columns.get_level_values(-1), measured(table)["variable"], strict=True)
    sites = [str(name).removesuffix(f"/{variable}") for name, variable in named]
    nodes = companions.nodes.assign(column=np.arange(len(companions.nodes)))
    if (nodes["site"] == "").all():  # a file of one place need not name it
        sites = [""] * len(sites)
    read = nodes[companions.values.notna().any()]
    columns = read.pivot(index="site", columns="variable", values="column")
    return columns.reindex(index=sites, columns=nodes["variable"].unique()).fillna(-1).astype(int)


def continued(joint: pd.DataFrame, count: int, layout: Layout, given: Dataset) -> Layout | None:
    """The joint table for new rows, with its history; None if they have none of its companions.

    `joint` is the table that was fitted, and its first `count` columns are no companions.
    """
    fitted, steps = joint.iloc[:, count:], layout.grid.index
    new = given.values.reindex(columns=fitted.columns)
    if new.isna().all(axis=None):
        return None
    past = on_rows(fitted, steps[: len(steps) - len(new)]).to_numpy()
    others = pd.DataFrame(np.vstack([past, new.to_numpy()]), steps, fitted.columns)
    grid = side_by_side(layout.grid.iloc[:, :count], others)
    return replace(Layout.plain(grid), doubts=check_units(fitted, new))


def side_by_side(grid: pd.DataFrame, companions: pd.DataFrame) -> pd.DataFrame:
    """One table of both, which carries what each did."""
    both = pd.concat([grid.set_axis(grid.columns.to_flat_index(), axis=1), companions], axis=1)
    return carry(both, companions, grid)
