import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    values = 8 + rng.normal(size=(80, 1)) + 0.3 * rng.normal(size=(80, 4))
    names = ["Quay/ph", "Hill/ph", "Quay/oxygen", "Hill/oxygen"]
    table = pd.DataFrame(values, pd.date_range("2024-01-01", periods=80, name="time"), names)
    table.mask(rng.random(values.shape) < 0.1).to_csv("in.csv")


def test_given_quantities_reach_the_summary_the_report_the_snippet_and_the_saved_run(capsys):
    given = "--quantity ph=0..14 --quantity Hill/oxygen=unbounded --limit ph=9 --limit oxygen=7"
    assert main(f"fill in.csv --all out {given}".split()) == 0
    assert '"Quay/ph", "Hill/ph": bounded, 0 to 14. Set by you.' in capsys.readouterr().err
    assert "<td>bounded, 0 to 14</td><td>2</td>" in Path("out/report.html").read_text()
    saved = stsrgl.load("out/run.stsrgl")
    repeated = runpy.run_path("out/snippet.py")["fit"]
    for fit in (saved, repeated, stsrgl.fit(saved.table)):
        assert fit.quantities["upper"].tolist() == [14, 14, np.inf, np.inf]
        assert fit.quantities.loc["Hill/oxygen", "kind"] == "unbounded"
    limits = pd.read_csv("out/means.csv").groupby("sensor", sort=False)["limit"].first()
    assert limits.tolist() == [9, 9, 7, 7]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--quantity angle", "must be like wind=angle"),
        ("--quantity wind=angle", "no sensor or variable"),
        ("--quantity ph=14..0", "or bounds such as"),
        ("--quantity ph=angle --method bsum", "does not take quantities"),
        ("--quantity ph=angle --model old.stsrgl", "uses the saved quantities"),
        ("--limit 9", "such as ph=9"),
        ("--limit ph=high", "one per variable"),
    ],
)
def test_a_wrong_quantity_or_limit_gets_a_sentence(flags, message, capsys):
    assert main(f"fill in.csv -o out.csv {flags}".split()) == 1
    assert message in capsys.readouterr().err
