"""The filled table and its marks, shaped as they are written."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from stsrgl.data.gaps import too_long
from stsrgl.errors import InputError
from stsrgl.phrases import counted
from stsrgl.problem import Array
from stsrgl.result import Fit


def filled_table(fit: Fit, max_gap: int | None = None) -> pd.DataFrame:
    """`fit.filled`, with every gap of more than `max_gap` steps left empty."""
    return fit.filled if max_gap is None else fit.filled.mask(too_long(fit.table, max_gap))


def short_gaps(table: pd.DataFrame, max_gap: int | None) -> Array:
    """(T, n) True in the empty cells that `max_gap` allows a fill in."""
    return table.isna().to_numpy() & ~too_long(table, max_gap)


def fillable(fit: Fit, max_gap: int | None) -> Array:
    """(T, n) True in the cells that get a fill: those of the sensors that the model knows."""
    return short_gaps(fit.table, max_gap) & ~np.isnan(fit.scaling.center)


def refilled(fit: Fit, max_gap: int | None) -> Array:
    """(T, n) True in the cells whose fill replaces a reading of an accepted fault."""
    return fillable(fit, max_gap) & fit.replaced.notna().to_numpy()


def fault_columns(fit: Fit) -> dict[str, Array]:
    """The further (T, n) columns of a long table, where faults were accepted."""
    if fit.faults.empty:
        return {}
    return {"fault": fit.replaced.notna().to_numpy(), "reading": fit.replaced.to_numpy()}


def fill_counts(fit: Fit, max_gap: int | None) -> str:
    """Sentences on how many cells were filled, how many were not, and how many were faults."""
    counts = _gap_counts(fit, max_gap)
    if fit.faults.empty:
        return counts
    readings = counted(int(fit.replaced.count().sum()), "reading")
    return f"Took out {readings} in {counted(len(fit.faults), 'accepted fault')}. {counts}"


def _gap_counts(fit: Fit, max_gap: int | None) -> str:
    table = fit.table
    missing, filled = int(table.isna().to_numpy().sum()), int(fillable(fit, max_gap).sum())
    if not missing:
        return "The table has no gaps."
    done = f"Filled {filled:,} of {counted(table.size, 'cell')} ({filled / table.size:.1%})"
    if filled == missing:
        return f"{done}."
    longer = "" if max_gap is None else f"gaps longer than {counted(max_gap, 'step')} or "
    unknown = "sensors that the model has no readings of"
    return f"{done}, and left {missing - filled:,} empty in {longer}{unknown}."


def wide(table: pd.DataFrame) -> pd.DataFrame:
    """The time first, then a column per sensor."""
    names = column_names(table.columns)
    heading = _time_heading(table.index)
    while heading in names:
        heading += "_"
    shaped = table.set_axis(names, axis=1)
    return shaped.set_axis(table.index.to_flat_index().rename(heading)).reset_index()


def long(like: pd.DataFrame, keep: Array | None = None, **columns: Array) -> pd.DataFrame:
    """A row per cell, or per cell in `keep`: time, sensor, and one column per (T, n) array."""
    row, sensor = np.nonzero(np.ones(like.shape, bool) if keep is None else keep)
    return pd.DataFrame(
        {
            _time_heading(like.index): like.index.to_flat_index()[row],
            "sensor": pd.Categorical.from_codes(sensor, column_names(like.columns)),
            **{name: values[row, sensor] for name, values in columns.items()},
        }
    )


def label_text(label: Hashable) -> str:
    return " / ".join(map(label_text, label)) if isinstance(label, tuple) else str(label)


def column_names(sensors: pd.Index) -> pd.Index:
    names = pd.Index([label_text(sensor) for sensor in sensors])
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise InputError(f"Two sensors would both be written as {repeated!r}. Rename one.")
    return names


def _time_heading(index: pd.Index) -> str:
    return "step" if index.dtype.kind in "iu" else "time"
