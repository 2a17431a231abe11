import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.dashboard.graph_learning.book import (
    GraphSummary,
    Market,
    Moons,
    log_returns,
    market,
    summarise_graph,
    two_moons,
)


@pytest.mark.parametrize("method", ["log-degrees", "fixed-degrees", "knn-graph"])
@pytest.mark.parametrize("seed", range(3))
def test_the_two_moons_come_apart(method, seed):
    moons = two_moons(Moons(seed=seed))
    fit = stsrgl.fit(moons.values, method, standardize=False)
    graph = summarise_graph(fit.laplacian, moons.nodes)
    assert (graph.components, graph.across_groups) == (2, 0)


@pytest.mark.parametrize("source", ["synthetic", "sp500_stocks"])
def test_reweighting_thins_a_market_graph_most_of_all_between_sectors(source, request):
    if source == "synthetic":
        prices = market(Market())
    else:
        prices = stsrgl.sample(source, request.getfixturevalue("shared") / "data")
    plain, reweighted = (
        summarise_graph(stsrgl.fit(log_returns(prices.values), name).laplacian, prices.nodes)
        for name in ("laplacian-glasso", "sparse-gmrf")
    )
    assert reweighted.edges < plain.edges / 2
    assert reweighted.across_groups / reweighted.edges < plain.across_groups / plain.edges


def test_log_returns_are_normalised_differences_of_logarithms():
    prices = pd.DataFrame({"a": [1, 2, 1, np.nan, 4, 8, 4], "flat": 3.0})
    returns = log_returns(prices)
    np.testing.assert_allclose(returns["a"], [1, -1, np.nan, np.nan, 1, -1])
    assert (returns["flat"] == 0).all()


def test_a_price_of_zero_is_named():
    with pytest.raises(stsrgl.InputError, match="'a' is 0 at 1"):
        log_returns(pd.DataFrame({"a": [1, 0, 2]}))


def test_a_summary_counts_edges_components_and_weight_between_known_groups():
    weights = np.zeros((5, 5))
    weights[[0, 1, 2], [1, 2, 3]] = 3, -1, 7
    weights += weights.T
    laplacian = pd.DataFrame(np.diag(weights.sum(axis=1)) - weights)
    nodes = pd.DataFrame({"group": ["x", "x", "y", None, "y"]})
    assert summarise_graph(laplacian, nodes) == GraphSummary(3, 10, 2, 1, 0.75)
    assert summarise_graph(laplacian, pd.DataFrame()).across_groups is None
