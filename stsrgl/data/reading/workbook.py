"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook

from stsrgl import tables
from stsrgl.data.reading.header import HEAD_ROWS, find_header
from stsrgl.data.reading.outcome import Log, NoRows
from stsrgl.data.reading.sheet import Column, Sheet, check_fields
from stsrgl.data.reading.sources import damaged
from stsrgl.errors import InputError
from stsrgl.phrases import listed, quoted


def read_workbook(data: bytes, log: Log) -> Sheet:
    with damaged("workbook"):
        if data.startswith(b"PK"):
            _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        rows = _sheet(book, _sheet_name(book, log)).to_python(skip_empty_area=False)
    head = rows[: HEAD_ROWS + (log.options.header_row or 0)]
    header = find_header([[_as_text(cell).strip() for cell in row] for row in head], log)
    body = rows[header.start :]
    if not body:
        raise NoRows
    columns = [
        _column(name, cells, unit)
        for name, cells, unit in zip(
            header.names, zip(*body, strict=True), header.units, strict=True
        )
    ]
    return Sheet(columns, header.start + 1 + np.arange(len(body)))


def _check_extent(data: bytes) -> None:
    """Calamine allocates the whole rectangle, so one stray far cell could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            xml = archive.open(entry).read(entry.file_size + 1)
            letters = set(re.findall(rb' r="([A-Z]+)\d+"[^>/]*>', xml))
            last = max(letters, key=lambda name: (len(name), name), default=b"")
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            height = max(map(int, re.findall(rb' r="[A-Z]+(\d{4,})"[^>/]*>', xml)), default=1)
            check_fields(height, width)
            if height * width > 2 * tables.MAX_CELLS:
                tables.check_size(height, width)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_name(book: CalamineWorkbook, log: Log) -> str:
    names, chosen = book.sheet_names, log.options.sheet
    if chosen is not None and chosen not in names:
        raise InputError(f"There is no sheet {quoted(chosen)}, only {listed(names, 12)}.")
    if len(names) == 1:
        return names[0]
    if chosen is None:
        sizes = [_count_digits(_sheet(book, name)) for name in names]
        chosen = next(n for n, size in zip(names, sizes, strict=True) if 2 * size >= max(sizes))
    others = [name for name in names if name != chosen]
    log.note(f"Read the sheet {quoted(chosen)}, and not {listed(others)}.", "sheet", names)
    return chosen


def _count_digits(sheet: CalamineSheet) -> float:
    """Roughly how many cells hold a number or a date."""
    cells = chain.from_iterable(rows := sheet.to_python(nrows=HEAD_ROWS))
    found = sum(not isinstance(cell, str) or cell[:1].isdigit() for cell in cells)
    return float(found * sheet.height / max(len(rows), 1))


def _column(name: str, cells: tuple[Any, ...], unit: str) -> Column:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        numbers = [None if cell == "" else float(cell) for cell in cells]
        return Column(name, pa.array(numbers, pa.float64()), unit)
    return Column.of_text(name, pa.array(map(_as_text, cells), pa.string()), unit)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        # A stored 1.234 gets a fourth decimal, so that it cannot pass for a thousand.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
