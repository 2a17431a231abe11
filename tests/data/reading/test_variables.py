import io

import numpy as np
import pandas as pd
import pytest

from stsrgl import tables
from stsrgl.data.reading import Ambiguous, read
from stsrgl.errors import InputError
from tests.data.reading.made_files import as_long, assert_same, network, opened, said, upload

SITES = list(network())
TABLES = {"pm25": network(), "no2": network(seed=1), "wind": network(seed=2).fillna(3)}
UNITS = {"pm25": "µg/m³", "no2": "ppb", "wind": "m/s"}
ROWS = pd.concat(
    [as_long(table).assign(parameter=name, unit=UNITS[name]) for name, table in TABLES.items()]
)
COLUMNS = ROWS.pivot_table("value", ["time", "sensor"], "parameter", sort=False)
CONTENT = ROWS.to_csv(index=False)


def side_by_side(*variables):
    return pd.concat([TABLES[name].add_suffix(f"/{name}") for name in variables], axis=1)


@pytest.mark.parametrize("content", [CONTENT, COLUMNS.to_csv()], ids=["rows", "columns"])
def test_the_first_variable_is_read_and_the_others_are_kept_beside_it(content):
    reading = opened(content)
    assert_same(reading.values, TABLES["pm25"])
    assert 'Read the variable "pm25"' in said(reading)
    assert (reading.dataset.variable, list(reading.dataset.nodes)) == ("pm25", [])
    assert_same(reading.dataset.companions.values, side_by_side("no2", "wind"))


def test_a_rare_first_variable_is_passed_over_and_a_sparse_one_is_asked_about():
    def thinned(step):
        return COLUMNS.assign(pm25=COLUMNS["pm25"].iloc[::step]).to_csv()

    assert opened(thinned(30)).dataset.variable == "no2"
    with pytest.raises(Ambiguous) as asked:
        opened(thinned(3))
    assert list(asked.value.choices) == ["pm25", "no2", "wind"]


def test_several_variables_give_a_column_for_each_site_and_variable():
    places = upload("id,lat,lon\n007,50,7\nZürich,47.5,8.5\n")
    dataset = opened(CONTENT, variable=["wind", "pm25"], coordinates=places).dataset
    assert_same(dataset.values, side_by_side("wind", "pm25"))
    assert dataset.nodes.loc["007/wind"].to_dict() == {
        "site": "007",
        "variable": "wind",
        "unit": "m/s",
        "latitude": 50,
        "longitude": 7,
    }
    assert dataset.unit == ""
    assert_same(dataset.companions.values, side_by_side("no2"))
    assert_same(opened(CONTENT, variable="all").values, side_by_side(*TABLES))
    assert_same(opened(CONTENT, variable=["no2"]).values, TABLES["no2"])
    with pytest.raises(InputError, match='no variable "hail"'):
        opened(CONTENT, variable=["no2", "hail"])


def test_a_site_gets_no_column_for_what_it_never_measures():
    rows = COLUMNS.assign(no2=COLUMNS["no2"].drop("007", level="sensor"))
    expected = side_by_side(*TABLES).drop(columns="007/no2")
    assert_same(opened(rows.to_csv(), variable="all").values, expected)


def test_a_table_of_several_variables_reads_back_whole_or_by_variable():
    content = side_by_side(*TABLES).to_csv()
    whole = opened(content).dataset
    assert_same(whole.values, side_by_side(*TABLES))
    assert whole.nodes.loc["007/no2", ["site", "variable"]].tolist() == ["007", "no2"]
    one = opened(content, variable="no2").dataset
    assert_same(one.values, TABLES["no2"])
    assert_same(one.companions.values, side_by_side("pm25", "wind"))


def test_the_series_of_one_place_or_of_a_wide_table_keep_their_units():
    one_place = opened(ROWS[ROWS["sensor"] == "007"].to_csv(index=False)).dataset
    assert one_place.measurands().loc["no2"].tolist() == ["007", "no2", "ppb"]
    wide = opened("time,Wind (m/s),Flow (l/s),T [°C]\n2021-03-01,1,2,3\n", variable="all").dataset
    assert wide.measurands()["unit"].tolist() == ["m/s", "l/s", "°C"]


