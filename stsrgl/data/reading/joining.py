"""Put the blocks of all files into one table, and the other variables into a second."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.block import Block
from stsrgl.data.reading.clocks import on_one_clock
from stsrgl.data.reading.grid import lay_grid, rows_on_grid
from stsrgl.data.reading.options import NONE
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.variables import Selection
from stsrgl.errors import InputError
from stsrgl.phrases import counted
from stsrgl.tables import check_size


@dataclass(frozen=True, eq=False)
class _Joined:
    """A table, the stamps that it was made from, and the row of each."""

    table: pd.DataFrame
    times: pd.Index
    rows: np.ndarray

    @property
    def earliness(self) -> pd.Timedelta | float:
        """The most by which a stamp comes before its row's time."""
        leads = self.table.index[self.rows] - self.times
        return max(leads.max(), 0 * leads[0])


def join(name: str, selection: Selection, log: Log) -> Dataset:
    """The chosen variables alone decide the grid, so that the others never change them."""
    blocks, others = on_one_clock(selection.blocks, log), selection.companions
    first_try = Log(log.options)
    joined = _joined(blocks, first_try, may_clash=len({block.file for block in blocks}) > 1)
    if joined is None:
        log.note(
            "The files use the same names for different readings at the same times, "
            "so each file's sensors are named after the file."
        )
        labels = _file_labels([*blocks, *others])
        blocks, others = (list(_named_after_files(each, labels)) for each in (blocks, others))
        joined = _joined(blocks, log, may_clash=False)
    else:
        log.decisions += first_try.decisions
    assert joined is not None
    dataset = replace(_dataset(name, joined.table, blocks), variable=selection.variable)
    if not others:
        return dataset
    try:
        table = _companion_table(others, joined, log)
    except InputError as error:
        log.note(f"The other variables are not kept. {error}")
        return dataset
    return replace(dataset, companions=None if table.empty else _dataset(name, table, others))


def _dataset(name: str, table: pd.DataFrame, blocks: list[Block]) -> Dataset:
    nodes = pd.concat([block.nodes for block in blocks]).groupby(level=0).first()
    units = {block.unit for block in blocks}
    return Dataset(
        name, table, nodes.reindex(table.columns), units.pop() if len(units) == 1 else ""
    )


def _file_labels(blocks: list[Block]) -> dict[str, str]:
    stems = {block.file: PurePosixPath(block.file).stem for block in blocks}
    return stems if len(set(stems.values())) == len(stems) else {file: file for file in stems}


def _named_after_files(blocks: list[Block], labels: dict[str, str]) -> Iterator[Block]:
    alone = len({name for block in blocks for name in block.names}) == 1
    one_site = len({site for block in blocks for site in block.nodes.get("site", ())}) == 1
    for block in blocks:
        label, nodes = labels[block.file], block.nodes
        if "site" in nodes:
            nodes = nodes.assign(site=label if one_site else f"{label} " + nodes["site"])
        bare = alone and "site" not in nodes
        names = {name: label if bare else f"{label} {name}" for name in block.names}
        yield replace(block, names=list(names.values()), nodes=nodes.rename(index=names))


def _names(blocks: list[Block]) -> pd.Index:
    return pd.Index([name for block in blocks for name in block.names], dtype="str").unique()


def _times(blocks: list[Block]) -> pd.Index:
    return blocks[0].times.append([block.times for block in blocks[1:]])


def _joined(blocks: list[Block], log: Log, *, may_clash: bool) -> _Joined | None:
    names, times = _names(blocks), _times(blocks)
    series = np.concatenate([names.get_indexer(b.names)[b.series_of_rows] for b in blocks])
    _note_order(blocks[0], log)
    rows, index = lay_grid(times, series, len(names), log)
    table = _table(blocks, rows, index, log, may_clash=may_clash)
    return None if table is None else _Joined(table, times, rows)


def _companion_table(blocks: list[Block], joined: _Joined, log: Log) -> pd.DataFrame:
    quiet = Log(log.options.replace(repeats=log.options.repeats or "mean"))
    index, blocks = joined.table.index, on_one_clock(blocks, quiet)
    check_size(len(index), len(_names(blocks)))
    rows = rows_on_grid(_times(blocks), index, joined.earliness)
    table = _table(blocks, rows, index, quiet, may_clash=False)
    assert table is not None
    return table.dropna(axis=1, how="all")


def _table(
    blocks: list[Block], rows: np.ndarray, index: pd.Index, log: Log, *, may_clash: bool
) -> pd.DataFrame | None:
    """None if files disagree about the same cells, as they do when each is another sensor.

    `rows` has the row for each time of each block, or -1 to leave it out.
    """
    names = _names(blocks)
    table = np.full(len(index) * len(names), np.nan)
    starts = np.cumsum([len(block.times) for block in blocks])[:-1]
    placed = []
    for block, own_rows in zip(blocks, np.split(rows[:, None], starts), strict=True):
        seen = ~np.isnan(block.values) & (own_rows >= 0)
        cells = (own_rows * len(names) + names.get_indexer(block.names)[block.sensors])[seen]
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
