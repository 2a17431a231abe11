import numpy as np
import pandas as pd
import pytest

from stsrgl.data.reading import Ambiguous, read
from stsrgl.errors import InputError
from tests.data.reading.made_files import (
    as_long,
    assert_same,
    columns_of,
    daily,
    epa_yearly,
    network,
    opened,
    said,
    upload,
    zipped,
)

TABLE = network()


def test_sensor_ids_keep_their_leading_zeros():
    content = "date,id,temp\n2021-03-01,007,1\n2021-03-01,7,2\n2021-03-02,007,3\n2021-03-02,7,4\n"
    assert columns_of(content) == {"007": [1, 3], "7": [2, 4]}


def test_a_long_table_of_one_time_step_or_one_sensor_is_still_long():
    assert columns_of("time,sensor,value\n2021-03-01,1,5\n2021-03-01,2,6\n") == {"1": [5], "2": [6]}
    assert columns_of("time,sensor,value\n2021-03-01,a,5\n2021-03-02,a,6\n") == {"a": [5, 6]}


def test_numbered_stations_may_stand_beside_named_ones():
    content = "time,station,value\n2021-03-01,1264,5\n2021-03-02,1264,6\n2021-03-02,北京,7\n"
    assert columns_of(content) == {"1264": [5, 6], "北京": [None, 7]}


def test_the_row_labels_of_a_shuffled_long_table_are_no_variable():
    rows = as_long(TABLE).rename(columns={"value": "rain"}).sample(frac=1, random_state=0)
    assert_same(opened(rows.to_csv()).values[TABLE.columns], TABLE)


def test_a_wide_table_may_have_a_series_called_sensor():
    content = daily(sensor=[1, 0, 1, 0, 1, 1], value=[5, 6, 7, 8, 9, 1])
    assert list(opened(content).values) == ["sensor", "value"]


def test_a_measured_variable_is_chosen_and_the_others_can_be_picked():
    rows = as_long(TABLE).rename(columns={"value": "rain"})
    rows.insert(2, "height", rows["sensor"].str.len())
    rows.insert(3, "snow", rows["rain"].where(rows.index < 9) * 2)
    content = rows.to_csv(index=False)
    reading = opened(content)
    assert_same(reading.values, TABLE)
    offered = next(each.choices for each in reading.decisions if each.option == "variable")
    assert set(offered) == {"rain", "snow", "height"}
    assert opened(content, variable="snow").values.iloc[0].equals(TABLE.iloc[0] * 2)
    with pytest.raises(InputError, match='no variable "hail"'):
        opened(content, variable="hail")


def openaq(*places):
    lines = ["location_id,sensors_id,location,datetime,lat,lon,parameter,units,value\n"]
    for k, place in enumerate(places):
        for hour in range(4):
            head = f"{k},{{}},{place},2023-01-01T0{hour}:00:00+07:00,2{k}.5,105.5"
            lines.append(f"{head.format(k + 10)},pm25,µg/m³,{hour}.5\n")
            lines += [f"{head.format(k + 20)},o3,ppm,0.0{hour}\n"] * (hour < 2)
    return "".join(lines)


def test_one_place_gives_its_parameters_as_series_and_several_give_places():
    assert list(opened(openaq("Quay")).values) == ["pm25", "o3"]
    both = opened(openaq("Quay", "Hill")).dataset
    assert (list(both.values), both.unit) == (["Quay", "Hill"], "µg/m³")
    assert both.nodes["latitude"].tolist() == [20.5, 21.5]
    apart = read([upload(openaq("Quay"), "1.csv"), upload(openaq("Hill"), "2.csv")])
    assert_same(apart.values, both.values)


def test_readings_in_different_units_are_never_mixed():
    content = openaq("Quay", "Hill").replace("µg/m³,3.5", "mg/m³,0.0035")
    assert opened(content).values.min(axis=None) == 0.5


def test_a_second_label_that_tells_rows_apart_joins_the_name():
    rows = pd.concat([as_long(TABLE).assign(depth=depth) for depth in ("top", "deep")])
    values = opened(rows.to_csv(index=False)).values
    assert values.shape == (30, 6)
    assert values["007 deep"].equals(TABLE["007"])


@pytest.mark.parametrize("rooms", [["a", "b", "c"], [11, 12, 13]])
def test_an_unnamed_label_with_jittered_times_is_asked_about(rooms):
    rows = as_long(network(40, "h").fillna(0)).set_axis(["time", "room", "temp"], axis=1)
    rows["room"] = rooms * 40
    rows["time"] += pd.to_timedelta(np.arange(120) % 3 * 7, unit="s")
    with pytest.raises(Ambiguous, match="room"):
        opened(rows.to_csv(index=False))
    assert opened(rows.to_csv(index=False), layout="long").values.shape == (40, 3)


