import bz2
import gzip
import json
import struct

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from scipy.io import savemat

from stsrgl.data.reading import Ambiguous
from stsrgl.errors import InputError
from tests.data.reading.made_files import (
    as_long,
    assert_same,
    columns_of,
    network,
    opened,
    upload,
    written,
    zipped,
)

TABLE = network().round(6)
MATRIX = np.random.default_rng(0).normal(size=(40, 4))
SEEN = np.random.default_rng(1).random(MATRIX.shape) < 0.4
GAPPY = np.where(SEEN, MATRIX, np.nan)

FILES = {
    "gzip": gzip.compress(TABLE.to_csv().encode()),
    "bzip2": bz2.compress(TABLE.to_csv().encode()),
    "zip": zipped({"a/table.csv": TABLE.to_csv(), "__MACOSX/a/._table.csv": b"\0\5"}),
    "excel": written(TABLE.to_excel),
    "excel, offset": written(TABLE.to_excel, startrow=2, startcol=1),
    "excel, long": written(as_long(TABLE).to_excel, index=False),
    "zipped excel": zipped({"table.xlsx": written(TABLE.to_excel)}),
    "parquet": written(TABLE.to_parquet),
    "parquet, periods": written(TABLE.to_period().to_parquet),
    "parquet, long": written(as_long(TABLE).astype({"sensor": "category"}).to_parquet),
    "npz": written(np.savez, x=TABLE.T, time=TABLE.index, names=list(TABLE)),
}


@pytest.mark.parametrize("form", FILES)
def test_a_format_is_told_by_its_content(form):
    assert_same(opened(FILES[form]).values, TABLE)


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize("share", [0.2, 0.6, 0.98])
def test_a_truncated_file_is_refused(form, share):
    with pytest.raises(InputError, match="cut short"):
        opened(FILES[form][: int(share * len(FILES[form]))])


def test_the_sheet_with_the_data_is_chosen_and_another_can_be():
    def write(file):
        with pd.ExcelWriter(file) as book:
            pd.DataFrame({"notes": ["made in", 2021]}).to_excel(book, sheet_name="About")
            TABLE.to_excel(book, sheet_name="Raw")
            (2 * TABLE).to_excel(book, sheet_name="Doubled")

    assert_same(opened(written(write)).values, TABLE)
    assert_same(opened(written(write), sheet="Doubled").values, 2 * TABLE)


def test_a_workbook_may_mix_stored_numbers_with_text_and_split_date_from_time():
    times = pd.date_range("2021-03-01 23:00", periods=3, freq="h")
    frame = pd.DataFrame({"Date": times.date, "Time": times.time, "a": [1.234, "-", 5]})
    content = written(frame.assign(b=["1,5", "2,5", "3"]).to_excel, index=False)
    assert columns_of(content) == {"a": [1.234, None, 5], "b": [1.5, 2.5, 3]}
    assert opened(content).values.index.equals(times)


@pytest.mark.parametrize(
    "content",
    [
        written(np.save, GAPPY),
        written(np.savez, data=GAPPY, graph=np.ones((4, 4)) / 3),
        written(np.savez_compressed, data=MATRIX, missing=~SEEN),
        written(np.savez, data=np.where(SEEN, MATRIX, 0), mask=~SEEN),
        written(savemat, {"Y": (MATRIX * SEEN).T, "Mask": SEEN.T * 1.0}, do_compression=True),
    ],
    ids=range(5),
)
def test_a_matrix_is_turned_and_masked_as_its_file_shows(content):
    np.testing.assert_array_equal(opened(content).values, GAPPY)


def test_a_mask_that_could_mean_either_is_asked_about():
    content = written(np.savez, data=MATRIX, mask=SEEN)
    with pytest.raises(Ambiguous, match="mask_marks"):
        opened(content)
    np.testing.assert_array_equal(opened(content, mask_marks="readings").values, GAPPY)
    np.testing.assert_array_equal(opened(content, mask="none").values, MATRIX)


def test_a_nearly_square_matrix_is_asked_about():
    content = written(np.savez, data=MATRIX[:3])
    with pytest.raises(Ambiguous, match="either way"):
        opened(content)
    assert opened(content, layout="transposed").values.shape == (4, 3)


def test_another_matrix_can_be_picked():
    content = written(savemat, {"a": MATRIX, "b": GAPPY, "names": ["n", "e", "s", "w"]})
    values = opened(content, variable="b").values
    np.testing.assert_array_equal(values, GAPPY)
    assert list(values) == ["n", "e", "s", "w"]


def test_a_matlab_file_that_would_crash_scipy_gets_a_sentence():
    content = bytearray(written(savemat, {"Y": MATRIX}))
    content[176] = 0  # The type of the matrix's numbers.
    with pytest.raises(InputError, match="damaged"):
        opened(bytes(content))


def test_pickled_arrays_are_never_loaded(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="no matrix"):
        opened(written(np.savez, data=np.array([[Marker()]])))
    assert not (tmp_path / "ran").exists()


POINTS = {"Zürich": (8.5, 47.5), "007": (7.0, 50.0), "São Paulo": (-46.5, -23.5)}


def geoparquet(rows, shapes, **about):
    geo = {"primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB", **about}}}
    table = pa.Table.from_pandas(rows, preserve_index=False).append_column("geometry", [shapes])
    table = table.replace_schema_metadata({"geo": json.dumps(geo)})
    return written(lambda file: pyarrow.parquet.write_table(table, file))


@pytest.mark.parametrize(
    ("shape", "about", "axes"),
    [
        (lambda x, y: struct.pack("<BIdd", 1, 1, x, y), {}, ["longitude", "latitude"]),
        (lambda x, y: struct.pack(">BIddd", 0, 1001, x, y, 9), {}, ["longitude", "latitude"]),
        (lambda x, y: {"x": x, "y": y}, {"encoding": "point"}, ["longitude", "latitude"]),
        (
            lambda *xy: struct.pack("<BIdd", 1, 1, *xy),
            {"crs": {"type": "ProjectedCRS"}},
            ["x", "y"],
        ),
    ],
)
def test_the_points_of_a_geoparquet_file_are_coordinates(shape, about, axes):
    rows = as_long(TABLE)
    inside = opened(geoparquet(rows, [shape(*POINTS[name]) for name in rows["sensor"]], **about))
    places = geoparquet(
        pd.DataFrame({"id": [*POINTS]}), [shape(*p) for p in POINTS.values()], **about
    )
    for reading in (inside, opened(TABLE.to_csv(), coordinates=upload(places))):
        assert_same(reading.values, TABLE)
        assert reading.dataset.nodes.loc["São Paulo", axes].tolist() == [-46.5, -23.5]


def test_other_shapes_are_left_out():
    line = struct.pack("<BII4d", 1, 2, 2, 8.1, 47.3, 8.2, 47.4)
    assert_same(opened(geoparquet(TABLE.reset_index(), [line] * len(TABLE))).values, TABLE)
