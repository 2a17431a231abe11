"""One file's cells under their column names, before any meaning is given to them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from stsrgl import tables
from stsrgl.data.reading.outcome import Log, NoRows
from stsrgl.data.reading.vocabulary import (
    MISSING_MARKERS,
    bracketed_unit,
    cell_kind,
    is_clock,
    name_key,
)
from stsrgl.errors import InputError
from stsrgl.phrases import listed, quoted

MAX_FIELDS = 200_000_000
# Room for the time, text and counter columns of a table at the limit of sensors.
_OTHER_COLUMNS = 100
_MARKERS = pa.array(sorted(MISSING_MARKERS))
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_EMPTY = pa.scalar(None, pa.string())


def check_fields(rows: int, columns: int) -> None:
    """Refuse a file that no layout could bring within the limits, before it is parsed."""
    if columns > tables.MAX_SENSORS + _OTHER_COLUMNS:
        raise InputError(
            f"The file has {columns:,} columns and the limit is {tables.MAX_SENSORS:,} sensors. "
            "Rows must be time steps and columns sensors."
        )
    if rows * columns > MAX_FIELDS:
        raise InputError(
            f"{rows:,} rows × {columns:,} columns is past the limit of {MAX_FIELDS:,} cells in a "
            "file. Remove stray cells, or use a shorter period or fewer columns."
        )


def clean_name(name: str) -> str:
    """One spelling for names that look alike, without a spreadsheet's guard against formulas."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFC", name))
    return re.sub(r"^' ?(?=[-=+@])", "", " ".join(visible.split()))


def blank_out(cells: pa.Array, words: pa.Array) -> pa.Array:
    return _nulled(cells, pc.is_in(cells, words))


def _nulled(cells: pa.Array, chosen: pa.Array) -> pa.Array:
    return pc.if_else(chosen, _EMPTY, cells) if chosen.true_count else cells


def _is_trimmed(cells: pa.Array) -> bool:
    """Whether every cell starts and ends with visible ASCII, which spares a copy of the column."""
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset :][: len(cells) + 1]
    if not len(cells) or (bounds[1:] == bounds[:-1]).any():
        return False
    codes = np.frombuffer(text, np.int8)
    return bool(min(codes.take(bounds[:-1]).min(), codes.take(bounds[1:] - 1).min()) > ord(" "))


def _spread(cells: pa.Array) -> list[str]:
    places = np.linspace(0, len(cells) - 1, min(len(cells), 41)).astype(int)
    return list(cells.take(places).cast(pa.string()).to_pylist())


