"""The one reader behind the Data page, the command and the library.

A file goes from bytes (`sources`) to a sheet of cells (`formats`), to blocks of timed readings
(`time_columns`, `wide`, `long`, `codes`), and with the other files onto one grid (`joining`).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stsrgl.data.reading import airdata, long, purpose, wide
from stsrgl.data.reading.block import Block
from stsrgl.data.reading.codes import without_codes
from stsrgl.data.reading.events import without_events
from stsrgl.data.reading.folded import unfolded
from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.frames import as_source
from stsrgl.data.reading.joining import join
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Decision, Log, Reading
from stsrgl.data.reading.places import match_places
from stsrgl.data.reading.row_times import timed_rows
from stsrgl.data.reading.sensor_columns import sensor_columns, steps_within_sensors
from stsrgl.data.reading.sheet import Sheet
from stsrgl.data.reading.sources import Source, Unpacker, Upload, load
from stsrgl.data.reading.time_columns import find_time_columns
from stsrgl.data.reading.variables import select_variables
from stsrgl.errors import InputError
from stsrgl.phrases import counted, listed, quoted

__all__ = ["Ambiguous", "Decision", "ReadOptions", "Reading", "Source", "Upload", "read"]

_MOST_FILES_DESCRIBED = 5


@dataclass(frozen=True, eq=False)
class _FileContents:
    """What one file gave: blocks of readings, or else a list of places."""

    name: str
    log: Log
    columns: list[str]
    blocks: list[Block]
    places: Sheet | None = None


def read(
    files: Source | pd.DataFrame | Sequence[Source | pd.DataFrame] | Iterator[Source],
    *,
    coordinates: Source | pd.DataFrame | None = None,
    **options: Any,
) -> Reading:
    """Read one file, or several of one network, into a time × sensor table.

    Args:
        files: A path, an `Upload` or a DataFrame, long or wide, or several.
        coordinates: A second file that lists the sensors' positions.
        **options: The fields of `ReadOptions`, where `variable` may be a list or "all".

    Returns:
        The (T, n) table on an even grid as `values`, and the `decisions` behind it.

    Raises:
        Ambiguous: Only the caller can know how the file is meant. It names the option to set.
        InputError: The file cannot be used.
    """
    chosen = ReadOptions().replace(**options)
    given = (
        list(files)
        if isinstance(files, Sequence | Iterator) and not isinstance(files, str)
        else [files]
    )
    try:
        places = None if coordinates is None else as_source(coordinates)
        return _read(load([*map(as_source, given)]), places, chosen)
    except MemoryError as error:
        raise InputError(
            "There is not enough memory to read this. Use a shorter period or fewer sensors."
        ) from error


def _read(files: list[Upload], coordinates: Source | None, options: ReadOptions) -> Reading:
    log = Log(options)
    unpacker = Unpacker(log)
    parts = _read_parts(_unpacked(files, unpacker), options)
    log.decisions += _merged_decisions(parts)
    columns = tuple(dict.fromkeys(name for part in parts for name in part.columns))
    if not any(part.blocks for part in parts):
        raise InputError(
            f"{parts[0].name} lists the sensors' places, and holds no readings. {purpose.PLACES_GO}"
        )
    for name in (*(options.ignore_columns or ()), *(options.keep_columns or ())):
        if name not in columns:
            raise InputError(f"There is no column {quoted(name)}, only {listed(columns, 12)}.")
    blocks = [block for part in parts for block in part.blocks]
    if all(part.log.options.variable is None for part in parts):
        log.options = options.replace(variable=None)
    name = files[0].name + (f" and {len(files) - 1} more" if files[1:] else "")
    dataset = join(name, select_variables(without_codes(blocks, log), log), log)
    if dataset.values.isna().all(axis=None):
        raise InputError(f"{files[0].name}: Every reading is missing.")
    listings = {part.name: part.places for part in parts if part.places}
    for file in _unpacked(load([coordinates]), unpacker) if coordinates is not None else ():
        with _naming(file.name):
            listings[file.name] = open_sheet(file.data, Log(ReadOptions()))
            purpose.check_not_readings(listings[file.name])
    dataset = replace(dataset, nodes=_with_places(dataset.nodes, listings, log))
    return Reading(dataset, tuple(log.decisions), options, columns)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    """Start any message with the file that it is about."""
    try:
        yield
    except Ambiguous as error:
        raise Ambiguous(f"{file}: {error.cause}", error.option, error.choices) from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from error.__cause__


def _unpacked(files: list[Upload], unpacker: Unpacker) -> list[Upload]:
    tables, seen = [], Counter[str]()
    for file in files:
        with _naming(file.name):
            for table in unpacker.tables(file):
                seen[table.name] += 1
                repeat = f" ({seen[table.name]})" if seen[table.name] > 1 else ""
                tables.append(replace(table, name=table.name + repeat))
    return tables


def _read_parts(files: list[Upload], options: ReadOptions) -> list[_FileContents]:
    """A file that leaves its date order or decimal mark open follows the others."""
    parts, doubts = {}, {}
    for file in files:
        try:
            parts[file.name] = _read_part(file, options, alone=len(files) == 1)
        except Ambiguous as error:
            doubts[file] = error
    proofs = {proof for part in parts.values() for proof in part.log.settled.items()}
    agreed = {name: value for name, value in proofs if sum(n == name for n, _ in proofs) == 1}
    for file, doubt in doubts.items():
        if doubt.option not in agreed:
            raise doubt
        parts[file.name] = _read_part(file, options.replace(**agreed), alone=False)
    return [parts[file.name] for file in files]


def _read_part(file: Upload, options: ReadOptions, *, alone: bool) -> _FileContents:
    log = Log(options)
    with _naming(file.name):
        sheet = open_sheet(file.data, log)
        names = [column.name for column in sheet.columns]
        if ignored := [c for c in sheet.columns if c.name in (options.ignore_columns or ())]:
            log.note(f"Left out {listed(c.name for c in ignored)}, as asked.", "ignore_columns")
            sheet = sheet.without(ignored)
        if not (alone and options.layout) and purpose.is_list_of_places(sheet, alone=alone):
            return _FileContents(file.name, Log(options), [], [], sheet)
        blocks = _blocks(sheet, log)
    return _FileContents(
        file.name, log, names, [replace(block, file=file.name) for block in blocks]
    )


def _blocks(sheet: Sheet, log: Log) -> list[Block]:
    options = log.options
    if not (options.time_columns or options.sensor_columns):
        sheet = airdata.as_plain_long(sheet, log) or sheet
    if options.layout == "transposed":
        return [wide.transposed_block(sheet, log)]
    time_columns = find_time_columns(sheet, log)
    if not time_columns and not options.layout and wide.dated_columns(sheet):
        return [wide.transposed_block(sheet, log)]
    sheet, times = timed_rows(sheet, time_columns, log)
    sheet, times = unfolded(*without_events(sheet, times, log), log)
    keys = sensor_columns(sheet, times, log)
    if keys is None:
        return [wide.wide_block(sheet, times, log)]
    if not time_columns:
        times = steps_within_sensors(sheet, keys)
    return long.long_blocks(sheet, times, keys, log)


def _merged_decisions(parts: list[_FileContents]) -> list[Decision]:
    """What holds for every file is said once, and the rest under each file's name."""
    tables = [part for part in parts if part.blocks]
    counts = Counter(each for part in tables for each in dict.fromkeys(part.log.decisions))
    merged = [decision for decision, count in counts.items() if count == len(tables)]
    if len(tables) > 1:
        merged.insert(0, Decision(f"Joined {listed(part.name for part in tables)}."))
    own = [
        replace(decision, text=f"{part.name}: {decision.text}")
        for part in tables
        for decision in part.log.decisions
        if counts[decision] < len(tables)
    ]
    shown = Counter[str | None]()
    for decision in own:
        shown[decision.option] += 1
        if shown[decision.option] <= _MOST_FILES_DESCRIBED:
            merged.append(decision)
    if hidden := sum(max(count - _MOST_FILES_DESCRIBED, 0) for count in shown.values()):
        merged.append(Decision(f"Took {counted(hidden, 'more such decision')} in other files."))
    return merged


def _with_places(nodes: pd.DataFrame, listings: dict[str, Sheet], log: Log) -> pd.DataFrame:
    several = "site" in nodes and nodes["site"].nunique() > 1
    sites = pd.Index(nodes["site"].fillna(nodes.index.to_series())) if several else nodes.index
    for name, sheet in listings.items():
        with _naming(name):
            found = match_places(sheet, sites.unique(), log).reindex(sites).set_axis(nodes.index)
        nodes = found if nodes.columns.empty else found.combine_first(nodes).loc[nodes.index]
    axis = next((axis for axis in ("latitude", "x") if axis in nodes), None)
    if axis:
        log.note(
            f"Found coordinates for {nodes[axis].count():,} of {counted(len(nodes), 'sensor')}."
        )
    elif listings:
        log.note(f"Found no latitude and longitude, or x and y, in {listed(listings)}.")
    return nodes
