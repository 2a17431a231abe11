"""Seeded property tests and a fuzzer. Set STSRGL_FUZZ to the number of cases for a longer run."""

import os
import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stsrgl.data.reading import Ambiguous
from stsrgl.errors import InputError
from stsrgl.export import formats, tables
from tests.data.reading.made_files import (
    assert_same,
    at_times,
    columns_of,
    daily,
    epa_yearly,
    opened,
    written,
)
from tests.data.reading.test_formats import FILES
from tests.data.reading.test_text import SAVED_AS

CASES = int(os.environ.get("STSRGL_FUZZ", "400"))
seeded = settings(max_examples=CASES // 8, derandomize=True, deadline=None, database=None)

NAMES = ["a", "007", "7", "1.50", "=1+1", "-x", "<b>x</b>", "![](x)", "a,b", "a;b", 'say "x"']
NAMES += ["NA", "北京", "Köln", "two words", "T", "2020", "value", "id", "x", "#1", "it's"]


@st.composite
def networks(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True))
    steps = draw(st.integers(3, 40))
    step = draw(st.sampled_from([None, "250ms", "s", "10min", "h", "D", "W", "MS", "ME", "YS"]))
    index = pd.Index(np.arange(steps), name="step")
    if step:
        start, zone = (
            draw(st.dates()).replace(day=1, year=1990),
            draw(st.sampled_from([None, "UTC"])),
        )
        index = pd.date_range(start, periods=steps, freq=step, tz=zone, name="time", unit="us")
    values = rng.normal(size=(steps, len(names))) * 10.0 ** draw(st.integers(-12, 12))
    values[rng.random(values.shape) < draw(st.sampled_from([0, 0.3]))] = np.nan
    values[[0, -1]] = rng.normal(size=len(names))
    return pd.DataFrame(values, index, names)


@seeded
@given(networks(), st.booleans())
def test_what_fill_writes_reads_back_the_same(table, long):
    shaped = tables.long(table, value=table.to_numpy()) if long else tables.wide(table)
    assert_same(opened(written(lambda file: formats.write_csv(shaped, file))).values, table)


@seeded
@given(
    networks(),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "NA", "NaN", "-"]),
    st.sampled_from(["", "A title\n\n"]),
    st.sampled_from([1, -1]),
)
def test_no_mix_of_habits_changes_a_table(table, marks, encoding, gap, title, order):
    text = title + table[::order].to_csv(sep=marks[0], decimal=marks[1], na_rep=gap)
    assert_same(opened(text.encode(encoding)).values, table)


@seeded
@given(
    st.lists(
        st.from_regex(r"-?[0-9]{1,20}\.[0-9]{4,25}(e-?[0-9]{1,2})?", fullmatch=True), min_size=1
    )
)
def test_readings_are_rounded_as_python_rounds_them(cells):
    expected = {"a": [float(cell) for cell in cells]}
    assert columns_of(daily(a=cells), missing="none") == expected
    assert columns_of(daily(";", a=cells).replace(".", ","), missing="none") == expected


@seeded
@given(
    st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()),
    st.integers(1, 40),
    st.booleans(),
)
def test_dates_with_slashes_are_read_rightly_or_asked_about(start, days, day_first):
    index = pd.date_range(start, periods=days)
    content = at_times(index.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y"))
    if index.day.max() <= 12 and (index.day != index.month).any():
        with pytest.raises(Ambiguous):
            opened(content)
    else:
        assert opened(content).values.index.equals(index)


SEEDS = [
    *SAVED_AS.values(),
    *FILES.values(),
    *(path.read_bytes() for path in sorted(Path(__file__).with_name("cases").iterdir())),
    epa_yearly(),
    written(np.savez, y=np.ones((3, 20)) * 2.5, mask=np.ones((3, 20)), names=list("abc")),
    at_times(pd.date_range("2021-10-30", periods=9, freq="7h", tz="Europe/Berlin")),
    at_times(pd.date_range("2021-01-31", periods=5, freq="ME").strftime("%d/%m/%y")),
    at_times([1614556800, 1614556860, 1614556980]),
    "year,month,day,hour,a\n2020,1,2,3,4\n2020,1,2,4,5\n2020,1,2,5,-999\n",
    "Date;Time;a\n13.03.2021;18.00.00;1,5\n13.03.2021;19.00.00;2\n",
    "t,site,parameter,unit,lat,lon,value\n1,a,o3,ppm,1,2,3\n2,a,o3,ppm,1,2,4\n1,b,no,ppm,2,2,5\n",
    "country,2019,2020,2021\nx,1,2,3\ny,4,,6\n",
]
PIECES = [
    *(b'"', b",", b";", b"\t", b"\n", b"\r", b" ", b".", b"-", b"/", b":", b"0", b"9", b"\0"),
    *(b"\xff", b"NA", b"1e308", b"-9999", b"Z", b"+02:00", b" PM", b"9999-12-31", b"0001-01-01"),
    *(b"time", b"value", b"sensor", b"year", b"Jan", b"99999999999999999999", "٣²".encode()),
]
OPTIONS = [
    *[{}] * 12,
    *({"layout": layout} for layout in ("wide", "long", "transposed")),
    *({"time_step": step} for step in ("none", "B", "QS", "1h", "1W")),
    *({"time_columns": names} for names in ("none", "time", "007", ["time", "007"], "sensor")),
    *({"timezone": "Europe/Berlin"}, {"timezone": "none"}, {"date_order": "year-first"}),
    *({"decimal": "comma"}, {"missing": "text"}, {"header_row": 0}, {"header_row": 2}),
    *({"separator": "space"}, {"sensor_columns": "time"}, {"keep_columns": "sensor"}),
    *({"variable": "all"}, {"repeats": "sum"}),
]


def mutated(case):
    rng = random.Random(case)
    seed = rng.choice(SEEDS)
    data = seed.encode() if isinstance(seed, str) else seed
    if rng.random() < 0.3:
        data = b"\n".join(data.split(b"\n")[: rng.randrange(1, 6)])
    for _ in range(rng.randrange(4)):
        at = rng.randrange(min(len(data), rng.choice([80, 10_000])) + 1)
        piece = rng.choice([*PIECES, b"", rng.randbytes(2), data[at : at + 40]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, len(piece), 12]) :]
    return data, rng.choice(OPTIONS)


def check_case(case):
    data, options = mutated(case)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            values = opened(data, **options).values
        except InputError as error:
            assert 10 < len(str(error)) < 1500
            return False
    assert values.index.is_monotonic_increasing
    assert values.index.is_unique
    assert values.columns.is_unique
    assert not np.isinf(values.to_numpy()).any()
    return True


def test_damaged_input_gives_a_sound_table_or_a_sentence():
    readable = [check_case(case) for case in range(CASES)]
    assert 0.2 < np.mean(readable) < 0.8
