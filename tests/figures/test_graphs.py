import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.figures import graphs
from stsrgl.figures.edges import FALSE, FOUND, MISSED, edges_of, marked_edges, strongest_lag
from stsrgl.figures.places import located, place


def square(values, names="abc"):
    return pd.DataFrame(np.array(values, dtype=float), list(names), list(names))


@pytest.mark.parametrize("directed", [False, True])
def test_rank_picks_each_nodes_strongest_edges(directed):
    weights = np.random.default_rng(0).normal(size=(15, 15))
    weights = weights if directed else weights + weights.T
    sizes = np.abs(weights) * ~np.eye(15, dtype=bool)
    expected = {(i, j) for i in range(15) for j in np.argsort(-sizes[i])[:3]}
    edges = edges_of(weights, directed)
    kept = edges[edges.rank <= 3]
    found = set(zip(kept.target, kept.source, strict=True))
    assert found == (expected if directed else {(max(pair), min(pair)) for pair in expected})


def test_edges_are_marked_found_missed_and_false():
    truth, learned = np.zeros((2, 3, 3))
    truth[1, 0] = truth[2, 1] = learned[1, 0] = learned[0, 2] = 1
    edges = marked_edges(learned, truth, directed=True)
    marks = dict(zip(zip(edges.source, edges.target, strict=True), edges.stroke, strict=True))
    assert marks == {(0, 1): FOUND, (1, 2): MISSED, (2, 0): FALSE}


def test_an_arrow_takes_the_weight_of_its_strongest_lag():
    assert strongest_lag(np.array([[[0.2]], [[-0.5]]])) == -0.5


def test_an_arrow_runs_from_the_column_to_the_row():
    nodes = pd.DataFrame({"x": [0, 1, 2], "y": [0, 5, 0]}, list("abc"))
    line = graphs.directed_figure(square([[0, 0, 0], [0, 0, 0], [1, 0, 0]]), nodes).data[0]
    assert (line.x[0], line.x[-2]) == (0, 2)


def test_a_negative_edge_is_dashed():
    figure = graphs.undirected_figure(square([[0, -1, 1], [-1, 1, 0], [1, 0, -1]]))
    dashes = {trace.name: trace.line.dash for trace in figure.data if trace.mode == "lines"}
    assert dashes["positive"] == "solid" != dashes["negative"]


def test_names_and_groups_are_escaped():
    names = ["<b>x</b>", "y", "z"]
    nodes = pd.DataFrame({"group": ["<i>g", "h", "h"]}, names)
    dots = graphs.undirected_figure(square(np.zeros((3, 3)), names), nodes).data[0]
    assert (dots.text[0], dots.name) == ("&lt;b&gt;x&lt;/b&gt;", "&lt;i&gt;g")


def test_the_map_has_land_around_the_stations():
    data = stsrgl.sample("pm10_germany_2003")
    places = located(data.values.columns, data.nodes)
    land = places.outlines["land"]
    assert (np.nanmin(land, axis=0) < places.points.min(axis=0)).all()
    assert (np.nanmax(land, axis=0) > places.points.max(axis=0)).all()


def test_stations_either_side_of_the_date_line_lie_together():
    nodes = pd.DataFrame({"longitude": [179, -179, None], "latitude": [0, 0, None]}, list("abc"))
    points = located(nodes.index, nodes).points
    assert points[1, 0] - points[0, 0] == pytest.approx(2, abs=0.01)
    assert np.isfinite(points).all()


@pytest.mark.parametrize("size", [10, 250])
def test_a_layout_keeps_separate_groups_apart(size):
    weights = np.kron(np.eye(2), np.random.default_rng(0).random((size, size)))
    first, second = np.split(place(pd.DataFrame(weights + weights.T)).points, 2)
    between = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    assert between > 2 * np.linalg.norm(first - first.mean(axis=0), axis=1).mean()


def test_a_pooled_heat_map_keeps_a_lone_entry():
    matrix = np.zeros((1001, 1001))
    matrix[1000, 7] = -3
    small, step = graphs.pooled(matrix)
    assert len(small) <= 250
    assert small[1000 // step, 7 // step] == small.sum() == -3


def test_long_names_are_cut_so_that_they_still_differ_and_show_whole_under_the_pointer():
    names = [f"Soil temperature at a depth of {depth} cm" for depth in (5, 10, 20)]
    dots = graphs.undirected_figure(square(np.zeros((3, 3)), names), None).data[0]
    assert len(set(dots.text)) == 3 and all(0 < len(text) <= 20 for text in dots.text)
    assert list(dots.hovertext) == names