def test_a_weekday_column_is_only_a_remark():
    table = network(60, "B")
    assert_same(opened(table.assign(name=table.index.day_name()).to_csv()).values, table)


def test_a_logger_table_drops_its_preamble_counter_and_times_of_extremes():
    content = (
        '"TOA5","Mast","CR300","1","Std.1","CPU:x.CR3","2","Hourly"\n'
        '"TIMESTAMP","RECORD","T_Max","T_TMx"\n"TS","RN","Deg C",""\n"","","Max","TMx"\n'
        '"2021-03-01 01:00:00",0,4.5,"2021-03-01 00:10:00"\n'
        '"2021-03-01 02:00:00",1,"NAN","2021-03-01 01:50:00"\n'
    )
    assert columns_of(content) == {"T_Max": [4.5, None]}


def test_epa_rows_count_each_instrument_once_and_keep_exceptional_events():
    assert columns_of(epa_yearly().replace("\n", "\n,,\n", 2)) == {
        "060010007": [15.0, 80.0, None, 7.25],
        "060190002": [-0.5, None, None, 3.0],
        "040130003": [6.0, None, None, None],
    }


@pytest.mark.parametrize(
    "names",
    [
        "UNITS,DAILY_AQI_VALUE,Site Name,SITE_LATITUDE,SITE_LONGITUDE",
        "Units,Daily AQI Value,Local Site Name,Site Latitude,Site Longitude",
    ],
)
def test_both_airdata_headers_open_with_the_month_first(names):
    content = f"Date,Source,Site ID,POC,Daily Mean PM2.5 Concentration,{names}\n" + "".join(
        f"01/0{day}/2020,AQS,60010007,{poc},{day * poc},ug/m3 LC,50,Quay,37.5,-121.5\n"
        for day in (1, 2)
        for poc in (1, 3)
    )
    dataset = opened(content).dataset
    assert dataset.values["060010007"].to_dict() == {
        pd.Timestamp("2020-01-01"): 2.0,
        pd.Timestamp("2020-01-02"): 4.0,
    }
    assert dataset.nodes.iloc[0].tolist() == [37.5, -121.5, "Quay"]


@pytest.mark.parametrize(
    "pieces",
    [
        [TABLE[15:], TABLE[:15]],
        [TABLE[:20], TABLE[10:]],
        [TABLE.iloc[:, :1], TABLE.iloc[:, 1:]],
    ],
)
def test_files_of_other_periods_or_other_sensors_join(pieces):
    files = [upload(piece.to_csv(), f"{i}.csv") for i, piece in enumerate(pieces)]
    assert_same(read(files).values, TABLE)


def test_files_that_each_hold_another_sensor_under_one_name_are_not_averaged():
    files = [upload(TABLE[name].rename("temp").to_csv(), f"{name}.csv") for name in TABLE]
    assert_same(read(files).values, TABLE)


def test_files_without_times_are_not_averaged_row_by_row():
    files = [upload("a,b\n1,2\n3,4\n", "x.csv"), upload("a,b\n5,6\n7,8\n", "y.csv")]
    assert read(files).values.count().sum() == 8


PLACES = (
    "Nr;Station;Lat;Lon;Sector\n1;zürich;47,376;8,541;A\n2;7;-23,550;313,5;B\n3;Oslo;59,9;10,7;A\n"
)


def test_coordinates_come_from_a_second_file_as_a_spreadsheet_saved_it():
    reading = opened(TABLE.to_csv(), coordinates=upload(PLACES))
    assert reading.dataset.nodes.loc["Zürich"].tolist() == [47.376, 8.541, "A"]
    assert reading.dataset.nodes.loc["007"].tolist() == [-23.55, -46.5, "B"]
    assert "for 2 of 3 sensors" in said(reading)


def test_a_list_of_places_among_the_files_is_recognised():
    archive = zipped({"n/values.csv": TABLE.to_csv(), "n/nodes.csv": PLACES, "README.txt": "Hi"})
    dataset = opened(archive).dataset
    assert_same(dataset.values, TABLE)
    assert dataset.nodes["latitude"].count() == 2


def test_coordinates_of_other_sensors_are_refused():
    with pytest.raises(InputError, match="names a sensor"):
        opened(TABLE.to_csv(), coordinates=upload("id,lat,lon\nx,1,2\n"))