def test_companions_go_onto_the_grid_of_the_chosen_variable():
    hours = network(24 * 40, "h", "2021-02-25").fillna(0)
    rows = pd.concat([ROWS[ROWS["parameter"] == "pm25"], as_long(hours).assign(parameter="wind")])
    dataset = opened(rows.to_csv(index=False), variable="pm25").dataset
    assert_same(dataset.values, TABLES["pm25"])
    expected = hours.resample("D").mean().loc[dataset.values.index].add_suffix("/wind")
    pd.testing.assert_frame_equal(dataset.companions.values, expected, check_freq=False)


def test_jittered_companions_stay_in_step():
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-900, 900, len(COLUMNS)), unit="s")
    rows = COLUMNS.reset_index().assign(time=lambda rows: rows["time"] + jitter)
    assert_same(read(rows).dataset.companions.values, side_by_side("no2", "wind"))


def test_companions_follow_their_sensors_when_those_are_named_after_files():
    parts = ROWS.groupby("sensor", sort=False)
    files = [upload(rows.drop(columns="sensor").to_csv(), f"{site}.csv") for site, rows in parts]
    whole = read(files, variable="pm25").dataset.with_companions()
    assert list(whole.values)[:3] == SITES
    for name, (site, variable, _) in whole.measurands().iterrows():
        assert whole.values[name].equals(TABLES[variable][site])
    assert whole.values.shape == (30, 9)


def test_companions_past_the_limit_do_not_stop_the_reading(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 100)
    reading = opened(CONTENT)
    assert reading.dataset.companions is None
    assert "other variables are not kept" in said(reading)


def test_a_subset_takes_its_sites_companions_along():
    part = opened(CONTENT).dataset.subset(slice(5, 9), ["007"]).with_companions()
    assert list(part.values) == ["007", "007/no2", "007/wind"]
    assert part.values["007/wind"].equals(TABLES["wind"]["007"][5:9])
    assert part.nodes["unit"].tolist() == list(UNITS.values())


@pytest.mark.parametrize(
    "frame",
    [
        ROWS,
        ROWS.astype(object),
        ROWS.astype({"sensor": "category", "time": str}),
        ROWS.convert_dtypes(dtype_backend="pyarrow"),
        COLUMNS,
        COLUMNS.swaplevel(),
        COLUMNS.unstack(sort=False).swaplevel(axis=1),
    ],
    ids=range(7),
)
def test_a_dataframe_is_read_as_its_file_would_be(frame):
    before = frame.copy()
    assert_same(read(frame, variable="all").values, side_by_side(*TABLES))
    pd.testing.assert_frame_equal(frame, before)


def test_a_polars_frame_is_read():
    polars = pytest.importorskip("polars")
    frame = polars.read_csv(
        io.StringIO(CONTENT), try_parse_dates=True, schema_overrides={"sensor": polars.String}
    )
    assert_same(read(frame).values, TABLES["pm25"])


def test_a_wide_frame_and_its_coordinates_may_be_frames():
    places = pd.DataFrame({"lat": [47.5, 50, -23.5], "lon": [8.5, 7, -46.5]}, SITES)
    dataset = read(TABLES["no2"].rename_axis(None), coordinates=places).dataset
    assert_same(dataset.values, TABLES["no2"])
    assert dataset.nodes["latitude"].tolist() == [47.5, 50, -23.5]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (ROWS[:0], "empty"),
        (ROWS[["time", "value", "value"]], "two columns"),
        (pd.DataFrame({"a": [1j, 2j]}), "more than times"),
    ],
)
def test_a_frame_that_is_no_table_of_readings_gets_a_sentence(frame, message):
    with pytest.raises(InputError, match=message):
        read(frame)


@pytest.mark.parametrize(
    ("content", "unit"),
    [
        (as_long(network()).rename(columns={"value": "PM2.5 (µg/m³)"}), "µg/m³"),
        (as_long(network()).rename(columns={"value": "Value [ug m-3]"}), "ug m-3"),
        (as_long(network()).assign(parameter="NO2 (ppb)"), "ppb"),
        (as_long(network()).rename(columns={"value": "PM2.5 (corrected)"}), ""),
        (COLUMNS.rename(columns=lambda name: f"{name} ({UNITS[name]})").reset_index(), "µg/m³"),
        (network().add_suffix(" (°C)").reset_index(), "°C"),
    ],
)
def test_a_unit_in_a_heading_is_the_unit(content, unit):
    assert opened(content.to_csv(index=False)).dataset.unit == unit
