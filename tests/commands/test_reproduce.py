from itertools import islice

import numpy as np
import pandas as pd
import pytest

from stsrgl.cli import main
from stsrgl.experiments import paper
from stsrgl.experiments.comparison import Entry, Experiment
from stsrgl.experiments.paper import STUDIES, Reproduction


@pytest.fixture
def brief(monkeypatch):
    """One short method per task, in place of the paper's whole field."""
    only = [Entry("bsum", {"max_iter": 3}, tune=False, label="STSRGL")]
    monkeypatch.setattr(paper, "_entries", lambda task, parameter: only)


def reproduce(name, folder, *flags):
    return main(["reproduce", name, "-o", str(folder), "--quick", "--workers", "1", *flags])


def test_the_defaults_are_the_papers_settings():
    assert list(STUDIES) == ["table2", *(f"fig{number}" for number in range(1, 18))]
    for part in Reproduction().parts(STUDIES["table2"]):
        scenario = part.experiment.scenario
        assert (scenario.shape, part.experiment.runs, scenario.rule) == ((1000, 100), 50, "paper")
        assert set(scenario.draw(0).damaged.table.count(axis=1)) == {80}
        entry = next(e for e in part.experiment.entries if e.label == "STSRGL")
        assert not entry.grid
        published = entry.settings
        penalties = published.noise, published.alpha0, published.alpha1, published.tau
        assert penalties == (0.1, 0.1, 20, 50)


def test_every_study_can_be_planned_and_shares_its_experiments():
    reproduction = Reproduction()
    parts = {name: reproduction.parts(study) for name, study in STUDIES.items()}
    assert parts["fig10"] == parts["fig8"] + parts["fig9"]


def test_all_writes_data_and_a_chart_for_every_name(brief, tmp_path, capsys):
    assert reproduce("all", tmp_path, "--runs", "1") == 0
    expected = {f"{name}.{kind}" for name in STUDIES for kind in ("csv", "html")}
    assert {path.name for path in tmp_path.iterdir()} == expected
    for name, study in STUDIES.items():
        assert np.isfinite(pd.read_csv(tmp_path / f"{name}.csv")[list(study.shown)]).all(axis=None)
    notice = "bundled us_stations_2025 in place of the paper"
    assert notice in capsys.readouterr().out
    assert all(
        notice in (tmp_path / f"fig14.{kind}").read_text("utf-8") for kind in ("csv", "html")
    )


def test_the_papers_own_tables_are_cut_to_its_sizes(shared):
    reproduction = Reproduction(data=shared / "data")
    parts = [reproduction.parts(STUDIES[name])[0] for name in ("fig14", "fig16")]
    assert [part.experiment.scenario.shape for part in parts] == [(450, 45), (300, 93)]


def test_an_interrupted_run_keeps_its_rows_and_the_earlier_result(brief, tmp_path, monkeypatch):
    assert reproduce("fig11", tmp_path) == 0
    earlier = (tmp_path / "fig11.csv").read_text("utf-8")
    outcomes = Experiment.outcomes

    def interrupted(experiment):
        yield from islice(outcomes(experiment), 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(Experiment, "outcomes", interrupted)
    assert reproduce("fig11", tmp_path) == 130
    assert pd.read_csv(tmp_path / "fig11.partial.csv")["f_score"].count() == 2
    assert (tmp_path / "fig11.csv").read_text("utf-8") == earlier


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--runs", "0"], "runs must be"),
        (["--workers", "0"], "1 or more"),
        (["--data", "absent"], "does not exist"),
        (["--data", "."], "has no us_temperature/values.csv"),
    ],
)
def test_bad_flags_are_refused_before_any_work(flags, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert reproduce("all", "out", *flags) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
