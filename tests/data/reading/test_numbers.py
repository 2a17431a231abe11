import numpy as np
import pytest

from stsrgl.data.reading import Ambiguous
from tests.data.reading.made_files import as_long, assert_same, columns_of, daily, opened, said


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1,234"], [1.5, 1.234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["1.25", "2.000"], [1.25, 2]),
        (["(3.5)", "2.5-", "+1"], [-3.5, -2.5, 1]),
        (["$1.50", "12 %", "１２"], [1.5, 12, 12]),
        (["12,5 mg", "NA", "13 mg"], [12.5, None, 13]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["NA", "NAN", "-", "n/a", "#N/A", "4"], [None] * 5 + [4]),
    ],
)
def test_numbers_are_read_as_their_column_shows_them_to_be_meant(cells, expected):
    assert columns_of(daily(";", a=cells)) == {"a": expected}


def test_other_columns_settle_a_mark_that_one_leaves_open():
    assert columns_of(daily(";", a=["1,234", "2"], b=["0,5", "1"]))["a"] == [1.234, 2]
    assert columns_of(daily(";", a=["1.234", "2"], b=["0,5", "1"]))["a"] == [1234, 2]
    assert columns_of(daily(a=['"1,234"', "2"], b=["0.5", "1"]))["a"] == [1234, 2]


@pytest.mark.parametrize(
    ("content", "as_point", "as_comma"),
    [
        (daily(a=['"1,234"', "987"]), 1234, 1.234),
        (daily(";", a=["1.234", "987"]), 1.234, 1234),
        (daily("\t", a=["1.234", "987"]), 1.234, 1234),
    ],
)
def test_a_mark_that_could_be_either_is_asked_about(content, as_point, as_comma):
    with pytest.raises(Ambiguous, match="row 2") as asked:
        opened(content)
    assert "--decimal=comma" in asked.value.command_message
    assert columns_of(content, decimal="point")["a"][0] == as_point
    assert columns_of(content, decimal="comma")["a"][0] == as_comma


def test_a_column_that_looks_grouped_does_not_borrow_the_others_decimal_mark():
    with pytest.raises(Ambiguous, match="1,360"):
        opened(daily(";", a=["1,360", "987"], b=["2", "0,5"]))


def test_three_decimals_in_a_comma_separated_file_are_decimals():
    assert columns_of(daily(a=["1.234", "987"])) == {"a": [1.234, 987]}


@pytest.mark.parametrize("word", ["<0.5", "T", "inf", "1e999", "12 mg", "1.2.3"])
def test_a_word_among_numbers_is_named_and_can_be_made_a_gap(word):
    content = daily(a=[1.5, word, 2.5, -9999])
    with pytest.raises(Ambiguous, match=f'"a" has "{word}" in row 3'):
        opened(content)
    for answer in ("text", word):
        assert columns_of(content, missing=answer) == {"a": [1.5, None, 2.5, None]}


def test_a_sensor_that_is_mostly_offline_is_not_dropped_as_text():
    with pytest.raises(Ambiguous, match="offline"):
        opened(daily(a=["offline"] * 8 + [1.5, 2.5], b=range(10)))


@pytest.mark.parametrize(
    "cells",
    [
        [12.5, -9999, 14],
        [-20.5, -999.9, 30],
        [300, -200, 2600, -200],
        [3, -99, 25, -99],
        [10, 999, 350, 999],
        [1010, 9999.9, 990],
        [0.5, 9.96921e36, 0.7],
    ],
)
def test_a_code_far_from_the_readings_is_missing(cells):
    reading = opened(daily(a=cells))
    assert reading.values["a"].isna().tolist() == [cell == cells[1] for cell in cells]
    assert f"Read {cells[1]:g} as missing" in said(reading)


@pytest.mark.parametrize(
    "cells",
    [
        [1003, 999, 1001, 999],
        [996, 999, 997, 999],
        [-150, -200, -260, -200, 40],
        [-80, -99, -70, -99],
        [60, 99, 99, 99, 99, 99, 99, 80],
        [12000, 9999, 8000],
        [3, 999, 420, 17],
        [0, -1, 2, -1, 3, -1],
    ],
)
def test_the_same_number_among_readings_like_it_is_real(cells):
    assert columns_of(daily(a=cells)) == {"a": cells}


def test_codes_are_judged_sensor_by_sensor_in_wide_and_long_files():
    wide = daily(pressure=[1003, 999, 998, 1001], wind=[4, 999, 999, 999], dead=[999] * 4)
    table = opened(wide).values
    assert table.count().to_dict() == {"pressure": 4, "wind": 1, "dead": 0}
    long = as_long(opened(wide, missing="none").values).to_csv(index=False)
    assert_same(opened(long).values, table)


def test_a_code_is_dropped_before_repeated_stamps_are_averaged():
    content = "time,a\n2021-03-01,4\n2021-03-01,-9999\n2021-03-02,5\n"
    assert columns_of(content) == {"a": [4, 5]}


def test_a_frequent_code_within_reach_of_the_readings_is_asked_about():
    content = daily(flow=[*np.linspace(-3000.5, 3000.5, 40), *[-999] * 10])
    with pytest.raises(Ambiguous, match="-999 in 10 cells"):
        opened(content)
    assert opened(content, missing=-999).values["flow"].count() == 40
    assert opened(content, missing="none").values["flow"].count() == 50


def test_given_codes_replace_those_found():
    assert columns_of(daily(a=[1, 0, -9999]), missing=[0]) == {"a": [1, None, -9999]}


def test_a_counter_is_left_out_but_a_rising_series_is_not():
    content = daily(RECORD=[7, 8, 9, 10], meter=[7, 8, 9, 10], count=[3, 5, 9, 20], NO=[1, 4, 2, 3])
    assert list(opened(content).values) == ["meter", "count", "NO"]
    assert next(iter(opened(content, keep_columns="RECORD").values)) == "RECORD"
    assert list(opened(content, ignore_columns=["meter", "NO"]).values) == ["count"]


def test_a_first_column_that_numbers_the_rows_is_the_step_under_any_name():
    values = opened("k,a\n" + "".join(f"{k},{k % 3}.5\n" for k in range(1, 13))).values
    assert (list(values), values.index[0]) == (["a"], 1)


def test_one_code_in_a_calm_series_is_found_beside_a_series_that_reaches_it():
    content = daily(pressure=[1003, 999, 998], wind=[4, 999, 7])
    assert columns_of(content) == {"pressure": [1003, 999, 998], "wind": [4, None, 7]}


def test_a_sensor_mostly_below_its_detection_limit_is_not_dropped_as_text():
    with pytest.raises(Ambiguous, match="<1"):
        opened(daily(a=["<1", "<2", "<3", 4], b=range(4)))


def test_flags_positions_and_parts_of_the_date_are_not_series():
    content = daily(a=[1.5, 2.5], a_flag=[0, 1], Latitude=[50.5, 50.5], year=[2021, 2021])
    assert list(opened(content).values) == ["a"]
