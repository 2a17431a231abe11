"""The rows of an edge list as text, from whichever program wrote it."""

import csv
import io
import re
from collections.abc import Collection
from xml.etree.ElementTree import ParseError

from charset_normalizer import from_bytes

from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.data.reading.sheet import clean_name
from stsrgl.errors import InputError

Rows = list[list[str]]

_BINARY_TABLES = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # Parquet, and both kinds of Excel
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t| "
_SAMPLE_LINES, _MOST_WORDS_IN_A_NAME = 50, 8
# networkx ends each line with the edge's attributes, as in {'weight': np.float64(0.5)}.
_ATTRIBUTES = re.compile(r"\{(?:'.*)?\}\s*$")
_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")


def rows_of(data: bytes, sensors: Collection[str]) -> Rows:
    """Every row that is not blank, the first included: only `sensors` tell if it is a header."""
    if data.startswith(_BINARY_TABLES):
        rows = _from_table(data)
    elif (decoded := from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()) is None:
        raise InputError("The edge list is not text. Save it as CSV in UTF-8.")
    elif re.match(r"<(\?xml|graphml|gexf)", text := str(decoded).lstrip("\ufeff \r\n")):
        rows = _from_xml(data, "<gexf" in text, sensors)
    else:
        rows = _from_text(text, sensors)
    return [row for row in rows if any(row)]


def _from_table(data: bytes) -> Rows:
    try:
        sheet = open_sheet(data, Log(ReadOptions(header_row=1)))
    except Ambiguous as doubt:
        raise InputError(f"{doubt.cause} Save the edge list as CSV in UTF-8.") from doubt
    if sheet.rows[0] > 2:  # the reader takes a second row of words for units, and passes over it
        raise InputError("Row 2 of the edge list is not an edge like the others. Correct it.")
    columns: Rows = []
    for number, column in enumerate(sheet.columns, start=1):
        codes, texts = column.labels
        first = column.name.removesuffix(f" ({number})")  # which the reader adds to a repeat
        first = first if first in (each[0] for each in columns) else column.name
        columns.append([first, *(clean_name(texts[code]) for code in codes)])
    return [list(row) for row in zip(*columns, strict=True)]


def _from_xml(data: bytes, is_gexf: bool, sensors: Collection[str]) -> Rows:
    import networkx as nx  # slow to import

    try:
        graph = (nx.read_gexf if is_gexf else nx.read_graphml)(io.BytesIO(data))
    except (ParseError, nx.NetworkXError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"This XML is no readable GraphML or GEXF file: {error}.") from error
    labels = graph.nodes(data="label")
    name = {node: str(label if label in sensors else node) for node, label in labels}
    kind = "directed" if graph.is_directed() else "undirected"
    rows = [["source", "target", "weight", "type"]]
    for source, target, known in graph.edges(data=True):
        # An exported arrow has a weight for each lag, and only the first lag is scored.
        weight = known.get("signed_weight", known.get("weight", 1))
        weight = known.get("lag_1", 0) if "lag" in known else weight
        rows.append([name[source], name[target], str(weight), kind])
    return rows


def _from_text(text: str, sensors: Collection[str]) -> Rows:
    """Split by whichever separator turns up the most sensors."""
    lines = [
        _ATTRIBUTES.sub(_weight_in, line).strip(" ")
        for line in text.splitlines()
        if not re.match(r"[#%] ", line)
    ]

    def sensors_found(separator: str) -> tuple[int, int]:
        cells = [cell for row in _split(lines[:_SAMPLE_LINES], separator, sensors) for cell in row]
        return sum(cell in sensors for cell in cells), len(cells)

    return _split(lines, max(_SEPARATORS, key=sensors_found), sensors)


def _weight_in(attributes: re.Match[str]) -> str:
    weight = _WEIGHT.search(attributes[0])
    return weight[1] if weight else "1"


def _split(lines: list[str], separator: str, sensors: Collection[str]) -> Rows:
    try:
        parsed = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"The edge list cannot be read: {error}.") from error
    rows = [[clean_name(cell) for cell in row] for row in parsed]
    return [_rejoined(row, sensors) for row in rows] if separator == " " else rows


def _rejoined(words: list[str], sensors: Collection[str]) -> list[str]:
    """networkx does not quote a name such as New York."""
    cells, at = [], 0
    while at < len(words):
        ends = range(min(at + _MOST_WORDS_IN_A_NAME, len(words)), at, -1)
        end = next((end for end in ends if " ".join(words[at:end]) in sensors), at + 1)
        cells.append(" ".join(words[at:end]))
        at = end
    return cells
