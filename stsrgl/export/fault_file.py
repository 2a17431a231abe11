"""The list of faults that is written, and read back after a user may have edited it."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
import pyarrow as pa

from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Log, NoRows
from stsrgl.data.reading.sheet import Column, clean_name
from stsrgl.data.reading.sources import Source, load
from stsrgl.data.reading.stamps import parse_stamps
from stsrgl.errors import InputError
from stsrgl.export.tables import column_names
from stsrgl.fault_rows import COLUMNS, fault_table, spans_of
from stsrgl.phrases import counted


def fault_list(accepted: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Any faults that were accepted come first, and are marked `refilled`."""
    if accepted.empty:
        return found
    parts = [accepted.assign(refilled=True), found.assign(refilled=False)]
    return pd.concat(parts, ignore_index=True)


def faults_verdict(faults: pd.DataFrame) -> str:
    """A `fault_list` in a sentence or two."""
    refilled = faults["refilled"].sum() if "refilled" in faults else 0
    kept, other = faults["kind"][refilled:], "other " if refilled else ""
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in kept.value_counts().items())
    found = f"Found {counted(len(kept), other + 'likely fault')}, left as read ({kinds})."
    accepted = f"Accepted {counted(refilled, 'fault')}. " if refilled else ""
    return accepted + (found if len(kept) else f"Found no {other}faults.")


def read_faults(source: Source, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a CSV, Excel or Parquet file of faults, in the labels of their `table`."""
    (file,) = load([source])
    try:
        return fault_table(table, spans_of(table, _rows(file.data, table)))
    except NoRows:  # every fault was rejected
        return fault_table(table, [])
    except InputError as error:
        cause = error.cause if isinstance(error, Ambiguous) else error
        raise InputError(f"Cannot use the faults in {file.name}: {cause}") from error


def _rows(data: bytes, table: pd.DataFrame) -> pd.DataFrame | None:
    sheet = open_sheet(data, Log(ReadOptions()))
    found = {name: column for name in COLUMNS if (column := sheet.find([name]))}
    if not found.keys() >= set(COLUMNS[:3]):
        raise InputError("It needs the columns sensor, start and end.")
    texts = pd.DataFrame({name: _texts(column) for name, column in found.items()})
    texts = texts[texts[list(COLUMNS[:3])].any(axis=1)]
    if texts.empty:
        return None
    # Together, so that one date can settle whether the others begin with the day or the month.
    times = _labels(pd.Index([*texts["start"], *texts["end"]]), table.index)
    sensors = _sensors_by_name(table.columns)
    return texts.assign(
        sensor=[sensors.get(clean_name(name), name) for name in texts["sensor"]],
        start=times[: len(texts)],
        end=times[len(texts) :],
    )


def _texts(column: Column) -> list[str]:
    codes, texts = column.labels
    return [texts[code] for code in codes]


def _sensors_by_name(sensors: pd.Index) -> dict[str, Hashable]:
    """A spreadsheet drops the zeros that lead a numbered sensor's name."""
    named = dict(zip(map(clean_name, column_names(sensors)), sensors, strict=True))
    bare = pd.Series(list(named.values()), [name.lstrip("0") for name in named], object)
    return bare[~bare.index.duplicated(keep=False)].to_dict() | named


def _labels(texts: pd.Index, index: pd.Index) -> Any:
    if index.dtype.kind in "iuf":
        return pd.to_numeric(texts, errors="coerce")
    if not isinstance(index, pd.DatetimeIndex):
        return texts
    try:
        times = parse_stamps(pa.array(texts.tolist()), Log(ReadOptions()))
    except Ambiguous as doubt:
        raise InputError(f"{doubt.cause} Write the dates as 2024-01-31.") from None
    if times.hasnans:
        raise InputError(f"{texts[times.isna().argmax()]!r} is no time.")
    if times.tz is None:
        return times.tz_localize(index.tz, ambiguous="NaT", nonexistent="shift_forward")
    return times
