"""CSV and other delimited text."""

import codecs
import csv
import io
import re
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from stsrgl.data.reading.header import HEAD_ROWS, find_header
from stsrgl.data.reading.outcome import Ambiguous, Log, NoRows
from stsrgl.data.reading.sheet import Column, Sheet, check_fields
from stsrgl.data.reading.sources import damaged
from stsrgl.data.reading.vocabulary import cell_kind, is_comment
from stsrgl.errors import InputError
from stsrgl.phrases import counted, listed, quoted

SEPARATORS = {",": ",", ";": ";", "tab": "\t", "|": "|", "space": " "}
# Among mostly digits, further code pages cannot be told apart and would garble these.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_HEAD_BYTES = 2_000_000
_LONGEST_LINE = 1_000_000
# Past this size, even a list of where the lines end could exhaust the memory.
_COUNTED_FIRST = 100_000_000


def read_delimited(data: bytes, log: Log) -> Sheet:
    data = _as_utf8(data, log)
    if b"\r" in data:
        data = re.sub(rb"\r+\n?", b"\n", data) if b"\r\r\n" in data else data
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        raise InputError("This is not a table, or it is damaged: it holds binary data.")
    comments = _leading_comments(data)
    separator = _separator(data, comments, log)
    if separator == " ":
        data = re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]+", b" ", data))
    elif separator.encode() + b' "' in data[:_HEAD_BYTES]:
        # Arrow takes a quote for one only at the very start of a cell.
        cell_start = rb'("[^"]*")|(?<=%s) +(?=")' % re.escape(separator.encode())
        data = re.sub(cell_start, rb"\1", data)
    rows, ends = _first_rows(
        data, separator, HEAD_ROWS + max(log.options.header_row or 0, comments)
    )
    if separator == " " and comments < len(rows):
        width = len(rows[comments])
        rows[:comments] = [_as_comment(row, width) for row in rows[:comments]]
    header = find_header(rows, log)
    if separator == " " and "" in header.units:  # Spaces do not show which columns have none.
        header = replace(header, units=[""] * len(header.units))
    skipped = ends[header.start - 1] if header.start else 0
    table, numbers = _parse(data, skipped, separator, len(header.names), log)
    columns = [
        Column.of_text(name, cells.combine_chunks(), unit)
        for name, cells, unit in zip(header.names, table.columns, header.units, strict=True)
    ]
    return Sheet(columns, numbers, separator)


def _as_utf8(data: bytes, log: Log) -> bytes:
    encoding = log.options.encoding
    if not encoding:
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
        if (best := matches.best()) is None:
            raise Ambiguous("This is not a table, or its text encoding is unusual.", "encoding")
        encoding = best.encoding
        # Any bytes pass for cp1252, but hardly any pass for UTF-8 by chance.
        if encoding in ("utf_8", "cp1252") and any(m.encoding == "utf_8" for m in matches):
            return data.removeprefix(codecs.BOM_UTF8)
        log.note(f"Read the text as {encoding}. If names look wrong, change that.", "encoding")
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be read as {encoding}: {error}.") from error


def _head_lines(data: bytes) -> list[str]:
    return data[:_HEAD_BYTES].decode(errors="ignore").split("\n", 10 * HEAD_ROWS)[:-1]


def _leading_comments(data: bytes) -> int:
    """How many lines at the top are comments or empty."""
    lines = _head_lines(data)
    return len(list(takewhile(lambda line: is_comment(line) or not line.strip(), lines)))


def _as_comment(words: list[str], width: int) -> list[str]:
    """Split at spaces, a comment would pass for a row. It stays split if it may hold the names."""
    names = words[1:] if words and len(words[0]) == 1 else words
    fits = len(names) == width and all(cell_kind(name) == "text" for name in names)
    return [f"# {names[0]}", *names[1:]] if fits else [" ".join(words)]


def _separator(data: bytes, comments: int, log: Log) -> str:
    if given := log.options.separator:
        separator = {**SEPARATORS, "\\t": "\t"}.get(given, given)
        if len(separator.encode()) != 1 or separator in '"\r\n\0':
            raise InputError(f"The separator must be one character, tab or space, not {given!r}.")
        return separator
    lines = _head_lines(data + b"\n" if len(data) < _HEAD_BYTES else data)[comments:][:HEAD_ROWS]
    # The top is most likely to be titles, and the time taken grows with the kinds of punctuation.
    lines = [re.sub(r'"[^"]*"', "x", line.strip(" ")[:600]) for line in lines if line.strip()][-30:]
    lines = [re.sub(r"[^\w\s,;|.:/+-]", "x", line) for line in lines]
    # Under a long preamble, a short table is outnumbered.
    numeric = [line for line in lines if sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))]
    lines = numeric if 2 <= len(numeric) < len(lines) / 2 else lines
    # Spaces abound within dates and names, so they separate only where nothing else could.
    common = [m for m in SEPARATORS.values() if 2 * sum(m in line for line in lines) >= len(lines)]
    marks = [mark for mark in common if mark != " "] or common or [","]
    separator = marks[0] if len(marks) == 1 or not lines else _likeliest(marks, lines)
    if separator != ",":
        name = next(name for name, mark in SEPARATORS.items() if mark == separator)
        log.note(f"Split the columns at each {quoted(name)}.", "separator")
    return separator


def _likeliest(marks: list[str], lines: list[str]) -> str:
    from clevercsv import Detector  # Slow to import, and most files leave no choice.

    with damaged("text file"):
        dialect = Detector().detect("\n".join(lines), delimiters=marks)
    if dialect is None or not dialect.delimiter:
        raise ask_separator("It is unclear what separates the columns.")
    return str(dialect.delimiter)


