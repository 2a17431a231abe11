import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stsrgl.errors import InputError
from stsrgl.export import tables
from stsrgl.export.formats import EXCEL_ROWS, iso_times, write_csv, write_excel, write_parquet

NAMES = ["=1+1", "<b>x</b>", "![](x)", "@A1", "-5cm", "<r>&</r>", "http://x", 'a,"b"\nc', "007"]
READERS = {
    write_csv: lambda file: pd.read_csv(file, dtype=float, engine="pyarrow"),
    write_excel: lambda file: pd.read_excel(file, engine="openpyxl", dtype=float),
    write_parquet: pd.read_parquet,
}


def written(write, table, **options):
    file = io.BytesIO()
    write(table, file, **options)
    file.seek(0)
    return file


def csv_rows(table):
    return list(csv.reader(io.StringIO(written(write_csv, table).read().decode(), newline="")))


@pytest.mark.parametrize("write", READERS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_infinity=False), max_size=40))
def test_every_number_comes_back_exactly(write, numbers):
    table = pd.DataFrame({"a": 1.0, "b": [0.1 + 0.2, *numbers]})
    np.testing.assert_array_equal(READERS[write](written(write, table)), table)


def test_csv_writes_readings_as_people_type_them():
    table = pd.DataFrame({"a": [12.0, 0.1], "b": [np.nan, -1013.25]})
    table.index = pd.date_range("2024-02-28", periods=2)
    expected = b"time,a,b\n2024-02-28,12,\n2024-02-29,0.1,-1013.25\n"
    assert written(write_csv, tables.wide(table)).read() == expected


def test_csv_guards_what_a_spreadsheet_would_compute_and_nothing_else():
    names = [*NAMES, "-5", " =2"]
    expected = [f"'{n}" if n in ("=1+1", "@A1", "-5cm", " =2") else n for n in names]
    assert csv_rows(pd.DataFrame(columns=names, dtype=float)) == [expected]
    assert [row[0] for row in csv_rows(pd.DataFrame({"sensor": names}))[1:]] == expected


def test_excel_holds_names_as_text_cells():
    sheet = openpyxl.load_workbook(written(write_excel, pd.DataFrame([NAMES], columns=NAMES)))
    for row in sheet.active.rows:
        assert [cell.value for cell in row] == NAMES
        assert {(cell.data_type, cell.hyperlink) for cell in row} == {("s", None)}


@pytest.mark.parametrize(
    ("first", "cell"),
    [
        ("2024-03-01 06:30", pd.Timestamp("2024-03-01 06:30")),
        ("2024-03-01 06:30+01:00", "2024-03-01T06:30:00+01:00"),
        ("1850-01-01", "1850-01-01"),
    ],
)
def test_excel_gets_real_dates_where_it_can_hold_them(first, cell):
    table = pd.DataFrame({"time": pd.date_range(first, periods=2)})
    assert openpyxl.load_workbook(written(write_excel, table)).active["A2"].value == cell


def test_excel_refuses_one_row_too_many_rather_than_dropping_it():
    with pytest.raises(InputError, match="CSV or Parquet"):
        write_excel(pd.DataFrame({"a": np.zeros(EXCEL_ROWS)}), io.BytesIO())


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-10-27", periods=5, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-01-01", periods=2, tz="America/St_Johns"),
        pd.date_range("2024-01-01", periods=5, freq="250ms"),
    ],
)
def test_iso_times_keep_the_moment_and_the_offset(times):
    parsed = [pd.Timestamp(text) for text in iso_times(times)]
    assert [(t, t.utcoffset()) for t in parsed] == [(t, t.utcoffset()) for t in times]


def test_a_sensor_called_time_keeps_its_name():
    table = pd.DataFrame({"time": [1.0], ("a", 1): [2.0]}, pd.to_datetime(["2024-01-01"]))
    assert list(tables.wide(table)) == ["time_", "time", "a / 1"]
