import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stsrgl
from stsrgl import cli
from stsrgl.errors import InputError
from stsrgl.known_links import ARROW, EDGE, Link, links_in, links_text

SETTINGS = {"diffuse_edges": 0.5, "diffuse_arrows": 0.4, "lags": 2, "correction": False}
NAMES = list("abcdef")


@pytest.fixture(scope="module")
def river():
    """Each gauge shares shocks with the next, and passes its water on to it."""
    rng, place = np.random.default_rng(0), np.arange(6)
    flow = rng.multivariate_normal(np.zeros(6), 0.6 ** abs(place[:, None] - place), 400)
    for t in range(1, 400):
        flow[t] += (0.4 * np.eye(6) + 0.4 * np.eye(6, k=-1)) @ flow[t - 1]
    return pd.DataFrame(flow, columns=NAMES).mask(rng.random(flow.shape) < 0.1)


def pairs(links):
    return set(links["source"] + links["target"])


def in_the_model(fit):
    """Θ and the largest effect at any lag, which fill the gaps, labelled by sensor."""
    part = fit.snapshot.model.parts[0]
    dynamics, names = part.process.dynamics, fit.table.columns[part.scale.order]
    matrices = dynamics.precision, np.abs(dynamics.by_lag).max(axis=0)
    return [pd.DataFrame(each, names, names) for each in matrices]


@given(st.none() | st.text(), st.sampled_from([EDGE, ARROW]), st.none() | st.text())
def test_any_name_survives_as_text(source, kind, target):
    assert links_in(links_text([(source, kind, target)])) == [Link(source, kind, target)]


def test_every_way_to_write_a_list_gives_one_setting():
    ways = ["b--c;a -> b", ["a->b", "b -- c"], [("b", "--", "c"), ("a", "->", "b")]]
    assert {stsrgl.configure(forbid=each).forbid for each in ways} == {"a -> b; b -- c"}


def test_forbidden_links_are_in_neither_the_lists_nor_the_model(river):
    free = stsrgl.fit(river, **SETTINGS)
    assert "cd" in pairs(free.edges) and {"ab", "de"} <= pairs(free.arrows)
    fits = list(stsrgl.stream(river, forbid="d -- c; a -> b; * -> e", **SETTINGS))
    for fit in (fits[0].with_false_share(1), fits[-1].with_false_share(1)):
        assert "cd" not in pairs(fit.edges)
        assert not {"ab", "de", "fe"} & pairs(fit.arrows)
    assert {"bc", "ee"} <= pairs(fit.arrows)
    precision, effects = in_the_model(fit)
    assert precision.loc["c", "d"] == effects.loc["b", "a"] == 0
    assert not effects.loc["e"].drop("e").any()


def test_required_links_are_certain_and_pay_no_penalty(river):
    dear = {"alpha0": 1e4, "alpha1": 1e4, "diffuse_edges": 0, "diffuse_arrows": 0}
    fit = stsrgl.fit(river, require=["a -- b", "a -- f", "c -> d"], **dear).with_false_share(0)
    assert pairs(fit.edges) == {"ab", "af"}
    assert pairs(fit.arrows.query("source != target")) == {"cd"}
    precision, effects = in_the_model(fit)
    assert precision.loc["a", "b"] < 0 and effects.loc["d", "c"] > 0.2


@pytest.mark.parametrize(
    ("places", "limit"),
    [
        ({"x": [0, 1, 2, 9, 10, np.nan], "y": 0}, 5),
        # A degree of longitude is 55.6 km long at this latitude.
        ({"longitude": [179, -180, -179, -177.1, -176.1, np.nan], "latitude": 60}, 100),
    ],
)
def test_the_distance_limit_cuts_long_links_and_is_saved(river, places, limit, tmp_path):
    fit = stsrgl.fit(river, coordinates=pd.DataFrame(places, NAMES), max_distance=limit, **SETTINGS)
    for links in (fit.edges, fit.arrows):
        assert {"ab", "bc", "de", "ef"} <= pairs(links) and "cd" not in pairs(links)
    assert [each.loc["d", "c"] for each in in_the_model(fit)] == [0, 0]
    stsrgl.save(fit, tmp_path / "run.stsrgl")
    loaded = stsrgl.load(tmp_path / "run.stsrgl")
    assert stsrgl.fit(loaded.table, settings=loaded.settings).edges.equals(fit.edges)


def test_the_command_takes_known_links_and_writes_the_chances(river, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    river.rename_axis("step").to_csv("river.csv")
    places = pd.DataFrame({"node": NAMES, "x": [0, 1, 2, 9, 10, 11], "y": 0})
    places.to_csv("places.csv", index=False)
    words = "fill river.csv -q --coordinates places.csv --max-distance 5 --arrows arrows.csv"
    assert cli.main([*words.split(), "--forbid", "a -> b", "--require", "f -> a"]) == 0
    arrows = pd.read_csv("arrows.csv")
    assert {"bc", "de", "fa"} <= pairs(arrows) and not {"ab", "cd"} & pairs(arrows)
    assert (arrows["lower"] < arrows["upper"]).all() and arrows["chance"].between(0.3, 1).all()


def test_a_distance_limit_without_coordinates_says_that_it_did_nothing(river):
    assert "no coordinates" in stsrgl.fit(river, max_distance=5, **SETTINGS).notes[-1]


def test_known_links_reach_into_clusters_and_past_unmodelled_columns(river):
    others = np.random.default_rng(1).standard_normal((400, 30))
    table = pd.concat([pd.DataFrame(others).add_prefix("n"), river], axis=1)
    table.insert(0, "stuck", 1.0)
    table.insert(1, "copy", river["a"])
    fit = stsrgl.fit(table, cluster_size=20, forbid="b -> c; stuck -- a; a -- copy", **SETTINGS)
    assert "cd" in pairs(fit.arrows) and "bc" not in pairs(fit.arrows)
    assert not {"copya", "acopy"} & pairs(fit.edges)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"forbid": "a, b"}, "is not a link"),
        ({"forbid": [("a", "b")]}, "is not a link"),
        ({"forbid": "a -> b -> c"}, "is not a link"),
        ({"forbid": "a -> z"}, "names 'z'"),
        ({"forbid": "a -> a"}, "to itself"),
        ({"require": "* -> a"}, "both of its sensors"),
        ({"forbid": "a -- b", "require": "b -- a"}, "both forbidden and required"),
        ({"coordinates": pd.DataFrame({"x": [1], "y": [1]})}, "sensors as its index"),
    ],
)
def test_a_list_that_cannot_be_meant_is_refused(river, changes, message):
    with pytest.raises(InputError, match=message):
        stsrgl.fit(river, **changes)
