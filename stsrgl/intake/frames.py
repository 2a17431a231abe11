"""Other libraries' tables as DataFrames that keep their names and have the time as their index."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.intake.timeline import holds_dates, is_time_axis
from stsrgl.tables import as_table


def checked_table(data: Any) -> pd.DataFrame:
    """A float copy of a table from pandas, NumPy, xarray, Polars or Arrow."""
    table = as_table(in_pandas(data))
    if holds_dates(table.columns) and not is_time_axis(table.index):
        raise InputError("The columns are times, but each row must be a time step. Use table.T.")
    return table


def in_pandas(data: Any) -> Any:
    """A labelled table as pandas' own, and anything else as it is."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray):
        return data
    if hasattr(data, "dims") and hasattr(data, "coords"):
        return _from_xarray(data)
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.Series):
        wrapped = wrapped.to_frame()
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    return _indexed_by_time(wrapped.to_pandas()) if isinstance(wrapped, nw.DataFrame) else data


def _time_among(axes: list[pd.Index]) -> pd.Index | None:
    """Dates go before a name that merely says time."""
    return max(filter(is_time_axis, axes), key=holds_dates, default=None)


def _indexed_by_time(frame: pd.DataFrame) -> pd.DataFrame:
    """These libraries have no index, so the time is one of the columns."""
    time = _time_among([pd.Index(column) for _, column in frame.items()])
    return frame if time is None else frame.set_index(time.name)


def _from_xarray(array: Any) -> Any:
    if hasattr(array, "data_vars"):
        names = list(array.data_vars)
        array = array[names[0]] if len(names) == 1 else array.to_dataarray()
    time = _time_among([array.get_index(dimension).rename(dimension) for dimension in array.dims])
    if time is None:
        if array.ndim > 1 and not all(str(each).startswith("dim_") for each in array.dims):
            raise InputError(f'None of the dimensions {array.dims} is a time. Name one "time".')
        return array.to_pandas() if array.ndim in (1, 2) else array.to_numpy()
    others = [dimension for dimension in array.dims if dimension != time.name]
    if len(others) > 1:
        array = array.stack(stacked_sensors=others)
    return array.transpose(time.name, ...).to_pandas()
