"""Made-up files in the shape of real downloads, then others of each file's kind."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stsrgl.data.reading import Ambiguous, read
from stsrgl.errors import InputError
from tests.data.reading.made_files import assert_same, columns_of, daily, network, opened, said

# The shape, the number of readings, and one of them.
CASES = {
    "doy_decimal_hour.txt": ((144, 2), 286, "2016-02-09 00:30", "Flux", 10.25),
    "no_header_date_hhmm.txt": ((30, 2), 60, "2022-02-03 06:05", "column 4", 1.1),
    "site_block_then_readings.csv": ((30, 3), 90, "2019-05-11", "Depth (cm)", 61),
    "codes_9_99.csv": ((36, 3), 88, "2001-10-01", "unc", 0.14),
    "nbsp_in_sensor_name.csv": ((8, 2), 16, "2022-03-13 08:00", "Alder Road", 10.5),
    "station_number_rdb.txt": ((30, 1), 30, "2019-05-11", "09876500", 307),
    "date_and_day_column.csv": ((70, 2), 140, "2019-01-02", "Max Temp", 7.5),
    "logger_event_rows.csv": ((20, 2), 40, "2020-08-15 04:20:05", "RH, %", 67),
    "monthly_marks_provisional.txt": ((36, 3), 105, "2003-12-01", "sun", 75),
    "hash_comments_semicolon.csv": ((4, 2), 8, "2022-02-03 06:05", "Diffuse", 2.125),
    "month_per_row.dly": ((90, 2), 174, "2015-02-02", "TMIN", 14),
    "business_days_holiday.csv": ((88, 2), 176, "2023-01-17", "BBB", 82.2),
    "panel_two_sites.csv": ((60, 2), 118, "2021-01-02", "low", 23.28),
}


@pytest.mark.parametrize("name", CASES)
def test_a_download_opens_with_no_settings(name):
    shape, readings, time, sensor, value = CASES[name]
    values = read(Path(__file__).with_name("cases") / name).values
    assert (values.shape, values.count().sum()) == (shape, readings)
    assert values.loc[pd.Timestamp(time), sensor] == value


def rows_of(table, layout, separator=","):
    """Each row as its time in `layout`, then its readings. {h} is the decimal hour."""
    lines = []
    for time, row in table.iterrows():
        hour = time.hour + time.minute / 60
        stamp = time.strftime(layout).format(
            h=f"{hour:.4g}",
            hhmm=100 * time.hour + time.minute,
            day=f"{time.day_of_year + hour / 24:.5f}",
            unix=int(time.timestamp()),
            end=time + pd.Timedelta("30min"),
        )
        lines.append(separator.join([stamp, *map(str, row)]) + "\n")
    return "".join(lines)


HALF_HOURS = network(120, "30min", "2020-12-30 20:00").fillna(1).round(2)
DAYS = network(70, "D", "2020-12-01").fillna(1).round(2)
NAMES = ",".join(DAYS) + "\n"


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        ("year,month,day,hour", "%Y,%m,%d,{h}"),
        ("Date,Hour", "%Y-%m-%d,{h}"),
        ("Date,Time", "%Y-%m-%d,%H.%M"),
        ("Year,DOY,Time", "%Y,%j,{hhmm}"),
        ("Year,Day,HrMin", "%Y,%j,{hhmm}"),
        ("year,doy", "%Y,{day}"),
        ("year,month,doy,hour,minute", "%Y,%m,%j,%H,%M"),
        ("vuosi,kk,pv,tunti,minuutti", "%Y,%m,%d,%H,%M"),
        ("dag,klok", "%Y-%m-%d,{hhmm}"),
        ("UTC_DATE,UTC_TIME", "%Y%m%d,%H%M"),
        ("TIMESTAMP_START,TIMESTAMP_END", "%Y%m%d%H%M,{end:%%Y%%m%%d%%H%%M}"),
        ("MTU", "%d.%m.%Y %H:%M - {end:%%d.%%m.%%Y %%H:%%M}"),
        ("period", "%Y-%m-%dT%H:%M/PT30M"),
        ("time,yr,mo,dy,hr,mn,doy", "%Y-%m-%d %H:%M,%Y,%m,%d,%H,%M,%j"),
        ("time,clock", "%Y-%m-%d %H:%M,{hhmm}"),
        ("Station No,time", "0042,%Y-%m-%d %H:%M"),
        ("hut,time", "17,%Y-%m-%d %H:%M"),
        ("time,hut", "%Y-%m-%d %H:%M,017"),
        ("time,Climate ID", "%Y-%m-%d %H:%M,6105978"),
    ],
)
def test_the_time_is_found_and_nothing_that_restates_it_is_a_series(names, layout):
    content = f"{names},{NAMES}{rows_of(HALF_HOURS, layout)}"
    values = opened(content).values
    assert values.index.equals(HALF_HOURS.index)
    assert values.to_dict("list") == HALF_HOURS.to_dict("list")


@pytest.mark.parametrize(
    ("table", "layout"),
    [
        (HALF_HOURS, "%Y%m%d {hhmm}"),
        (HALF_HOURS, "%Y-%m-%d %H%M"),
        (HALF_HOURS, "%Y%m%d%H%M"),
        (HALF_HOURS, "%Y %m %d %H %M"),
        (HALF_HOURS, "101 %Y %j {hhmm}"),
        (HALF_HOURS, "%Y %j {h}"),
        (HALF_HOURS, "53104 %Y%m%d %H%M {end:%%Y%%m%%d %%H%%M}"),
        (HALF_HOURS.tz_localize("UTC"), "{unix}"),
        (DAYS, "%Y %m %d"),
        (DAYS, "7 %Y%m%d"),
        (network(40, "MS").fillna(1), "%Y %m"),
    ],
)
def test_a_file_without_names_shows_its_time_by_its_values(table, layout):
    values = opened(rows_of(table, layout, " ")).values
    assert_same(values.set_axis(table.columns, axis=1), table)


def test_readings_that_resemble_a_time_stay_readings():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.integers(1990, 1995, 60), "b": rng.integers(1, 13, 60), "c": 5})
    assert opened(table.to_csv(index=False)).values.shape == (60, 3)
    rooms = [(day, room, room + 0.5) for day in DAYS.index for room in range(1, 6)]
    content = pd.DataFrame(rooms, columns=["date", "room", "temp"]).to_csv(index=False)
    assert opened(content).values.shape == (70, 5)
    assert list(opened(daily(mm=[0] * 12, stuck=[7] * 12, b=range(1, 13))).values) == [
        "mm",
        "stuck",
        "b",
    ]


def test_a_decimal_year_is_no_series():
    lines = (f"{2001 + k // 12},{k % 12 + 1},{2001 + (k + 0.5) / 12:.4f},{k}.5" for k in range(30))
    assert list(opened("year,month,decimal,co2\n" + "\n".join(lines)).values) == ["co2"]


BODY = rows_of(DAYS, "%Y-%m-%d")


@pytest.mark.parametrize(
    "top",
    [
        "id,start date,lat,lon,height\nW1,2011-03-15,52.1,4.3,7\n\nmeasured,",
        "id,start date,lat,lon,height\nW1,2011-03-15,52.1,4.3,7\nmeasured,",
        "latitude,longitude,elevation,offset,timezone\n52.5,13.4,38,0,GMT\n\ntime,",
        "# a remark; another\n" * 700 + "time,",
        "# Note 1: a, b\n" * 90 + "#time,",
        "% a remark\n" * 90 + "% time,",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("separator", ",;\t")
def test_the_names_are_those_of_the_table_that_holds_the_readings(top, separator):
    assert_same(opened((top + NAMES + BODY).replace(",", separator)).values, DAYS)


def test_comments_above_a_table_with_spaces_are_no_rows():
    content = "# Made 2021 by 3 people\n" * 50 + "# year month a b\n2020 1 1.5 2\n2020 2 3.5 4\n"
    assert columns_of(content) == {"a": [1.5, 3.5], "b": [2, 4]}


@pytest.mark.parametrize("code", [-9, -9.9, -9.999, -0.999, -99.999, 9999.999])
def test_nines_of_any_width_are_a_code(code):
    assert columns_of(daily(a=[0.4, code, 0.7, code, code]))["a"] == [0.4, None, 0.7, None, None]


@pytest.mark.parametrize("cells", [[-3, -9, 2, -9, -9], [4.5, -9.9, 12, 0.3], [0.3, -0.99, -0.2]])
def test_small_nines_among_readings_like_them_are_real(cells):
    assert columns_of(daily(a=cells)) == {"a": cells}


@pytest.mark.parametrize(
    "spelling", ["Oak  Lane", "Oak\u202fLane", "\u200bOak Lane\ufeff", "OAK LANE"]
)
def test_names_that_look_alike_are_one_sensor(spelling):
    content = f"time,site,value\n2021-03-01,Oak Lane,1\n2021-03-02,{spelling},2\n"
    assert columns_of(content) == {"Oak Lane": [1, 2]}


def test_names_that_differ_in_case_and_share_a_time_are_two_sensors():
    assert columns_of("time,site,value\n2021-03-01,a,1\n2021-03-01,A,2\n") == {"a": [1], "A": [2]}


def test_a_gap_with_a_remark_is_still_a_gap():
    content = daily(a=[1, 2, 3, 4, ""], remark=["", "", "", "", "offline"])
    assert columns_of(content) == {"a": [1, 2, 3, 4, None]}


def test_a_short_table_is_found_under_a_long_preamble():
    content = "Setting: a value, in words\n" * 50 + daily(";", a=[1, 2, 3])
    assert columns_of(content) == {"a": [1, 2, 3]}


def test_a_comment_that_does_not_fit_the_columns_gives_them_no_names():
    rows = "".join(f"2020 {month} {month}.5 7.{month}\n" for month in range(1, 13))
    assert list(opened("# mean of days\n" + rows).values) == ["column 3", "column 4"]


def test_most_rows_may_end_in_a_remark():
    rows = "".join(f"2020 {m} {m}.5{' Provisional' * (m > 2)}\n" for m in range(1, 13))
    assert columns_of("yyyy mm rain\n" + rows) == {"rain": [m + 0.5 for m in range(1, 13)]}


def test_a_second_table_under_the_first_is_asked_about():
    first = "surveyed,east,north,height\n" + "".join(f"201{k}-03-15,1,2,3\n" for k in range(4))
    content = f"{first}\nmeasured,a,b,c\n{BODY}"
    with pytest.raises(Ambiguous, match="two tables") as asked:
        opened(content)
    (row,) = asked.value.choices
    assert opened(content, header_row=row).values["a"].tolist() == DAYS["Zürich"].tolist()


def test_events_between_the_readings_shape_no_grid_but_empty_steps_stay():
    table = network(20, "h")
    table.iloc[-2:] = np.nan
    moments = table.index[[0, 5, 19]] + pd.to_timedelta([-17, 13, 41], unit="min")
    events = pd.DataFrame({"Coupler": "Logged", "Stopped": None}, index=moments)
    content = pd.concat([table, events]).sort_index().to_csv(index_label="time")
    assert_same(opened(content).values, table)


def test_marks_and_remarks_leave_the_numbers_as_they_are():
    content = daily(a=["1.5*", "2.5", "3.5 †"], b=["4", "5**", "6,to be revised"])
    assert columns_of(content) == {"a": [1.5, 2.5, 3.5], "b": [4, 5, 6]}
    assert "to be revised" in said(opened(content))


def test_a_word_pushed_out_by_a_decimal_comma_is_no_remark():
    with pytest.raises(InputError, match="Row 3 has 4 cells"):
        opened(daily(a=["1", "2,5", "3"], state=["ok"] * 3))


@pytest.mark.parametrize(
    ("step", "rows", "name"),
    [
        ("MS", {"Year": "%Y"}, lambda time: time.strftime("%b")),
        ("D", {"year": "%Y", "month": "%m"}, lambda time: str(time.day)),
        ("D", {"month": "%Y-%m"}, lambda time: f"D{time.day:02}"),
        ("h", {"date": "%Y-%m-%d"}, lambda time: f"H{time.hour:02}"),
        ("h", {"date": "%Y-%m-%d"}, lambda time: f"{time.hour:02}:00"),
    ],
)
def test_columns_that_divide_a_rows_time_are_unfolded(step, rows, name):
    table = network({"MS": 48, "D": 90, "h": 96}[step], step, "2021-01-01").fillna(1)
    cells = table.rename_axis(columns="station").stack().rename("value").reset_index()
    keys = {key: cells["time"].dt.strftime(layout) for key, layout in rows.items()}
    cells = cells.assign(**keys, part=cells["time"].map(name))
    folded = cells.pivot_table("value", ["station", *rows], "part", sort=False)
    assert_same(opened(folded.to_csv()).values, table)


@pytest.mark.parametrize(("step", "sensors"), [("D", 24), ("MS", 31)])
def test_numbered_sensors_are_not_hours_or_days(step, sensors):
    index = network(24, step).index
    table = pd.DataFrame(np.random.default_rng(0).random((24, sensors)), index)
    assert opened(table.rename(columns=lambda j: j + 1).to_csv()).values.shape == table.shape


def test_averaging_most_readings_away_is_asked_about():
    content = "date,a\n" + "".join(f"2021-03-0{1 + k // 3},{k * k}.5\n" for k in range(6))
    with pytest.raises(Ambiguous, match="6 of the 6 readings") as asked:
        opened(content)
    answers = {way: columns_of(content, repeats=way)["a"] for way in asked.value.choices}
    assert answers == {
        "mean": [6.5 / 3, 51.5 / 3],
        "sum": [6.5, 51.5],
        "first": [0.5, 9.5],
        "last": [4.5, 25.5],
    }


def test_dropping_most_rows_is_asked_about():
    first = "site,a,time\n" + "".join(f"x,{k},2021-03-0{k}\n" for k in range(1, 5))
    content = first + "site,b,\n" + "".join(f"y,{k}.5,\n" for k in range(9))
    with pytest.raises(Ambiguous, match="Most rows have no time") as asked:
        opened(content, time_columns="time")
    assert list(asked.value.choices) == ["6"]
