"""Choose a variable, and put the blocks of all files into one table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from stsrgl.data.reading.block import Block
from stsrgl.data.reading.grid import lay_grid
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log, counted, listed, quoted
from stsrgl.errors import InputError


def choose_variable(blocks: list[Block], log: Log) -> list[Block]:
    """The blocks to read. Where there is only one place, its variables are the series."""
    coverage: Counter[str] = Counter()
    for block in blocks:
        coverage[block.variable] += block.readings
    variables = [name for name, _ in coverage.most_common() if name]
    major = {block.variable for block in blocks if not block.minor}
    chosen = log.options.variable
    if chosen is not None and chosen not in variables:
        offered = f"only {listed(variables, 12)}" if variables else "and none to choose from"
        raise InputError(f"There is no variable {quoted(chosen)}, {offered}.")
    places = {name for block in blocks if block.variable for name in block.names}
    if chosen is None and len(places) == 1 and (len(major) > 1 or places == {""}):
        where = f" of {quoted(*places)}" if places != {""} else ""
        log.note(f"Took each variable{where} as a series.", "variable", variables)
        return [_as_series(b) if b.variable else b for b in blocks if b.variable in major]
    if chosen is None:
        chosen = next((name for name in variables if name in major), "")
        chosen = chosen if chosen or "" in coverage else variables[0]
    if chosen and len(variables) > 1:
        others = listed(name for name in variables if name != chosen)
        log.note(
            f"Read the variable {quoted(chosen)}, with {counted(coverage[chosen], 'reading')}. "
            f"There are also {others}.",
            "variable",
            variables,
        )
    kept = [block for block in blocks if block.variable in ("", chosen)]
    return [_as_series(block) if block.names == [""] else block for block in kept]


def _as_series(block: Block) -> Block:
    return replace(block, names=[block.variable or "value"], nodes=pd.DataFrame())


def join(blocks: list[Block], log: Log) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The time × sensor table, and what is known of its sensors."""
    first_try = Log(log.options)
    table = _table(blocks, first_try, may_clash=len({block.file for block in blocks}) > 1)
    if table is None:
        log.note(
            "The files use the same names for different readings at the same times, "
            "so each file's sensors are named after the file."
        )
        blocks = list(_named_after_files(blocks))
        table = _table(blocks, log, may_clash=False)
    else:
        log.decisions += first_try.decisions
    assert table is not None
    nodes = pd.concat([block.nodes for block in blocks])
    return table, nodes.groupby(level=0).first().reindex(table.columns)


def _named_after_files(blocks: list[Block]) -> Iterator[Block]:
    stems = {block.file: PurePosixPath(block.file).stem for block in blocks}
    distinct = len(set(stems.values())) == len(stems)
    alone = len({name for block in blocks for name in block.names}) == 1
    for block in blocks:
        label = stems[block.file] if distinct else block.file
        names = {name: label if alone else f"{label} {name}" for name in block.names}
        yield replace(block, names=list(names.values()), nodes=block.nodes.rename(index=names))


def _table(blocks: list[Block], log: Log, *, may_clash: bool) -> pd.DataFrame | None:
    """None if files disagree about the same cells, as they do when each is another sensor."""
    names = pd.Index([name for block in blocks for name in block.names], dtype="str").unique()
    columns = [names.get_indexer(block.names) for block in blocks]
    times = blocks[0].times.append([block.times for block in blocks[1:]])
    series = np.concatenate([c[b.series_of_rows] for b, c in zip(blocks, columns, strict=True)])
    _note_order(blocks[0], log)
    rows, index = lay_grid(times, series, len(names), log)
    table = np.full(len(index) * len(names), np.nan)
    starts = np.cumsum([len(block.times) for block in blocks])[:-1]
    placed = []
    for block, own_rows, own_columns in zip(blocks, np.split(rows, starts), columns, strict=True):
        seen = ~np.isnan(block.values)
        cells = (own_rows[:, None] * len(names) + own_columns[block.sensors])[seen]
        values = block.values[seen]
        if may_clash and _clashes(table[cells], values, cells // len(names)):
            return None
        table[cells] = values
        placed.append((cells, values))
    if sum(len(cells) for cells, _ in placed) > len(table) - np.isnan(table).sum():
        cells, values = map(np.concatenate, zip(*placed, strict=True))
        _merge_repeats(table, cells, values, log, meant=all(b.instruments for b in blocks))
    return pd.DataFrame(table.reshape(len(index), -1), index=index, columns=names, copy=False)


def _note_order(block: Block, log: Log) -> None:
    forward, backward = block.times[1:] > block.times[:-1], block.times[1:] < block.times[:-1]
    if backward.sum() > forward.sum():
        log.note("The file runs newest first; sorted it from oldest to newest.")


def _clashes(earlier: np.ndarray, values: np.ndarray, rows: np.ndarray) -> bool:
    """Consecutive files may share a step at their seam, and downloads may repeat each other."""
    shared = ~np.isnan(earlier)
    different = shared & (earlier != values)
    return 4 * different.sum() > shared.sum() and len(np.unique(rows[different])) > 1


def _merge_repeats(
    table: np.ndarray, cells: np.ndarray, values: np.ndarray, log: Log, *, meant: bool
) -> None:
    counts = np.bincount(cells, minlength=len(table))
    differing = np.unique(cells[values != table[cells]])
    way, merged = log.options.repeats, int(counts[differing].sum())
    meant = meant or log.options.time_step not in (None, NONE)
    if way is None and not meant and 2 * merged > len(values):
        raise Ambiguous(
            f"{merged:,} of the {len(values):,} readings share their time and sensor with another "
            "that differs. If a column tells them apart, name it among the time columns or the "
            "sensor columns. Otherwise say how to merge them.",
            "repeats",
            {"mean": "average them", "sum": "add them up", "first": "", "last": ""},
        )
    # Where the repeats agree, the reading stays digit for digit.
    chosen = counts[cells] > 1 if way == "sum" else np.isin(cells, differing)
    results = pd.Series(values[chosen]).groupby(cells[chosen]).agg(way or "mean")
    table[results.index] = results
    log.note(
        f"{f'Took the {way} of' if way else 'Averaged'} the readings in "
        f"{counted(int((counts > 1).sum()), 'cell')} that had several; "
        f"they differed in {len(differing):,}.",
        "repeats",
    )
