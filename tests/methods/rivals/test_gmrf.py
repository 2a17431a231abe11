import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.solvers.algebra import weights_of


def nearest(distances):
    return np.sort(distances, axis=1)[:, 1].mean()


@pytest.mark.parametrize("name", ["cgl", "gle-mm", "laplacian-glasso"])
def test_the_l1_methods_match_a_convex_solver(name, table, distances):
    steps, n = table.shape
    L = cp.Variable((n, n), symmetric=True)
    off = cp.multiply(1 - np.eye(n), L)
    likelihood = cp.trace(L @ table.T @ table) / steps - cp.log_det(L + 1 / n)
    penalty = 0.05 * nearest(distances) * cp.sum(-off)
    cp.Problem(cp.Minimize(likelihood + penalty), [off <= 0, cp.sum(L, axis=1) == 0]).solve(
        cp.CLARABEL
    )
    found = stsrgl.fit(table, name, alpha=0.05, tol=1e-7, max_iter=5000).laplacian
    np.testing.assert_allclose(found, L.value, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "alpha", "slope"),
    [
        ("ngl", 0.2, lambda w: np.maximum(0.2 - w / 1.01, 0)),
        ("sparse-gmrf", 0.03, lambda w: 0.03 / (0.01 + w)),
    ],
)
def test_the_concave_methods_end_at_a_sparser_stationary_point(
    name, alpha, slope, table, distances
):
    fit, unit = stsrgl.fit(table, name, alpha=alpha, tol=1e-6, max_iter=500), nearest(distances)
    laplacian = fit.laplacian.to_numpy() * unit
    inverse, weights = np.linalg.pinv(laplacian), weights_of(laplacian)
    resistance = np.add.outer(np.diag(inverse), np.diag(inverse)) - 2 * inverse
    gradient = distances / unit + slope(weights) - resistance
    assert np.abs(gradient[weights > 0]).max() < 1e-4
    assert gradient.min() > -1e-4
    assert len(fit.edges) < len(stsrgl.fit(table, "cgl", alpha=0).edges)


def test_raw_units_only_scale_the_weights(table):
    plain = stsrgl.fit(table, "ngl").laplacian
    scaled = stsrgl.fit(1000 * table, "ngl", standardize=False).laplacian
    np.testing.assert_allclose(scaled * 1e6, plain, atol=1e-6)


def test_gaps_count_as_the_mean(gappy):
    standardised = (gappy - np.nanmean(gappy, axis=0)) / np.nanstd(gappy, axis=0)
    zero_filled = stsrgl.fit(np.nan_to_num(standardised), "cgl", standardize=False)
    np.testing.assert_allclose(stsrgl.fit(gappy, "cgl").laplacian, zero_filled.laplacian, atol=1e-6)


def test_reweighting_keeps_fewer_stock_edges_and_more_of_them_within_a_sector(shared):
    folder = shared / "data" / "sp500_stocks"
    returns = np.log(pd.read_csv(folder / "values.csv", index_col=0)).diff().iloc[1:]
    sector = pd.read_csv(folder / "nodes.csv", index_col=0)["sector"]
    plain, reweighted = (
        edges["source"].map(sector) == edges["target"].map(sector)
        for edges in (stsrgl.fit(returns, name).edges for name in ("cgl", "sparse-gmrf"))
    )
    assert len(reweighted) < len(plain) / 2
    assert reweighted.mean() > plain.mean()


def test_a_higher_reweighted_penalty_never_brings_the_edges_back():
    table = stsrgl.sample("pm10_germany_2003").values.iloc[:, :20]
    alphas = (0.001, 0.01, 0.1, 1, 3, 100)
    counts = [len(stsrgl.fit(table, "sparse-gmrf", alpha=alpha).edges) for alpha in alphas]
    assert counts == sorted(counts, reverse=True)
    assert 19 <= counts[-1] <= 25  # a tree has 19
