import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import Upload
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.comparison.edge_list import with_known_graph

TABLE = Dataset("Three", pd.DataFrame(np.eye(3), columns=["007", "Zürich", "NA"]))


def known(text, directed=False, encoding="utf-8", dataset=TABLE):
    return with_known_graph(dataset, Upload("edges.csv", text.encode(encoding)), directed)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("source,target,weight\n007,Zürich,0.5\nZürich,NA,2\n", "utf-8"),
        ("007,Zürich,0.5\nZürich,NA,2", "utf-8"),
        ("Weight;To;From\r\n0,5;007;Zürich\r\n\r\n2;Zürich;NA\r\n", "utf-8-sig"),
        ("a\tb\tstrength\n007\tZürich\t0.5\nZürich\t007\t0.5\nNA\tZürich\t2\n", "utf-16"),
        ("source, target, w\n007, Zürich, 0.5\nZürich, NA, 2\nNA, NA, 9\n", "utf-8"),
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(text, encoding):
    expected = [[0.5, -0.5, 0], [-0.5, 2.5, -2], [0, -2, 2]]
    np.testing.assert_array_equal(known(text, encoding=encoding).laplacian, expected)


def test_an_arrow_runs_from_source_to_target_with_weight_one():
    transition = known("007,NA\nNA,Zürich\n", directed=True).transition
    np.testing.assert_array_equal(transition, [[0, 0, 0], [0, 0, 1], [1, 0, 0]])


def test_numbered_sensors_need_no_header():
    numbered = Dataset("Numbered", pd.DataFrame(np.eye(3), columns=[1, 2, 3]))
    laplacian = known("1 2 1\n2 3 4\n", dataset=numbered).laplacian
    np.testing.assert_array_equal(np.diag(laplacian), [1, 5, 4])


def test_a_fits_own_edge_lists_give_back_its_matrices():
    dataset = generate(Synthetic("knn", 8, 200))
    fit = stsrgl.fit(dataset.values, "bsum", max_iter=5, alpha1=1)
    edges, arrows = (each.to_csv(index=False) for each in (fit.edges, fit.arrows))
    np.testing.assert_allclose(known(edges, dataset=dataset).laplacian, fit.laplacian)
    np.testing.assert_allclose(known(arrows, True, dataset=dataset).transition, fit.transition)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("007\nNA\n", "two columns"),
        ("source,target\nNA,NA\n", "no edge"),
        ("source,target,weight\nZürich,NA,heavy\nNA,Zürich,1\nNA,NA,1\n", "Row 2|for a weight"),
        ("7,NA\n007,NA\n", "names '7'"),
        ("007,NA,1\nNA,Zürich,heavy\n", "'heavy' for a weight"),
        ("007,NA,1\nNA,007,2\n", "two weights"),
        ("007,NA,1,2\nNA,Zürich,1,2\n", "Name the edge list's columns"),
    ],
)
def test_a_faulty_edge_list_gets_its_cause(text, message):
    with pytest.raises(stsrgl.InputError, match=message):
        known(text)
