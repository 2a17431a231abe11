import runpy
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import stsrgl
from stsrgl.cli import main

NAMES = ["=1+1", "007", "<b>x</b>", "NA", "e"]
QUICK = ("--correction", "false", "--lags", "1")


def faulty_table():
    rng = np.random.default_rng(0)
    values = 20 + 3 * rng.normal(size=(200, 1)) + 0.3 * rng.normal(size=(200, 5))
    index = pd.date_range("2024-01-01", periods=200, freq="h", name="time")
    table = pd.DataFrame(values.round(2), index, NAMES)
    table.iloc[24, 0] += 20
    table.iloc[48:73, 1] += 4
    table.iloc[[3, 60], 1] = np.nan
    return table


TABLE = faulty_table()
STEP = TABLE["007"].iloc[48:73].dropna()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("in.csv")


def fill(*words):
    return main(["fill", "in.csv", *words])


def marks(*words):
    assert fill("--filled-cells", "cells.csv", "--method", "interpolation", *words) == 0
    return pd.read_csv("cells.csv", index_col=0).to_numpy()


def test_every_export_marks_an_accepted_fault_apart_from_a_gap(capsys):
    assert fill("--faults", "faults.csv", *QUICK) == 0
    assert "Found 2 likely faults" in capsys.readouterr().err
    heading, _spike, step = Path("faults.csv").read_text().splitlines()
    Path("faults.csv").write_text(f"{heading}\n{step}\n")
    accept = "--accept-faults", "faults.csv"
    assert fill(*accept, "--all", "out", "--long", "-o", "long.xlsx", *QUICK) == 0

    for name in ("filled", "intervals"):
        rows = pd.read_csv(f"out/{name}.csv").query("fault")
        assert list(rows["reading"]) == list(STEP)
        assert np.allclose(rows["value"], rows["reading"] - 4, atol=1.5)
    cells = pd.read_csv("out/filled-cells.csv")["filled"]
    assert cells.value_counts().to_dict() == {0: 974, 1: 2, 2: 24}
    means = pd.read_csv("out/means.csv").query("kind == 'all'")
    assert list(means["refilled"]) == [0, 24, 0, 0, 0]
    listed = pd.read_csv("out/faults.csv")
    assert listed[["kind", "refilled"]].to_numpy().tolist() == [["step", True], ["spike", False]]
    values = [row[2] for row in openpyxl.load_workbook("long.xlsx").active.iter_rows(min_row=2)]
    colours = pd.Series([cell.fill.fgColor.rgb for cell in values])
    assert pd.crosstab(colours, cells).astype(bool).to_numpy().sum() == colours.nunique() == 3
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert "Accepted 1 fault. Found 1 other likely fault" in report
    assert "<h3>007: step of +" in report
    saved = stsrgl.load("out/run.stsrgl")
    assert np.array_equal(saved.original, TABLE, equal_nan=True)
    assert runpy.run_path("out/snippet.py")["filled"].equals(saved.filled)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("times", ["hours", "zoned", "steps"])
def test_a_list_of_faults_comes_back_as_it_was_written(suffix, times):
    index = {
        "hours": TABLE.index,
        "zoned": pd.date_range("2024-03-29", periods=200, freq="h", tz="Europe/Rome", name="time"),
        "steps": pd.RangeIndex(1, 201, name="step"),
    }
    TABLE.set_axis(index[times]).to_csv("in.csv")
    assert (marks("--faults", f"faults{suffix}") < 2).all()
    rows, columns = np.nonzero(marks("--accept-faults", f"faults{suffix}") == 2)
    assert list(rows) == [24, *range(48, 60), *range(61, 73)]
    assert list(columns) == [0] + [1] * 24


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("sensor,start,end,kind,size\n", 0),
        ("sensor,start,end,kind,size\n,,,,\n", 0),
        ("sensor;start;end;kind;size\n7;03.01.2024 00:00;03.01.2024 05:00;step;4,1\n", 6),
        ("Sensor,Start,End\nNA,2024-01-02,2024-01-03\ne,2024-01-02,2024-01-02\n", 26),
    ],
)
def test_an_edited_list_is_understood(text, count):
    Path("faults.csv").write_text(text)
    assert (marks("--accept-faults", "faults.csv") == 2).sum() == count


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sensor,start,end\nz,2024-01-02,2024-01-03\n", "sensor 'z'"),
        ("sensor,start,end\ne,2023-01-02,2023-01-03\n", "covers no row"),
        ("sensor,start,end\ne,2024-01-02,\n", "faults.csv: '' is no time"),
        ("sensor,start,end\ne,1/2/2024,1/3/2024\n", "Write the dates as"),
        ("a,b\n1,2\n", "needs the columns sensor, start and end"),
    ],
)
def test_a_list_that_does_not_fit_the_table_is_refused(text, message, capsys):
    Path("faults.csv").write_text(text)
    assert fill("-o", "out.csv", "--accept-faults", "faults.csv") != 0
    assert message in capsys.readouterr().err
    assert not Path("out.csv").exists()


def test_the_edited_list_is_never_overwritten(capsys):
    Path("faults.csv").write_text("sensor,start,end\n")
    assert fill("--faults", "faults.csv", "--accept-faults", "faults.csv") != 0
    assert "never replaced" in capsys.readouterr().err


def test_a_saved_model_refills_accepted_faults():
    assert fill("--faults", "faults.csv", "--save", "run.stsrgl", *QUICK) == 0
    again = "--model", "run.stsrgl", "--accept-faults", "faults.csv", "--snippet", "again.py"
    assert fill(*again) == 0
    assert runpy.run_path("again.py")["replaced"].count().sum() == 25


@pytest.mark.parametrize("more", [(), ("--accept-faults", "step.csv"), ("--quantity", "007=angle")])
def test_faults_alone_are_those_of_a_whole_run_and_need_no_fit(more, monkeypatch):
    Path("step.csv").write_text("sensor,start,end\n007,2024-01-03 00:00,2024-01-04 00:00\n")
    assert fill("--faults", "whole.csv", "-o", "out.csv", *more, *QUICK) == 0
    monkeypatch.delattr(stsrgl.api, "stream")
    assert fill("--faults", "alone.csv", *more) == 0
    assert Path("alone.csv").read_text() == Path("whole.csv").read_text()
    # An angle can only stick.
    assert ("step" in Path("alone.csv").read_text()) == (not more)
