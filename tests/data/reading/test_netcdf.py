import numpy as np
import pytest

from stsrgl.data.reading import formats, sources
from stsrgl.errors import InputError
from tests.data.reading.made_files import assert_same, network, opened, written

xr = pytest.importorskip("xarray")
h5py = pytest.importorskip("h5py")

TABLE = network()
STATIONS = {
    "code": ("station", [name.encode() for name in TABLE], {"cf_role": "timeseries_id"}),
    "y": ("station", [47.5, 50.0, -23.5], {"standard_name": "latitude"}),
    "lon": ("station", [8.5, 7.0, -46.5]),
}


def orthogonal():
    arrays = {
        "pm25": (("station", "time"), TABLE.T, {"units": "ug m-3"}),
        "wind": (("time", "station"), TABLE.fillna(0) * 2),
    }
    dataset = xr.Dataset(arrays, {"time": TABLE.index, **STATIONS})
    dataset["pm25"].encoding["_FillValue"] = -5.0
    return dataset


def ragged():
    rows = TABLE.T.stack().dropna()
    arrays = {
        "pm25": ("obs", rows.to_numpy(), {"units": "ug m-3"}),
        "size": ("station", TABLE.count().to_numpy(), {"sample_dimension": "obs"}),
    }
    return xr.Dataset(arrays, {"time": ("obs", rows.index.get_level_values(1)), **STATIONS})


def saved(dataset, engine="h5netcdf"):
    return bytes(dataset.to_netcdf(engine=engine))


@pytest.mark.parametrize(
    ("make", "engine"), [(orthogonal, "h5netcdf"), (orthogonal, "scipy"), (ragged, "h5netcdf")]
)
def test_stations_by_time_keep_their_names_places_and_unit(make, engine):
    dataset = opened(saved(make(), engine), variable="pm25").dataset
    assert_same(dataset.values, TABLE)
    assert dataset.unit == "ug m-3"
    assert dataset.nodes.loc["007", ["latitude", "longitude"]].tolist() == [50, 7]


def test_an_array_made_from_a_table_reads_as_that_table():
    array = xr.DataArray(TABLE.to_numpy(), {"date": TABLE.index.rename(None), "gauge": list(TABLE)})
    assert_same(opened(saved(array)).values, TABLE)


def test_each_cell_of_a_grid_is_a_sensor():
    axes = {"time": TABLE.index, "lat": [50.0, 50.5], "lon": [4.0, 4.5, 5.0]}
    array = xr.DataArray(np.random.default_rng(0).random((30, 2, 3)), axes, name="tas")
    dataset = opened(saved(array)).dataset
    assert dataset.values["lat=50.5 lon=4.0"].tolist() == array[:, 1, 0].to_numpy().tolist()
    assert dataset.nodes.loc["lat=50.5 lon=4.0"].tolist() == [50.5, 4]


def test_time_that_cannot_be_decoded_is_not_called_damage():
    months = ("time", np.arange(30), {"units": "months since 2000-01-01"})
    with pytest.raises(InputError, match="such as months"):
        opened(saved(orthogonal().assign_coords(time=months)))


def test_a_file_with_no_time_or_cut_short_or_too_large_is_refused(monkeypatch):
    with pytest.raises(InputError, match="no time axis"):
        opened(saved(xr.Dataset({"a": (("x", "y"), np.ones((3, 4)))})))
    with pytest.raises(InputError, match="cut short"):
        opened(saved(orthogonal())[:3000])
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        opened(saved(orthogonal()))


def test_an_array_kept_in_another_file_is_not_fetched(tmp_path):
    (tmp_path / "other").write_bytes(bytes(80))

    def write(buffer):
        with h5py.File(buffer, "w") as file:
            file.create_dataset("a", (10,), "f8", external=[(str(tmp_path / "other"), 0, 80)])

    with pytest.raises(InputError, match="other files"):
        opened(written(write))


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"stsrgl\[netcdf\]"):
        opened(saved(orthogonal()))
