"""Find the column names among titles, notes and units at the top of a sheet."""

import re
from collections import Counter
from dataclasses import dataclass

from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.vocabulary import cell_kind, is_clock, is_comment, is_time_name, is_unit
from stsrgl.errors import InputError
from stsrgl.phrases import counted, quoted

HEAD_ROWS = 300


@dataclass(frozen=True)
class Header:
    """`start` is the position of the first row of data."""

    names: list[str]
    units: list[str]
    start: int


class _Head:
    """The first rows, and what the lower ones among them say that a row of data looks like."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        self.used = [i for i, row in enumerate(rows) if any(row) and not _is_comment(row)]
        if not self.used:
            raise InputError("The file is empty.")
        lower = self.used[len(self.used) // 2 :][-40:]
        valued = [i for i in lower if any(cell_kind(c) in ("number", "date") for c in rows[i][:30])]
        self.body = valued if len(valued) > 1 else lower
        self.width = Counter(len(rows[i]) for i in self.body).most_common(1)[0][0]
        self.watched = sorted({*range(self.width)[:30], *range(self.width)[-10:]})
        kinds = {j: Counter(self.kind(i, j) for i in self.body) for j in self.watched}
        self.dates = [j for j, seen in kinds.items() if 2 * seen["date"] > len(self.body)][:1]
        self.numbers = [j for j, seen in kinds.items() if seen["number"] > seen["text"]]
        self.filled = [j for j, seen in kinds.items() if seen["empty"] < len(self.body)]

    def cell(self, i: int, j: int) -> str:
        return self.rows[i][j] if j < len(self.rows[i]) else ""

    def kind(self, i: int, j: int) -> str:
        return cell_kind(self.cell(i, j))

    def is_data(self, i: int) -> bool:
        if self.dates:
            alone = self.width > 1 and len(self.rows[i]) == 1
            return self.kind(i, self.dates[0]) == "date" and not alone
        kinds = {self.kind(i, j) for j in self.numbers}
        named = is_time_name(self.cell(i, 0))
        return "number" in kinds and not kinds & {"text", "date"} and not named

    def first_data(self) -> int | None:
        """The start of the first run of data rows: a lone one may be a detail of the export."""
        for place, i in enumerate(self.used):
            if all(map(self.is_data, self.used[place : place + 3])):
                return i
        return next(filter(self.is_data, self.used), None)

    def merit(self, i: int) -> tuple[int, ...]:
        """How much a row looks like the column names. Earlier entries count for more."""
        others = [j for j in self.filled if j not in self.dates]
        cells = [cell for j in others if (cell := self.cell(i, j))]
        return (
            2 * len(cells) > len(others),
            not self.is_data(i),
            2 * sum(map(is_unit, cells)) <= len(cells) or len(set(cells)) == len(cells),
            any(is_time_name(self.cell(i, j)) for j in self.watched),
            not any(self.rows[i][self.width :]),
            2 * sum(cell_kind(cell) == "number" for cell in cells) <= len(cells),
            len(set(cells)),
            -sum(map(is_unit, cells)),
            i,
        )

    def starts_table(self, i: int) -> bool:
        """Whether a full row of names follows a break, so that all above is another table."""
        cells = [self.cell(i, j) for j in self.filled]
        words = sum(cell_kind(cell) == "text" for cell in cells)
        named = all(cells) and 2 * words > len(cells) == len(set(cells))
        above = self.rows[i - 1] if i else []
        parted = not any(above) or "date" in map(cell_kind, above)
        return named and parted and not _is_comment(self.rows[i]) and not any(map(is_unit, cells))

    def names_are_numbers(self, i: int) -> bool:
        """Whether a first row of whole numbers holds ids, to judge by how it differs."""
        row = [cell for cell in self.rows[i] if cell]
        ids = [cell for cell in row if cell.isdecimal() and len(cell) < 19]
        if self.dates or len(set(ids)) < max(2, len(row) - len(self.watched) + len(self.numbers)):
            return False
        below = [self.cell(k, j) for k in self.body if k != i for j in self.numbers]
        fractions = sum(not cell.lstrip("-").isdigit() for cell in below if cell)
        padded = [any(c[:1] == "0" and c[1:2].isdigit() for c in cells) for cells in (ids, below)]
        start = int(ids[0])
        return (
            (not self.rows[i][0] and all(self.cell(k, 0) for k in self.body))
            or (len(ids) > 2 and [*map(int, ids)] == [*range(start, start + len(ids))])
            or padded == [True, False]
            or (fractions > 0.7 * sum(map(bool, below)) and min(map(len, ids)) > 2)
        )

    def header_row(self) -> int | None:
        if self.rows[0][:1] == ["TOA5"] and len(self.rows) > 1:
            return 1
        first = self.first_data()
        if first is None:
            return max(self.used, key=lambda i: self.merit(i)[0])
        above = [i for i in range(first) if any(self.rows[i])]
        start = max(filter(self.starts_table, above), default=0)
        best = max((i for i in above if i >= start), key=self.merit, default=None)
        if best is not None and self.merit(best)[:2] == (True, True):
            return best
        if self.names_are_numbers(first):
            return first
        # Names over only some of the columns are still names; a lone cell is a title.
        if best is None or self.is_data(best):
            return None
        return best if sum(map(bool, self.rows[best])) > 1 else None


def find_header(rows: list[list[str]], log: Log) -> Header:
    """`rows` are the first rows of a sheet, as trimmed text."""
    head, given = _Head(rows), log.options.header_row
    if given is not None and given > len(rows):
        raise InputError(f"There is no row {given}: the file has {counted(len(rows), 'row')}.")
    if given and not any(rows[given - 1]):
        raise InputError(f"Row {given} is empty, so it holds no column names.")
    at = head.header_row() if given is None else given - 1
    if at is None or at < 0:
        start = next(filter(head.is_data, head.used), head.used[0])
        log.note(f"Found no column names; the data starts in row {start + 1}.", "header_row")
        width = max(len(rows[i]) for i in head.used if i >= start)
        return Header([f"column {j + 1}" for j in range(width)], [""] * width, start)
    if above := sum(map(any, rows[:at])):
        log.note(
            f"Took the column names from row {at + 1}, below {counted(above, 'title row')}.",
            "header_row",
        )
    names = list(rows[at])
    names[:1] = [re.sub(r"^(?:[#%!]+ |//) *|^#(?=[^\W\d])", "", name) for name in names[:1]]
    if _lacks_first_name(head, names):
        names.insert(0, "")
    below = _rows_of_units(head, at)
    for i in below:
        log.note(f"Skipped row {i + 1}, which holds no readings: {quoted(' '.join(rows[i]))}.")
    units = [head.cell(below[0], j).strip("[]()") if below else "" for j in range(len(names))]
    units = ["" if unit[:1].isdigit() else unit for unit in units]
    return Header(names, units, max([at, *below]) + 1)


def _is_comment(row: list[str]) -> bool:
    # A first column called # or % numbers the rows, and is followed by a separator.
    return bool(is_comment(row[0])) and (len(row[0]) > 1 or len(row) == 1)


def _lacks_first_name(head: _Head, names: list[str]) -> bool:
    """R writes no name over the row labels, and spaces split a time from its date."""
    last = head.body[-1]
    if len(names) < 2 or head.width != len(names) + 1:
        return False
    if not any(head.cell(i, len(names)) for i in head.body):
        return False
    # A word that only some rows end in is a remark.
    lengths = {len(head.rows[i]) for i in head.used if head.is_data(i)}
    if head.kind(last, len(names)) == "text" and len(names) in lengths:
        return False
    return not is_time_name(names[0]) or is_clock(head.cell(last, 1))


def _rows_of_units(head: _Head, header: int) -> list[int]:
    """The rows right under the names that have words where the data has times and numbers."""
    found: list[int] = []
    for i in (i for i in head.used if i > header):
        kinds = {head.kind(i, j) for j in head.dates + head.numbers}
        labelled = any(head.kind(i, j) == "text" or "number" not in kinds for j in head.dates)
        if head.is_data(i) or not (labelled or ("text" in kinds and "number" not in kinds)):
            break
        if "number" in kinds and any(head.cell(i, j)[:1].isdigit() for j in head.dates):
            break
        found.append(i)
    return found
