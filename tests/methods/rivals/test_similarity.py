import numpy as np
from sklearn.neighbors import kneighbors_graph

import stsrgl
from stsrgl.solvers.algebra import weights_of

ON_A_LINE = np.array([[0.0, 1.0, 3.0, 10.0]])


def test_the_distance_graph_joins_the_closest_pairs_and_leaves_an_outlier_alone():
    edges = stsrgl.fit(ON_A_LINE, "distance-graph", neighbours=1, standardize=False).edges
    assert edges[["source", "target", "weight"]].to_numpy().tolist() == [[0, 1, 1], [1, 2, 1]]


def test_gaussian_weights_follow_their_formula():
    # Four nodes have fewer than eight neighbours, so the radius is the largest distance.
    fit = stsrgl.fit(ON_A_LINE, "gaussian-graph", width=0.5, standardize=False)
    expected = np.exp(-((ON_A_LINE - ON_A_LINE.T) ** 2) / (2 * 5.0**2)) - np.eye(4)
    np.testing.assert_allclose(weights_of(fit.laplacian.to_numpy()), expected)


def test_the_knn_graph_matches_scikit_learn(table):
    one_way = kneighbors_graph(table.T, 2).toarray()
    found = weights_of(stsrgl.fit(table, "knn-graph", neighbours=2).laplacian.to_numpy())
    np.testing.assert_array_equal(found, np.maximum(one_way, one_way.T))


def test_points_far_from_the_origin_give_the_same_graph():
    near, far = (
        stsrgl.fit(ON_A_LINE + shift, "gaussian-graph", standardize=False).laplacian
        for shift in (0, 1e9)
    )
    np.testing.assert_allclose(far, near, atol=1e-6)
