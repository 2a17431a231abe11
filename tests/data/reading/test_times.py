import numpy as np
import pandas as pd
import pytest

from stsrgl.data.reading import Ambiguous, read
from stsrgl.errors import InputError
from tests.data.reading.made_files import (
    as_long,
    assert_same,
    at_times,
    columns_of,
    network,
    opened,
    said,
    times_of,
    upload,
    written,
)

HOURS = pd.date_range("2021-03-12 22:00", periods=30, freq="h", unit="us")


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%dT%H:%M:%S.000",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%m/%d/%y %I %p",
        "%d.%m.%y %H.%M",
        "%d-%b-%Y %H:%M",
        "%a, %d %b %Y %H:%M:%S",
        "%B %d, %Y %I:%M %p",
        "%Y%m%d%H",
        "%Y%m%d%H%M%S",
        "%Y%m%dT%H%M",
    ],
)
def test_stamps_are_read_in_any_usual_spelling(layout):
    assert opened(at_times(HOURS.strftime(layout))).values.index.equals(HOURS)


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        ("Date,Time", "%d/%m/%Y,%H.%M.%S"),
        ("Uhrzeit,Datum", "%H:%M,%d.%m.%Y"),
        ("date,hour", "%Y-%m-%d,%H"),
        ("date,time", "%Y%m%d,%H%M"),
        ("year,month,day,hour", "%Y,%m,%d,%H"),
        ("YY,MM,DD,hh,mm", "%Y,%m,%d,%H,%M"),
        ("Year,Month,Day,Time", "%Y,%b,%d,%H:%M"),
        ("year,doy,hour", "%Y,%j,%H"),
    ],
)
def test_a_time_in_several_columns_is_put_together(names, layout):
    values = opened(f"{names},a\n" + "".join(HOURS.strftime(layout + ",1.5\n"))).values
    assert values.index.equals(HOURS)
    assert list(values) == ["a"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2021-03-01 23:00", "2021-03-01 24:00"], ["2021-03-01 23:00:00", "2021-03-02 00:00:00"]),
        (["3/13/2021", "3/13/2021 1:00"], ["2021-03-13 00:00:00", "2021-03-13 01:00:00"]),
        (["2020-11", "2020-12"], ["2020-11-01", "2020-12-01"]),
        (["Nov-20", "Dec-20"], ["2020-11-01", "2020-12-01"]),
        (["Nov 2020", "Dec 2020"], ["2020-11-01", "2020-12-01"]),
        (["2020Q4", "2021-Q1"], ["2020-10-01", "2021-01-01"]),
        (["2020-W53", "2021-W01"], ["2020-12-28", "2021-01-04"]),
        (["12/31/68", "01/01/69"], ["1968-12-31", "1969-01-01"]),
        (["03.04.2020", "04.04.2020"], ["2020-04-03", "2020-04-04"]),
        ([44256, 44257], ["2021-03-01", "2021-03-02"]),
        ([1614556800, 1614556860], ["2021-03-01 00:00:00+00:00", "2021-03-01 00:01:00+00:00"]),
        ([0.5, 1, 2], ["0.5", "1.0", "1.5", "2.0"]),
    ],
)
def test_other_kinds_of_time_are_understood(cells, expected):
    assert times_of(at_times(cells)) == expected


def test_dates_that_fit_both_orders_are_asked_about():
    content = at_times(["03/04/2020", "04/04/2020", "05/04/2020"])
    with pytest.raises(Ambiguous) as asked:
        opened(content)
    assert asked.value.choices == {"day-first": "3 April 2020", "month-first": "4 March 2020"}
    assert 'date_order="day-first"' in str(asked.value)
    assert "--date-order=day-first" in asked.value.command_message
    assert times_of(content, date_order="day-first")[-1] == "2020-04-05"
    assert times_of(content, date_order="month-first")[-1] == "2020-05-04"


def test_a_year_of_two_digits_in_front_is_not_taken_for_a_day():
    with pytest.raises(Ambiguous, match="year-first"):
        opened(at_times(["21-03-13", "21-03-14", "21-03-15"]))


def test_dates_in_both_orders_in_one_file_are_refused():
    with pytest.raises(InputError, match="03/15/2020"):
        opened(at_times(["13/03/2020", "14/03/2020", "03/15/2020"]))


def test_a_file_takes_its_date_order_from_a_companion():
    first, second = at_times(["11/04/2020", "12/04/2020"]), at_times(["13/04/2020"])
    index = read([upload(first, "1.csv"), upload(second, "2.csv")]).values.index
    assert index.equals(pd.date_range("2020-04-11", periods=3))


def test_an_unreadable_time_column_is_not_silently_dropped():
    content = at_times(["1. März 2021", "2. März 2021"])
    with pytest.raises(Ambiguous, match="März"):
        opened(content)
    assert columns_of(content, time_columns="none") == {"a": [0.5, 1.5]}


def test_absent_steps_become_gaps_and_repeated_ones_are_averaged():
    content = at_times(["2021-03-01", "2021-03-02", "2021-03-02", "2021-03-05"])
    assert columns_of(content) == {"a": [0.5, 2.0, None, None, 3.5]}


