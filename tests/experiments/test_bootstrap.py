import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.experiments import linear
from stsrgl.experiments.bootstrap import edge_stability, kept_steps


@pytest.fixture(scope="module")
def table():
    """a and b move together, c follows a a step later, and d, e and f are noise."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 6)), columns=list("abcdef"))
    return table.assign(b=table.b + table.a, c=table.c + table.a.shift())


def test_a_pair_of_refits_splits_the_table_into_whole_blocks():
    first, second = kept_steps(400, 0, 0), kept_steps(400, 0, 1)
    assert (first ^ second).all() and first.sum() == 200
    changes = np.flatnonzero(first[1:] != first[:-1])
    assert len(changes) > 3 and not (np.diff(changes) % 20).any()
    assert (first != kept_steps(400, 0, 2)).any()


def test_refits_see_readings_only_at_their_own_times_and_choose_nothing(table, monkeypatch):
    fit, seen, real = stsrgl.fit(table, "var"), [], linear.stream
    monkeypatch.setattr(linear, "stream", lambda t, **k: seen.append((t, k)) or real(t, **k))
    list(edge_stability(fit, 2))
    assert len(seen) == 2
    for half, keywords in seen:
        pd.testing.assert_frame_equal(half, table.where(half.notna()))
        assert keywords == {"settings": fit.settings, "start": None}


def test_true_links_are_stable(table):
    *_, found = edge_stability(stsrgl.fit(table, "em"), 6)
    edges, arrows = (each.set_index(["source", "target"]) for each in (found.edges, found.arrows))
    assert edges.loc[("a", "b"), "stability"] == arrows.loc[("a", "c"), "stability"] == 1
    assert found.refits == 6


def test_links_that_only_fit_noise_are_not(table):
    *_, found = edge_stability(stsrgl.fit(table, "correlation", neighbours=5), 40)
    stability = found.edges.set_index(["source", "target"])["stability"]
    assert stability["a", "b"] == 1 and stability.drop(("a", "b")).median() < 0.8
    assert found.arrows is None


def test_a_method_without_graphs_is_refused(table):
    with pytest.raises(stsrgl.InputError, match="does not learn a graph"):
        next(edge_stability(stsrgl.fit(table, "interpolation")))