def ask_separator(cause: str) -> Ambiguous:
    return Ambiguous(cause, "separator", dict.fromkeys(SEPARATORS, ""))


def _first_rows(data: bytes, separator: str, count: int) -> tuple[list[list[str]], list[int]]:
    """The first rows as trimmed cells, and the line on which each ends."""
    head = data if len(data) <= _HEAD_BYTES else data[: data.rfind(b"\n", 0, _HEAD_BYTES) + 1]
    if data and not head:
        raise InputError("This is not a table: its first line is megabytes long.")
    reader = csv.reader(io.StringIO(head.decode()), delimiter=separator)
    rows, ends = [], []
    with damaged("text file"):
        for row in islice(reader, count):
            check_fields(1, len(row))
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
    return rows, ends


def _parse(
    data: bytes, skipped: int, separator: str, width: int, log: Log
) -> tuple[pa.Table, np.ndarray]:
    """All cells below the first `skipped` lines as text, and each row's line number."""
    if len(data) > _COUNTED_FIRST:
        check_fields(data.count(b"\n"), width)
    ends = np.append(_positions(data, "\n"), len(data))
    check_fields(len(ends) - 1, width)
    lengths = np.diff(ends, prepend=-1) - 1
    if not lengths[skipped:].any():
        raise NoRows
    if lengths.max() > _LONGEST_LINE:
        raise InputError(f"Line {lengths.argmax() + 1} is too long to be a row of a table.")
    start = int(ends[skipped - 1]) + 1 if skipped else 0
    names = [str(j) for j in range(width)]
    block = max(1 << 20, 50 * int(lengths.max()))
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    with damaged("text file"):
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                # In a single column, an empty line is a gap.
                ignore_empty_lines=width > 1,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,  # Decoding has checked that.
            ),
        )
    count = len(table) + len(uneven)
    lines = np.flatnonzero((lengths[skipped:] > 0) | (width == 1))
    lines += skipped + 1
    if count < len(lines) - (width == 1):
        lines = _row_starts(data, ends, lines, count)
    lines = lines[:count]
    if uneven:
        table = _with_uneven_rows(table, uneven, lines, separator, data.endswith(b"\n"), log)
    return table, lines


def _positions(data: bytes, character: str) -> np.ndarray:
    """Searched in pieces, so as to need no second array of the file's size."""
    codes, piece = np.frombuffer(data, np.uint8), 1 << 20
    starts = range(0, len(data) + 1, piece)
    found = [at + np.flatnonzero(codes[at : at + piece] == ord(character)) for at in starts]
    return np.concatenate(found)


def _row_starts(data: bytes, ends: np.ndarray, lines: np.ndarray, count: int) -> np.ndarray:
    """Leave out the lines that continue a quoted cell, and refuse a quote that swallows rows."""
    quotes = _positions(data, '"')
    before = np.searchsorted(quotes, np.append(0, ends)[lines - 1])
    outside = (before - before[0]) % 2 == 0
    if outside.sum() != count or (len(quotes) - before[0]) % 2:
        line = lines[max(outside.argmin() - 1, 0)]
        raise InputError(f"A quotation mark in row {line} is never closed. Correct that row.")
    return lines[outside]


def _with_uneven_rows(
    table: pa.Table,
    uneven: dict[int, str],
    lines: np.ndarray,
    separator: str,
    ends_whole: bool,
    log: Log,
) -> pa.Table:
    """Put back the rows that have too few cells, or too many empty ones."""
    width, padded, short, remarks = table.num_columns, [], [], []
    # After a column of text, a word too many may have been pushed there by a decimal comma.
    ends_in_numbers = Column.of_text("", table.columns[-1].combine_chunks()).kind != "text"
    for place, text in uneven.items():
        with damaged("text file"):
            cells = next(csv.reader([text], delimiter=separator), [])
        kinds = [cell_kind(cell.strip()) for cell in cells]
        is_data = text[:1].isdigit() or "date" in kinds or kinds.count("number") > 1
        if len(cells) > width and any(map(str.strip, cells[width:])):
            remark = " ".join(cells[width:])
            is_remark = kinds[width - 1] != "text" and not re.search(r"\d", remark)
            if not is_data:
                cells = [text]
            elif is_remark and ends_in_numbers and len(table):
                remarks.append(remark)
            else:
                raise InputError(
                    f"Row {lines[place]} has {len(cells)} cells under {counted(width, 'name')}: "
                    f"{quoted(text)}. Correct that row, or set the separator or the header row."
                )
        elif len(cells) < width and is_data:
            short.append(place)
        padded.append((cells + [""] * width)[:width])
    if short == [len(lines) - 1] and not ends_whole:
        raise InputError(
            f"The file is cut short in the middle of row {lines[-1]}. "
            "Download it again, or delete that row."
        )
    if short and separator == " ":
        raise InputError(
            f"Row {lines[short[0]]} has too few cells, and spaces do not show which are absent. "
            "Write NA for each gap."
        )
    if remarks:
        log.note(
            f"Left out the remark at the end of {counted(len(remarks), 'row')}: "
            f"{listed(dict.fromkeys(remarks))}."
        )
    if short:
        log.note(f"Took the absent last cells of {counted(len(short), 'short row')} as gaps.")
    extra = pa.table([pa.array(cells) for cells in zip(*padded, strict=True)], table.column_names)
    is_uneven = np.zeros(len(lines), dtype=bool)
    is_uneven[list(uneven)] = True
    places = np.argsort(is_uneven, kind="stable")
    return pa.concat_tables([table, extra]).take(np.argsort(places))
