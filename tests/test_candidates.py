import numpy as np
import pandas as pd
import pytest

import stsrgl
from benchmarks.links import of_family
from stsrgl import cli
from stsrgl.candidates import Candidates
from stsrgl.errors import InputError


@pytest.fixture(scope="module")
def fit():
    return stsrgl.fit(of_family("knn", 16, 300, seed=0).table.add_prefix("s"), correction=False)


def test_links_are_accepted_until_their_mean_doubt_reaches_the_share():
    chances = [0.6, 1.0, 0.95, 0.55, 0.9, 0.1]
    edges = pd.DataFrame({"source": 0, "target": range(1, 7), "chance": chances})
    links = Candidates(edges, Candidates.none().arrows, 1)
    counts = [len(links.accepted(share).edges) for share in (0, 0.1, 0.15, 0.21, 1)]
    assert counts == [1, 3, 4, 5, 6]


def test_the_share_moves_every_graph_and_no_fill(fit):
    strict, lax = fit.with_false_share(0.01), fit.with_false_share(0.4)
    assert len(strict.edges) < len(fit.edges) < len(lax.edges)
    assert len(strict.arrows) < len(fit.arrows) < len(lax.arrows)
    for each in (strict, fit, lax):
        assert 1 - each.edges["chance"].mean() <= each.settings.false_share
        assert np.count_nonzero(np.triu(each.laplacian, 1)) == len(each.edges)
        assert sum(map(np.count_nonzero, each.transitions.values())) == len(each.arrows)
        assert each.undirected.number_of_edges() == len(each.edges)
        assert each.filled.equals(fit.filled)
    assert lax.edges.equals(stsrgl.fit(fit.table, settings=lax.settings).edges)


def test_an_arrow_points_the_same_way_in_every_form(fit):
    arrow = fit.arrows.query("source != target").iloc[0]
    assert arrow["lower"] < arrow["weight"] < arrow["upper"]
    assert fit.transition.loc[arrow["target"], arrow["source"]] == arrow["weight"]
    assert fit.directed.edges[arrow["source"], arrow["target"]]["chance"] == arrow["chance"]


def test_a_saved_run_keeps_the_links_that_it_did_not_accept(fit, tmp_path):
    stsrgl.save(fit.with_false_share(0.02), tmp_path / "run.stsrgl")
    loaded = stsrgl.load(tmp_path / "run.stsrgl")
    assert loaded.edges.equals(fit.with_false_share(0.02).edges)
    assert loaded.with_false_share(0.4).arrows.equals(fit.with_false_share(0.4).arrows)


def test_the_command_moves_the_share_of_a_saved_run(fit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stsrgl.save(fit, "run.stsrgl")
    fit.table.rename_axis("step").to_csv("in.csv")
    words = "fill in.csv -q --model run.stsrgl --false-share 0.4 --edges e.csv --report r.html"
    assert cli.main(words.split()) == 0
    expected = fit.with_false_share(0.4).edges["chance"]
    np.testing.assert_allclose(pd.read_csv("e.csv")["chance"], expected)
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "false ones within 40%" in report and "<th>Chance</th>" in report


def test_another_method_has_lists_but_no_chances(fit):
    other = stsrgl.fit(fit.table, "bsum", max_iter=3)
    assert list(other.arrows) == ["source", "target", "lag", "weight"]
    with pytest.raises(InputError, match="no chances"):
        other.with_false_share(0.2)
    with pytest.raises(InputError, match="from 0 to 1"):
        fit.with_false_share(10)
