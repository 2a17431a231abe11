import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from stsrgl.data.synthetic import FAMILIES, Synthetic, generate

PAPERS_EDGES = dict(zip(FAMILIES, (909, 196, 639, 352, 294, 180), strict=False))


@pytest.mark.parametrize("family", PAPERS_EDGES)
def test_the_default_graphs_are_about_as_dense_as_the_papers(family):
    dataset = generate(Synthetic(family, steps=10))
    assert np.count_nonzero(np.triu(dataset.laplacian, 1)) == pytest.approx(
        PAPERS_EDGES[family], rel=0.1
    )
    assert np.trace(dataset.laplacian) == pytest.approx(100)
    assert np.linalg.norm(dataset.transition, 2) == pytest.approx(1)
    np.testing.assert_array_equal(dataset.transition != 0, dataset.laplacian != 0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("sensors", [3, 30])
def test_the_sparsest_graph_is_still_connected(family, sensors):
    dataset = generate(Synthetic(family, sensors, 10, density=0.2))
    assert connected_components(dataset.laplacian.to_numpy() != 0)[0] == 1


def test_the_apart_family_has_two_arrows_per_sensor_that_ignore_the_edges():
    dataset = generate(Synthetic("apart", steps=10))
    transition, between = dataset.transition.to_numpy(), ~np.eye(100, dtype=bool)
    arrows = (transition != 0) & between
    np.testing.assert_allclose(transition.diagonal(), 0.4)
    assert arrows.sum() == 200
    assert 0.15 <= np.abs(transition[arrows]).min() < np.abs(transition[arrows]).max() <= 0.35
    assert 70 < (transition[arrows] < 0).sum() < 130
    assert (dataset.laplacian.to_numpy()[arrows] != 0).mean() < 0.15


def test_the_seed_decides_everything():
    first, same, other = (generate(Synthetic(sensors=8, steps=20, seed=s)) for s in (1, 1, 2))
    assert first.values.equals(same.values)
    assert not first.values.equals(other.values)


def test_a_subset_keeps_a_valid_laplacian():
    part = generate(Synthetic(sensors=12, steps=20)).subset(slice(5, 9), ["s01", "s02", "s03"])
    assert part.values.shape == (4, 3)
    np.testing.assert_allclose(part.laplacian.sum(axis=1), 0, atol=1e-12)
