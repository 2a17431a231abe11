"""A program that turns the NetCDF file on its input into a long table, as Parquet, on its output.

It has a process of its own because HDF5 can crash on a damaged file, and because xarray changes
the warning filters, which all threads share. It writes a sentence instead where it refuses the
file, and only the table's size where that is past the number of bytes in its argument.
"""

import io
import math
import sys
from collections.abc import Hashable
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import xarray as xr

_STATION_NAMES = ("station", "station_id", "station_name", "site", "id", "name")


class RefusedError(Exception):
    """The file is sound, but cannot be used."""


def opened(data: bytes) -> xr.Dataset:
    is_hdf = data.startswith(b"\x89HDF")
    if is_hdf:
        with h5py.File(io.BytesIO(data)) as file:
            # Such arrays would show an uploader the server's own files.
            if file.visititems(lambda _, item: _is_stored_elsewhere(item) or None):
                raise RefusedError("This file keeps its arrays in other files. Save it as one.")
    engine = {"engine": "h5netcdf", "phony_dims": "sort"} if is_hdf else {"engine": "scipy"}
    options: Any = {"decode_timedelta": False, "create_default_indexes": False, **engine}
    try:
        return xr.open_dataset(io.BytesIO(data), decode_coords="all", **options)
    except ValueError as error:
        xr.open_dataset(io.BytesIO(data), decode_times=False, **options)  # Fails if it is damaged.
        raise RefusedError(
            "This NetCDF file counts time in a unit of no fixed length, such as months, or in an "
            "unknown one. Save it with days or hours since a date."
        ) from error


def _is_stored_elsewhere(item: object) -> bool:
    return isinstance(item, h5py.Dataset) and bool(item.external or item.is_virtual)


def time_of(dataset: xr.Dataset) -> xr.DataArray:
    arrays = [dataset[name] for name in [*dataset.variables, *dataset.dims]]
    timed = [a for a in arrays if a.ndim and (a.dtype.kind == "M" or "calendar" in a.encoding)]
    named = [a for a in arrays if a.ndim and str(a.name).lower() == "time"]
    if not (named or timed):
        raise RefusedError(
            "This NetCDF or HDF5 file has no time axis. Save the table as CSV, Excel or Parquet."
        )
    time = (named or timed)[0]
    if time.dtype.kind == "O" and "calendar" in time.encoding:
        # The dates of a model's calendar, such as one without leap days, are taken as written.
        return time.copy(data=time.to_numpy().astype(str))
    return time


def unragged(dataset: xr.Dataset) -> xr.Dataset:
    """CF's ragged arrays, with each station's details repeated for each of its readings."""
    for name, array in dataset.variables.items():
        if along := array.attrs.get("sample_dimension"):
            owners = np.repeat(np.arange(array.size), array.to_numpy().astype(int))
            stations, rows = array.dims[0], xr.Variable(along, owners)
        elif stations := array.attrs.get("instance_dimension"):
            rows = array.astype(int)
        else:
            continue
        numbered = dataset.assign_coords({stations: dataset[stations].variable})
        return numbered.drop_vars([name]).isel({stations: rows})
    return dataset


def station_of(dataset: xr.Dataset, dims: list[Hashable]) -> list[xr.DataArray]:
    """What names a series: the station's id, and its place on each further axis, such as depth."""
    arrays = [dataset[name] for name in dataset.variables if dataset[name].ndim < 2]
    ids = [a for a in arrays if a.attrs.get("cf_role") == "timeseries_id"]
    ids = ids or [a for name in _STATION_NAMES for a in arrays if str(a.name).lower() == name]
    named = {dim for array in ids[:1] for dim in array.dims}
    return ids[:1] + [dataset[dim] for dim in dims if dim not in named and dataset.sizes[dim] > 1]


def as_text(array: xr.DataArray) -> np.ndarray:
    cells = array.to_numpy().ravel()
    texts = [c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in cells]
    return np.array(texts, dtype=object).reshape(array.shape)


def long_table(dataset: xr.Dataset, limit: int) -> pa.Table:
    if (size := sum(8 * array.size for array in dataset.variables.values())) > limit:
        raise RefusedError(size)
    dataset = unragged(dataset)
    time = time_of(dataset)
    measured = [
        array
        for array in dataset.data_vars.values()
        if set(time.dims) <= set(array.dims) and array.dtype.kind in "fiu"
        if array.name != time.name and "flag_meanings" not in array.attrs
    ]
    if not measured:
        raise RefusedError("This NetCDF file has no variable of numbers along its time axis.")
    shapes = [frozenset(array.dims) for array in measured]
    widest = max(measured, key=lambda a: (a.ndim > 1, shapes.count(frozenset(a.dims)), a.ndim))
    sizes = {dim: widest.sizes[dim] for dim in widest.dims}
    keys = station_of(dataset, [dim for dim in sizes if dim != time.dims[-1]])
    used = {time.name, *(key.name for key in keys if key.dtype.kind != "f"), "time", "station"}
    arrays = [dataset[name] for name in dataset.variables if name not in used]
    details = [a for a in arrays if a.name not in dataset.data_vars or a.ndim < len(sizes)]
    kept = [a for a in measured if set(a.dims) == set(sizes)] + list(filter(_describes, details))
    if (size := 8 * math.prod(sizes.values()) * (len(kept) + 2)) > limit:
        raise RefusedError(size)

    def spread(array: xr.DataArray, values: np.ndarray) -> np.ndarray:
        return xr.Variable(array.dims, values).set_dims(sizes).to_numpy().ravel()

    columns = {"time": spread(time, time.to_numpy())}
    if keys:
        # A bare depth or latitude would pass for a reading.
        axes = [f"{key.name}=" if j or key.dtype.kind == "f" else "" for j, key in enumerate(keys)]
        names = [xr.Variable(k.dims, axis + as_text(k)) for k, axis in zip(keys, axes, strict=True)]
        joined = sum((" " + name for name in names[1:]), names[0])
        columns["station"] = joined.set_dims(sizes).to_numpy().ravel()
    units = {}
    for array in (array for array in kept if set(array.dims) <= set(sizes)):
        values = as_text(array) if array.dtype.kind in "OSU" else array.to_numpy().astype(float)
        columns[name := _role(array)] = spread(array, values)
        units[name] = str(array.attrs.get("units", ""))
    # Series of unequal lengths are padded with absent times.
    frame = pd.DataFrame(columns).dropna(subset="time")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    fields = [field.with_metadata({"units": units.get(field.name, "")}) for field in table.schema]
    return table.cast(pa.schema(fields))


def _role(array: xr.DataArray) -> str:
    standard = array.attrs.get("standard_name")
    return str(standard if standard in ("latitude", "longitude") else array.name)


def _describes(array: xr.DataArray) -> bool:
    places = ("lat", "latitude", "lon", "longitude", "name", "station_name")
    return _role(array).lower() in places


def main() -> None:
    output = io.BytesIO()
    try:
        table = long_table(opened(sys.stdin.buffer.read()), int(sys.argv[1]))
        pyarrow.parquet.write_table(table, output)
    except RefusedError as refusal:
        output.write(str(refusal).encode())
    sys.stdout.buffer.write(output.getbuffer())


if __name__ == "__main__":
    main()
