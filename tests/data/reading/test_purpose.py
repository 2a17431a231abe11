"""A file in the wrong field is named for what it is."""

import pytest

import stsrgl
from stsrgl.errors import InputError
from tests.data.reading.made_files import as_long, network, opened, upload, written

TABLE = network()
PLACES = [
    "id,lat,lon\n1,47.5,8.5\n2,50.1,7.2\n3,51,7\n",
    "node,x,y\nZürich,1,2\n007,3,4\nOslo,5,6\n",
    "station,start date,Latitude,Longitude,height\na,1990-01-13,47.5,8.5,3\nb,2001-05-20,50,7,9\n",
]


@pytest.mark.parametrize("content", PLACES)
def test_places_given_as_data_are_sent_to_the_coordinates(content):
    with pytest.raises(InputError, match=r"lists the sensors' places.*--coordinates"):
        opened(content)


def test_a_track_and_a_series_called_x_are_readings():
    assert opened("lat,lon\n47.5,8.5\n47.6,8.7\n47.8,8.8\n").values.shape == (3, 2)
    assert opened("x,y,z\n1,5,3\n2,4,9\n7,3,1\n").values.shape == (3, 3)


@pytest.mark.parametrize("table", [TABLE, TABLE.T, as_long(TABLE)])
def test_readings_given_as_coordinates_are_sent_to_the_data(table):
    with pytest.raises(InputError, match="holds readings, not coordinates"):
        opened(TABLE.to_csv(), coordinates=upload(table.to_csv()))


def test_a_saved_run_given_as_data_or_coordinates_is_sent_to_the_results(tmp_path):
    stsrgl.save(stsrgl.fit(TABLE, "interpolation"), run := tmp_path / "renamed.zip")
    for files, coordinates in ((run, None), (upload(TABLE.to_csv()), run)):
        with pytest.raises(InputError, match=r"renamed\.zip: This is a saved run.*Results"):
            stsrgl.read(files, coordinates=coordinates)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.to_csv().encode(), "holds readings"),
        (written(TABLE.to_excel), "holds readings"),
        (PLACES[0].encode(), "lists the sensors' places"),
    ],
    ids=range(3),
)
def test_a_table_given_as_a_saved_run_is_named(tmp_path, content, message):
    (tmp_path / "a.stsrgl").write_bytes(content)
    with pytest.raises(InputError, match=f"not a saved run: it {message}"):
        stsrgl.load(tmp_path / "a.stsrgl")