@pytest.mark.parametrize(("step", "jitter"), [("10min", 40), ("h", 600), ("5s", 1), ("D", 4000)])
def test_jittered_stamps_go_onto_the_grid(step, jitter):
    table = network(80, step).drop(network(80, step).index[20:25])
    rows = as_long(table)
    offsets = np.random.default_rng(1).integers(-jitter, jitter + 1, len(rows))
    rows["time"] += pd.to_timedelta(offsets, unit="s")
    assert_same(opened(rows.to_csv(index=False)).values, table.asfreq(step))


def test_stamps_that_all_fall_past_the_hour_stay_there():
    assert opened(at_times(HOURS + pd.Timedelta("53min"))).values.index[0].minute == 53


def test_one_stray_stamp_does_not_halve_the_step():
    times = pd.date_range("2021-03-01", periods=100, freq="h").insert(5, "2021-03-01 04:20")
    assert len(opened(at_times(times)).values) == 100


def test_a_quicker_sensor_among_slow_ones_keeps_all_its_readings():
    days = pd.date_range("2021-03-01", periods=90)
    rows = [(day, f"slow {k}", 1.5) for k in range(20) for day in days[::3]]
    rows += [(day, "quick", i) for i, day in enumerate(days[:20])]
    content = pd.DataFrame(rows, columns=["time", "sensor", "value"]).to_csv(index=False)
    assert opened(content).values["quick"].dropna().tolist() == list(range(20))


def test_a_logger_that_changes_its_step_loses_no_reading():
    times = pd.date_range("2021-03-01", periods=200, freq="h").append(
        pd.date_range("2021-03-10", periods=40, freq="10min")
    )
    assert opened(at_times(times)).values["a"].count() == 240


def test_times_with_no_step_are_asked_about():
    seconds = np.random.default_rng(0).exponential(3000, 200).cumsum().round()
    content = at_times(pd.Timestamp("2021-03-01") + pd.to_timedelta(seconds, unit="s"))
    with pytest.raises(Ambiguous, match="no regular step"):
        opened(content)
    assert len(opened(content, time_step="none").values) == 200


@pytest.mark.parametrize("step", ["MS", "ME", "QS", "QE", "YS", "YE", "W", "28D"])
def test_a_table_keeps_its_own_calendar(step):
    table = network(30, step, "1990-01-01")
    values = opened(table.drop(table.index[[5, 6]]).to_csv()).values
    assert values.index.equals(table.index)
    assert values.isna().all(axis=1).sum() == 2


def test_business_days_get_no_weekends_or_holidays_but_an_outage_is_a_gap():
    days = pd.bdate_range("2021-03-01", periods=60)
    content = at_times(days.delete([9, *range(30, 40)]))
    assert opened(content).values.index.equals(days.delete(9))
    assert opened(content, time_step="B").values.index.equals(days)
    assert len(opened(content, time_step="1D").values) == 82


def test_a_coarser_step_averages_from_its_start():
    assert columns_of(at_times(HOURS), time_step="1D") == {"a": [1.0, 14.0, 28.0]}


@pytest.mark.parametrize("step", ["s", "D"])
def test_a_mistyped_year_is_named_and_allocates_nothing(step):
    stamps = list(pd.date_range("2021-03-01", periods=50, freq=step).astype(str))
    stamps[20] = stamps[20].replace("2021", "2121")
    with pytest.raises(InputError, match=r"2121-03-.* mistyped"):
        opened(at_times(stamps))


def test_a_century_of_seconds_is_refused_even_on_request():
    with pytest.raises(InputError, match="past the limit"):
        opened(at_times(["2021-03-01 00:00:00", "2121-03-01 00:00:01"]), time_step="1s")


@pytest.mark.parametrize("start", ["2021-03-27 20:00", "2021-10-30 20:00"])
@pytest.mark.parametrize("step", ["h", "15min"])
def test_a_clock_change_neither_merges_nor_invents_steps(start, step):
    table = network(60, step, pd.Timestamp(start, tz="Europe/Berlin"))
    assert_same(opened(table.to_csv()).values, table.tz_convert("UTC"))
    local = table.tz_localize(None)
    for rows in (local.reset_index(), local[::-1].reset_index(), as_long(local.fillna(0))):
        values = opened(rows.to_csv(index=False), timezone="Europe/Berlin").values
        assert_same(values.fillna(0), table.fillna(0))


def test_a_repeated_autumn_hour_is_pointed_out():
    table = network(30, "h", pd.Timestamp("2021-11-06 20:00", tz="America/Chicago"))
    assert "clocks go back" in said(opened(table.tz_localize(None).to_csv()))


def test_a_zone_that_the_stamps_contradict_is_refused():
    with pytest.raises(InputError, match="02:00:00 never happened"):
        opened(network(30, "h", "2021-03-27 20:00").to_csv(), timezone="Europe/Berlin")


def test_daily_stamps_keep_their_dates_across_a_clock_change():
    table = network(60, "D", pd.Timestamp("2021-03-01", tz="Europe/Berlin"))
    assert_same(opened(table.to_csv()).values, table.tz_localize(None))
    assert_same(opened(written(table.to_parquet)).values, table)


def test_one_offset_is_kept():
    stamps = ["2021-03-01 10:00:00+05:30", "2021-03-01 11:00:00+05:30"]
    assert times_of(at_times(stamps)) == stamps
