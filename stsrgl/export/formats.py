"""Write a table as CSV, Excel or Parquet. Numbers keep every digit, and text stays text."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Mapping
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from stsrgl.errors import InputError
from stsrgl.export.tables import label_text
from stsrgl.problem import Array

EXCEL_ROWS = 1_048_576
GAP, FAULT = 1, 2  # what a fill stands in for
_EXCEL_FIRST_DAY = pd.Timestamp("1900-03-01")  # before it, Excel's calendar is wrong or absent
# What a spreadsheet would compute on opening a CSV file. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)\s*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def write_table(table: pd.DataFrame, suffix: str, file: IO[bytes], **for_excel: Any) -> None:
    if suffix == ".xlsx":
        write_excel(table, file, **for_excel)
    else:
        (write_parquet if suffix == ".parquet" else write_csv)(table, file)


def write_csv(table: pd.DataFrame, file: IO[bytes]) -> None:
    """UTF-8 with commas and ISO times. Text that looks like a formula gets a leading apostrophe."""
    header = io.StringIO()
    csv.writer(header).writerow(map(_guarded, table.columns))
    file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    columns, quoting = [], "none"
    for _, column in table.items():
        if column.dtype.kind in "fiub":
            columns.append(pa.array(column))
            continue
        codes, distinct = pd.factorize(column)
        if column.dtype.kind == "M":
            texts = iso_times(distinct)
        else:
            texts = [_guarded(label_text(label)) for label in distinct]
            quoting = "needed" if any(map(_NEEDS_QUOTES.search, texts)) else quoting
        columns.append(pa.array(texts, pa.large_string()).take(pa.array(codes, mask=codes < 0)))
    # Arrow writes the shortest digits that read back as the same number, and 12 rather than 12.0.
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
    pyarrow.csv.write_csv(pa.table(columns, names=list(table.columns)), file, options)


def write_parquet(table: pd.DataFrame, file: IO[bytes]) -> None:
    _plain(table).to_parquet(file, index=False)


def write_excel(
    table: pd.DataFrame,
    file: IO[bytes],
    marked: Array | None = None,
    properties: Mapping[str, float | str] | None = None,
) -> None:
    """One sheet. `marked` has the table's shape, with `GAP` or `FAULT` in the fills and 0 else."""
    import xlsxwriter

    check_excel_rows(len(table))
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        for name, value in (properties or {}).items():
            book.set_custom_property(name, value if isinstance(value, str) else float(value))
        _fill_sheet(book, _plain(table), np.zeros(table.shape, bool) if marked is None else marked)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError inside says what is wrong
    file.write(packed.getbuffer())


def check_excel_rows(rows: int) -> None:
    if rows >= EXCEL_ROWS:
        raise InputError(
            f"The table has {rows:,} rows, and an Excel sheet holds {EXCEL_ROWS - 1:,} under its "
            "heading. Write CSV or Parquet instead."
        )


def iso_times(times: pd.DatetimeIndex) -> list[str]:
    """ISO 8601: dates alone if every time is midnight, and with the offset if there is a zone."""
    clock = times.tz_localize(None)
    units = ("D", "s", "ms", "us", "ns")[times.tz is not None :]
    unit: Any = next(unit for unit in units if (clock.floor(unit) == clock).all())
    texts = np.datetime_as_string(clock.to_numpy(), unit).tolist()
    if times.tz is None:
        return texts
    _, first, which = np.unique(clock - times.tz_convert(None), True, True)
    offsets = [times[row].isoformat(timespec="seconds")[19:] for row in first]
    return [text + offsets[number] for text, number in zip(texts, which, strict=True)]


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """The table with every column that is not numbers or times turned into text."""
    texts = {
        name: column.astype(object).map(label_text, na_action="ignore").astype("str")
        for name, column in table.items()
        if column.dtype.kind not in "fiubM"
    }
    return table.assign(**texts)


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


def _fill_sheet(book: Any, table: pd.DataFrame, marked: Array) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 1)
    sheet.set_column(0, 0, 20)
    sheet.set_column(1, table.shape[1], 12)
    bold = book.add_format({"bold": True})
    styles = {
        GAP: book.add_format({"italic": True, "bg_color": "#FFF2CC"}),
        FAULT: book.add_format({"italic": True, "underline": 1, "bg_color": "#F8CBAD"}),
    }
    for place, name in enumerate(table.columns):
        _write_text(sheet, 0, place, name, bold)
    writers, columns = zip(*(_cells(book, sheet, each) for _, each in table.items()), strict=True)
    for row, values in enumerate(zip(*columns, strict=True), start=1):
        for place, (value, mark) in enumerate(zip(values, marked[row - 1], strict=True)):
            if value == value:  # NaN stays an empty cell
                writers[place](row, place, value, styles.get(mark))


def _cells(book: Any, sheet: Any, column: pd.Series) -> tuple[Callable[..., Any], Any]:
    """How to write this column's cells, and their values."""
    if column.dtype.kind == "b":
        return sheet.write_boolean, column
    if column.dtype.kind in "fiu":
        return sheet.write_number, map(_Exact, column)
    if column.dtype.kind == "M":
        times = pd.DatetimeIndex(column)
        if times.tz is None and not times.min() < _EXCEL_FIRST_DAY:
            pattern = "yyyy-mm-dd" if times.is_normalized else "yyyy-mm-dd hh:mm:ss"
            style = book.add_format({"num_format": pattern})
            return lambda *cell: sheet.write_datetime(*cell[:3], style), times.to_pydatetime()
        column = pd.Series(iso_times(times))  # a cell cannot hold a zone
    return lambda *cell: _write_text(sheet, *cell), column


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup and not escape it
        sheet.write_rich_string(row, place, "<", "r", text[2:])
    else:
        sheet.write_string(row, place, text, style)
