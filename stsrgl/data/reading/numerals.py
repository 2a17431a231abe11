"""Turn columns of text into readings: decimal marks, thousands, and words among the numbers."""

import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from stsrgl.data.reading.delimited import ask_separator
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import Column, Sheet, blank_out
from stsrgl.data.reading.vocabulary import FOOTNOTE
from stsrgl.phrases import counted, listed, quoted

ANY_TEXT = "text"


def _grammar(mark: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return rf"^[-+]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$"


_GRAMMARS = {"point": _grammar(".", ","), "comma": _grammar(",", ".")}
_RESPELLINGS = {
    rf"(\d) ?{FOOTNOTE}$": r"\1",
    r"^[−–]": "-",
    r"^([-+(]?)[$€£] ?": r"\1",
    r" ?(?:[%€]|°[CF]?)$": "",
    r"^\(([\d., ]+)\)$": r"-\1",
    r"^([\d., ]+)-$": r"-\1",
}
_WITH_UNIT = r"^(?P<number>-?\d[\d.,]*) (?P<unit>[^\d\s]\S{0,7})$"


class _Spellings:
    """A text column's distinct cells, and which of them are numbers with each decimal mark."""

    def __init__(self, column: Column, missing: pa.Array) -> None:
        self.column = column
        cells = blank_out(column.unmarked, missing) if len(missing) else column.unmarked
        encoded = pc.dictionary_encode(cells)
        self.written = self.cells = encoded.dictionary
        self.codes = encoded.indices.fill_null(len(self.written)).to_numpy()
        self.fits = self._match()
        if len(self.words):
            # Arrow's own NFKC would also turn the 2 of m² into a digit of the number.
            if not pc.all(pc.string_is_ascii(self.cells)).as_py():
                self.cells = pa.array(map(_plain_characters, self.cells.to_pylist()))
            for pattern, replacement in _RESPELLINGS.items():
                self.cells = pc.replace_substring_regex(self.cells, pattern, replacement)
            units = pc.unique(pc.extract_regex(self.cells, _WITH_UNIT).flatten()[1]).to_pylist()
            if len(units) == 1 and units[0] and len(self.cells) > 1:
                self.cells = pc.replace_substring_regex(self.cells, _WITH_UNIT, r"\1")
            self.fits = self._match()

    def _match(self) -> dict[str, np.ndarray]:
        return {
            mark: pc.match_substring_regex(self.cells, grammar).to_numpy(zero_copy_only=False)
            for mark, grammar in _GRAMMARS.items()
        }

    @property
    def words(self) -> np.ndarray:
        return np.flatnonzero(~(self.fits["point"] | self.fits["comma"]))

    @property
    def has_footnotes(self) -> bool:
        return bool(pc.match_substring_regex(self.written, rf"\d ?{FOOTNOTE}$").true_count)

    @cached_property
    def proved_mark(self) -> str | None:
        """The decimal mark, if some cell can be read in only one way."""
        point, comma = (int(fits.sum()) for fits in self.fits.values())
        if (self.fits["point"] == self.fits["comma"]).all():
            return None
        return "point" if point >= comma else "comma"

    def two_way_cell(self, marks: str) -> int | None:
        """A cell such as 1,234, which is a number either way but not the same one."""
        marked = pc.match_substring_regex(self.cells, f"[{marks}]").to_numpy(zero_copy_only=False)
        found = np.flatnonzero(marked & self.fits["point"] & self.fits["comma"])
        return int(found[0]) if len(found) else None

    def doubts(self, mark: str) -> bool:
        """Whether 1,234 stands beside 987, and so may be a thousand whatever other columns do."""
        hundreds = pc.match_substring_regex(self.cells, r"^[1-9]\d\d$").true_count
        return bool(hundreds) and self.two_way_cell("." if mark == "point" else ",") is not None

    def numbers(self, mark: str) -> np.ndarray:
        """Each distinct cell's value, and infinity for one that is no number."""
        cells = pc.if_else(pa.array(self.fits[mark]), self.cells, "inf")
        cells = pc.replace_substring_regex(cells, "[, '’]" if mark == "point" else "[. '’]", "")
        return pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()


def _plain_characters(cell: str) -> str:
    """Full-width digits and no-break spaces as their ordinary forms."""
    return "".join(
        unicodedata.normalize("NFKC", each) if each.isspace() or each >= "！" else each
        for each in cell
    )


class Numerals:
    """Reads the numbers of one sheet, whose columns vouch for each other's decimal mark."""

    def __init__(self, sheet: Sheet, log: Log) -> None:
        self.sheet, self.log = sheet, log
        self.missing = log.options.missing or ()
        self._missing_cells = pa.array(self.missing, pa.string())
        self._spelled: dict[Column, _Spellings] = {}

    def _spellings(self, column: Column) -> _Spellings:
        if column not in self._spelled:
            self._spelled[column] = _Spellings(column, self._missing_cells)
        return self._spelled[column]

    def is_numeric(self, column: Column) -> bool:
        """Distinct cells are counted, so a sensor that is mostly "offline" is still a sensor."""
        if column.plain is not None or column.kind in ("date", "clock"):
            return column.plain is not None
        spelled = self._spellings(column)
        bounds = pc.match_substring_regex(spelled.cells, r"^[<>≤≥] ?\d").true_count
        if 2 * (len(spelled.words) - bounds) <= len(spelled.cells):
            return True
        if not self.log.options.separator and self.sheet.separator:
            split = pc.match_substring_regex(spelled.written, r"^[-\d.,]*[;\t|][-\d.,;\t|]*$")
            if 2 * pc.sum(split).as_py() > len(split):
                raise ask_separator(f"{quoted(spelled.written[0])} looks like several cells.")
        return False

    def read(self, columns: list[Column]) -> np.ndarray:
        """A rows × columns array, with NaN for missing cells."""
        values = np.empty((len(self.sheet.rows), len(columns)), order="F")
        marks = self._decimal_marks(columns)
        skipped: Counter[str] = Counter()
        for j, column in enumerate(columns):
            if column.plain is not None and marks.get(column, "point") == "point":
                values[:, j] = column.plain
            else:
                spelled = self._spellings(column)
                values[:, j] = np.append(spelled.numbers(marks[column]), np.nan)[spelled.codes]
            values[self._unreadable(column, values[:, j]), j] = np.nan
            skipped.update(_cells_at(column, np.isnan(values[:, j])))
        marked = [c.name for c in marks if c.plain is None and self._spellings(c).has_footnotes]
        if marked:
            self.log.note(f"Read the numbers in {listed(marked)} without their footnote marks.")
        if skipped:
            self.log.note(
                f"Read {listed(skipped)} as missing: {counted(skipped.total(), 'cell')}.", "missing"
            )
        return values

    def _unreadable(self, column: Column, values: np.ndarray) -> np.ndarray:
        bad = np.isinf(values)
        words = [word for word in _cells_at(column, bad) if word not in self.missing]
        if words and ANY_TEXT not in self.missing:
            codes, cells = column.labels
            row = self.sheet.rows[np.argmax(codes == cells.index(words[0]))]
            more = f" It also has {listed(words[1:])}." if words[1:] else ""
            raise Ambiguous(
                f"Column {quoted(column.name)} has {quoted(words[0])} in row {row}, which is not "
                f"a finite number like the rest.{more} Correct the file, or leave gaps there.",
                "missing",
                {ANY_TEXT: "read all such cells as missing"},
            )
        return bad

    def _decimal_marks(self, columns: list[Column]) -> dict[Column, str]:
        """The mark of each column that needs a closer look than Arrow's."""
        texts = [column for column in columns if column.is_text and not column.is_empty]
        if given := self.log.options.decimal:
            return dict.fromkeys(texts, given)
        unusual = [column for column in texts if column.plain is None]
        proved = {self._spellings(column).proved_mark for column in unusual} - {None}
        doubted = "comma" in proved or _points_may_group(texts, self.sheet.separator)
        marks = {}
        for column in texts if doubted else unusual:
            spelled = self._spellings(column)
            if spelled.proved_mark:
                marks[column] = spelled.proved_mark
            elif (cell := spelled.two_way_cell(".," if doubted else ",")) is not None:
                marks[column] = self._borrowed_mark(texts, spelled, cell)
            elif column.plain is None:
                marks[column] = "point"
        if len(used := {self._spellings(c).proved_mark for c in marks} - {None}) == 1:
            self.log.settled["decimal"] = str(used.pop())
        self._note_marks(marks)
        return marks

    def _borrowed_mark(self, texts: list[Column], spelled: _Spellings, cell: int) -> str:
        proved = {self._spellings(column).proved_mark for column in texts} - {None}
        if len(proved) == 1 and not spelled.doubts(mark := str(proved.pop())):
            return mark
        row = self.sheet.rows[np.argmax(spelled.codes == cell)]
        raise Ambiguous(
            f"{quoted(spelled.written[cell])} in row {row} of column {quoted(spelled.column.name)} "
            "could have a decimal mark or a thousands separator.",
            "decimal",
            {mark: f"it is {spelled.numbers(mark)[cell]:g}" for mark in _GRAMMARS},
        )

    def _note_marks(self, marks: dict[Column, str]) -> None:
        for mark, sign, text in (
            ("comma", ",", "Read commas as decimal marks"),
            ("comma", ".", "Read points as thousands separators"),
            ("point", ",", "Read commas as thousands separators"),
        ):
            names = [
                column.name
                for column, used in marks.items()
                if used == mark
                and pc.any(pc.match_substring(self._spellings(column).cells, sign)).as_py()
            ]
            if names:
                self.log.note(f"{text} in {listed(names, 3)}.", "decimal")


def lenient_numbers(column: Column) -> np.ndarray:
    """Numbers too small to have thousands, such as hours or degrees, and NaN for other cells."""
    has_comma = column.plain is None and "," in "".join(column.sample)
    return lone_numbers(column, np.arange(len(column.cells)), "comma" if has_comma else "point")


def lone_numbers(column: Column, rows: np.ndarray, decimal: str | None = None) -> np.ndarray:
    """A column's numbers, whatever the rest of its sheet says, and NaN for other cells."""
    if column.kind in ("date", "clock"):
        return np.full(len(rows), np.nan)
    quiet = Log(ReadOptions(missing=(ANY_TEXT,), decimal=decimal))
    return Numerals(Sheet([column], rows), quiet).read([column])[:, 0]


def _points_may_group(columns: list[Column], separator: str) -> bool:
    """Semicolons come from places that write 1.234 for a thousand; so does 987 beside 1.234."""
    if separator in (",", ";"):
        return separator == ";"
    cells = [cell.lstrip("-") for column in columns[:20] for cell in column.sample]
    decimals = {len(cell.partition(".")[2]) for cell in cells}
    return decimals == {0, 3}


def _cells_at(column: Column, chosen: np.ndarray) -> dict[str, int]:
    """The cells written in the chosen rows, and how often each occurs."""
    if chosen.sum() == 0:
        return {}
    cells = column.cells.filter(pa.array(chosen)).drop_null().cast(pa.string())
    return {pair["values"]: pair["counts"] for pair in cells.value_counts().to_pylist()}