def _as_floats(cells: pa.Array) -> np.ndarray | None:
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are trimmed text, numbers or timestamps, and null where empty."""

    name: str
    cells: pa.Array
    unit: str = ""

    @classmethod
    def of_text(cls, name: str, cells: pa.Array, unit: str = "") -> "Column":
        if _is_trimmed(cells):
            return cls(name, cells, unit)
        trimmed = pc.utf8_trim_whitespace(cells)
        return cls(name, _nulled(trimmed, pc.equal(trimmed, "")), unit)

    @cached_property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def stated_unit(self) -> str:
        """From a row of units, or else from brackets in the name."""
        return self.unit or bracketed_unit(self.name)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @cached_property
    def unmarked(self) -> pa.Array:
        """The cells, with null for NA and its like."""
        return blank_out(self.cells, _MARKERS) if self.is_text else self.cells

    @cached_property
    def _head(self) -> pa.Array:
        """The first of `unmarked`, which often settles a question about a long column."""
        return blank_out(self.cells[:100], _MARKERS) if self.is_text else self.cells[:100]

    @property
    def is_empty(self) -> bool:
        if self._head.null_count < len(self._head):
            return False
        return bool(self.unmarked.null_count == len(self.cells))

    @cached_property
    def plain(self) -> np.ndarray | None:
        """Correctly rounded floats, if every cell is a number as a program would write it."""
        if pa.types.is_timestamp(self.cells.type):
            return None
        # Arrow goes on to the end after a failure, so a few cells are tried first.
        if _as_floats(self._head) is None:
            return None
        unmarked = self._head.null_count == self.cells[:100].null_count
        floats = _as_floats(self.cells) if unmarked else None
        return _as_floats(self.unmarked) if floats is None else floats

    @cached_property
    def is_whole(self) -> bool:
        if self.plain is None or self.is_empty:
            return False
        return bool(np.array_equal(self.plain, np.trunc(self.plain), equal_nan=True))

    @property
    def counts_rows(self) -> bool:
        """Whether the numbers rise by exactly one, over too many rows for chance."""
        values = self.plain
        if values is None or len(values) < 10 or values[0] + len(values) - 1 != values[-1]:
            return False
        return self.is_whole and bool((np.diff(values) == 1).all())

    @cached_property
    def sample(self) -> list[str]:
        """Some cells from all along the column."""
        cells = _spread(self.cells)
        whole = None not in cells and MISSING_MARKERS.isdisjoint(cells)
        return cells if whole else _spread(self.unmarked.drop_null())

    @cached_property
    def kind(self) -> str:
        """What most cells are: empty, number, date, clock or text."""
        if self.is_empty or self.plain is not None:
            return "empty" if self.is_empty else "number"
        if not self.is_text:
            return "date"
        clocks = [cell for cell in self.sample if is_clock(cell)]
        # 18.00.00 is a time of day, but 18.01.20 is more likely a date.
        if 2 * len(clocks) > len(self.sample) and re.search(r"(?i):|\.00\.|m", "".join(clocks)):
            return "clock"
        return Counter(map(cell_kind, self.sample)).most_common(1)[0][0]

    @cached_property
    def labels(self) -> tuple[np.ndarray, list[str]]:
        """Each row's number among the distinct cells, and those cells as text."""
        encoded = pc.dictionary_encode(self.cells, null_encoding="encode")
        names = encoded.dictionary.cast(pa.string()).fill_null("").to_pylist()
        return encoded.indices.to_numpy().astype(np.int64), names

    @property
    def distinct(self) -> int:
        return len(self.labels[1])


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rows` has each row's number in the file, for messages.

    `leading` names the columns before the time, where the readings come after it. In an
    `instruments` sheet, rows of one sensor and time are meant to be averaged.
    """

    columns: list[Column]
    rows: np.ndarray
    separator: str = ""
    leading: frozenset[str] = frozenset()
    instruments: bool = False

    def take(self, kept: np.ndarray) -> "Sheet":
        if kept.all():
            return self
        chosen = pa.array(kept)
        columns = [replace(column, cells=column.cells.filter(chosen)) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[kept])

    def without(self, dropped: Iterable[Column]) -> "Sheet":
        gone = set(dropped)
        return replace(self, columns=[column for column in self.columns if column not in gone])

    def find(self, keys: Iterable[str]) -> Column | None:
        """The column for the first of these name keys that the sheet has."""
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {column.key: column for column in reversed(self.columns)}

    def named(self, names: Sequence[str]) -> list[Column]:
        """The columns that an option names."""
        by_name = {column.name: column for column in self.columns}
        for name in names:
            if name not in by_name:
                raise InputError(f"There is no column {quoted(name)}, only {listed(by_name, 12)}.")
        return [by_name[name] for name in names]

    def filled_cells(self) -> np.ndarray:
        """How many cells of each row hold something."""
        count = np.zeros(len(self.rows), dtype=int)
        for column in self.columns:
            count += column.cells.is_valid().to_numpy(zero_copy_only=False)
        return count


def tidy_columns(sheet: Sheet, log: Log) -> Sheet:
    """Drop columns with neither name nor content, and give the rest names of their own."""
    columns: list[Column] = []
    taken, renamed = set(), []
    for number, column in enumerate(sheet.columns, 1):
        name = wanted = clean_name(column.name)
        if not name and column.is_empty:
            continue
        if not name and columns:
            name = f"column {number}"
        while name in taken:
            name = f"{name} ({number})"
        if wanted and name != wanted:
            renamed.append(name)
        taken.add(name)
        columns.append(replace(column, name=name))
    if empty := len(sheet.columns) - len(columns):
        log.note(f"Dropped empty columns with no name: {empty:,}.")
    if renamed:
        log.note(f"Told columns of the same name apart by their position: {listed(renamed)}.")
    if all(column.cells.null_count == len(sheet.rows) for column in columns):
        raise NoRows
    return replace(sheet, columns=columns)


def combine(codes: Iterable[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations of several numberings, in order of first appearance."""
    first, *others = codes
    for other in others:
        first = pd.factorize(first * (other.max() + 1) + other)[0]
    return first


def ranked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each number's place among the distinct ones, and those in order."""
    if not (numbers[1:] >= numbers[:-1]).all():
        return pd.factorize(numbers, sort=True)
    is_new = np.append(True, numbers[1:] != numbers[:-1])
    return np.cumsum(is_new) - 1, numbers[is_new]


def first_rows(codes: np.ndarray) -> np.ndarray:
    """The row in which each code first appears."""
    first = np.zeros(codes.max() + 1, dtype=int)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first
