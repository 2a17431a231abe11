"""Tables with a column per sensor, or with a row per sensor."""

import numpy as np
import pandas as pd
import pyarrow as pa

from stsrgl.data.reading import vocabulary
from stsrgl.data.reading.block import Block
from stsrgl.data.reading.numerals import Numerals
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.places import places_of
from stsrgl.data.reading.row_times import read_times
from stsrgl.data.reading.series_columns import series_columns
from stsrgl.data.reading.sheet import Column, Sheet, clean_name
from stsrgl.errors import InputError
from stsrgl.phrases import listed
from stsrgl.tables import check_size


def wide_block(sheet: Sheet, times: pd.Index, log: Log) -> Block:
    numerals = Numerals(sheet, log)
    series = series_columns(sheet, times, numerals, log)
    if counting := [column.name for column in series if column.counts_rows]:
        log.note(
            f"Kept {listed(counting)} as readings, though rising by 1 a row.", "ignore_columns"
        )
    check_size(times.nunique(), len(series))
    units = [column.stated_unit for column in series]
    names = [column.name or "column 1" for column in series]
    return Block(
        times,
        np.arange(len(series))[None, :],
        names,
        numerals.read(series),
        unit=units[0] if len(set(units)) == 1 else "",
        nodes=_described(names, units),
    )


def _described(names: list[str], units: list[str]) -> pd.DataFrame:
    """What the columns' names and units tell, if the table has more than one variable."""
    nodes = pd.DataFrame([name.partition("/")[::2] for name in names], names, ["site", "variable"])
    nodes["unit"] = units
    # Names such as Quay/pm25 recur in both halves, unlike "Wind (m/s)".
    distinct = nodes[["site", "variable"]].nunique()
    if (nodes != "")[["site", "variable"]].all(axis=None) and distinct.between(
        2, len(names) - 1
    ).all():
        return nodes
    return nodes[["unit"]] if len(set(units) - {""}) > 1 else pd.DataFrame()


def dated_columns(sheet: Sheet) -> list[Column]:
    """The columns whose names are dates or years, if the sheet has a row per sensor."""
    dated = [column for column in sheet.columns if vocabulary.cell_kind(column.name) == "date"]
    if not dated and any(column.kind == "text" for column in sheet.columns[:1]):
        years = {str(year) for year in range(1800, 2101)}
        dated = [column for column in sheet.columns if column.name in years]
    return dated if 2 * len(dated) > len(sheet.columns) else []


def transposed_block(sheet: Sheet, log: Log) -> Block:
    sheet = sheet.take(sheet.filled_cells() > 0)
    numerals = Numerals(sheet, log)
    dated = dated_columns(sheet)
    steps = dated or series_columns(sheet, None, numerals, log)
    check_size(len(steps), len(sheet.rows))
    times: pd.Index = pd.RangeIndex(len(steps))
    if dated:
        labels = Column("year", pa.array([column.name for column in dated]))
        times = read_times([labels], sheet, log)
        if times.hasnans:
            raise InputError(f"The column name {dated[times.isna().argmax()].name} is no date.")
    others = sheet.without(steps)
    keys = others.named(log.options.sensor_columns or ()) or (
        [column for column in others.columns if column.distinct == len(sheet.rows)][:1]
        or [column for column in others.columns if column.kind == "text"]
    )
    parts = [[column.labels[1][code] for code in column.labels[0]] for column in keys]
    names = [clean_name(" ".join(each)) for each in zip(*parts, strict=True)]
    if len(set(names)) < len(sheet.rows):
        names = [f"row {row}" for row in sheet.rows]
    log.note("Read a row per sensor and a column per time step.", "layout")
    nodes = places_of(others.without(keys), np.arange(len(names)), names, log)
    return Block(times, np.arange(len(names))[None, :], names, numerals.read(steps).T, nodes=nodes)
