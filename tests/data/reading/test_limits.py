import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from scipy.io import savemat

from stsrgl import tables
from stsrgl.data.reading import read, sheet, sources
from stsrgl.errors import InputError
from tests.data.reading.made_files import as_long, network, opened, written, zipped

TABLE = network()
TEXT = TABLE.to_csv().encode()
FORMS = {
    "wide": TEXT,
    "long": as_long(TABLE).to_csv(index=False),
    "absent steps": TABLE.drop(TABLE.index[5:15]).to_csv(),
    "parquet": written(TABLE.to_parquet),
    "matrix": written(np.savez, x=TABLE),
}


@pytest.mark.parametrize(
    ("module", "limit", "size", "content"),
    [
        (sources, "MAX_BYTES", len(TEXT), TEXT),
        (sources, "MAX_UNPACKED_BYTES", len(TEXT), gzip.compress(TEXT)),
        (sources, "MAX_UNPACKED_BYTES", 2 * len(TEXT), zipped({"a.csv": TEXT, "b.csv": TEXT})),
        (sources, "MAX_UNPACKED_BYTES", 8 * 90, written(savemat, {"x": TABLE.to_numpy()})),
        (sources, "MAX_FILES", 2, zipped({"a.csv": TEXT, "b.csv": TEXT})),
        (sheet, "MAX_FIELDS", 31 * 4, TEXT),
        *((tables, "MAX_SENSORS", 3, content) for content in FORMS.values()),
        *((tables, "MAX_CELLS", 90, content) for content in FORMS.values()),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_input_at_a_limit_is_read_and_past_it_is_refused(monkeypatch, module, limit, size, content):
    monkeypatch.setattr(module, limit, size)
    assert opened(content).values.shape == (30, 3)
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(InputError, match="limit"):
        opened(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_a_bomb_is_refused_without_being_unpacked_into_memory(monkeypatch, pack):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 10_000_000)
    bomb = pack(b"0," * 10_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to more"):
        opened(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_archives_within_archives_end():
    content = TEXT
    for _ in range(6):
        content = zipped({"inner.zip": content})
    with pytest.raises(InputError, match="archives within"):
        opened(content)


def test_one_far_cell_in_a_workbook_does_not_allocate_the_rectangle():
    def write(file):
        with xlsxwriter.Workbook(file) as book:
            cells = book.add_worksheet()
            cells.write(0, 0, 1)
            cells.write(1_000_000, 9_000, 1)

    with pytest.raises(InputError, match="limit"):
        opened(written(write))


def test_a_sparse_long_file_is_refused_before_its_table_is_made():
    days = pd.date_range("2000-01-01", periods=8000)
    rows = pd.DataFrame({"time": days, "sensor": [f"s{i}" for i in range(8000)], "value": 1.5})
    with pytest.raises(InputError, match="past the limit"):
        opened(rows.to_csv(index=False))


def test_a_path_that_is_no_file_gets_a_sentence(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot open"):
            read(path)
    for nonsense in (TABLE.to_numpy(), [], None):
        with pytest.raises(InputError, match="Give the path"):
            read(nonsense)


@pytest.mark.parametrize(
    "options",
    [
        {"colour": "red"},
        {"decimal": "dot"},
        {"timezone": "../../etc"},
        {"time_step": "fortnight"},
        {"encoding": "klingon"},
        {"separator": "::"},
        {"header_row": 99},
        {"time_columns": "when"},
        {"ignore_columns": "Oslo"},
    ],
)
def test_a_wrong_option_is_named(options):
    ((name, value),) = options.items()
    with pytest.raises(InputError, match=f"{name}|{value}"):
        opened(TEXT, **options)
