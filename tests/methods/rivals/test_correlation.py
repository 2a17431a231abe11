import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.covariance import graphical_lasso

import stsrgl
from stsrgl.solvers.algebra import weights_of


def learned(table, name, **changes):
    return weights_of(stsrgl.fit(table, name, **changes).laplacian.to_numpy())


@pytest.mark.parametrize(
    ("name", "metric"), [("feature-correlation", "cosine"), ("correlation", "correlation")]
)
def test_correlations_match_scipy(name, metric, table):
    raw = table * [1, -2, 3, 1, 1, 5, 1] + 4
    expected = squareform(1 - pdist(raw.T, metric))
    np.testing.assert_allclose(learned(raw, name, standardize=False), expected)


def test_the_pairs_kept_are_the_strongest_of_either_sign(table):
    table[:, 0] *= -1
    strength = np.abs(1 - pdist(table.T, "correlation"))
    kept = squareform(learned(table, "correlation", neighbours=2), checks=False) != 0
    assert set(np.flatnonzero(kept)) == set(np.argsort(strength)[-7:])


def test_a_partial_correlation_is_that_of_the_residuals_on_the_other_sensors(table):
    pair, others = table[:, :2], table[:, 2:]
    residuals = pair - others @ np.linalg.lstsq(others, pair)[0]
    found = learned(table, "partial-correlation", shrinkage=1e-8)[0, 1]
    assert found == pytest.approx(np.corrcoef(residuals.T)[0, 1], abs=1e-6)


def test_glasso_matches_scikit_learn(table):
    _, expected = graphical_lasso(np.corrcoef(table.T), 0.2, tol=1e-10, enet_tol=1e-12)
    found = stsrgl.fit(table, "glasso", alpha=0.2).snapshot.precision
    np.testing.assert_allclose(found, expected, atol=1e-3)
    np.testing.assert_array_equal(found == 0, expected == 0)


def test_glasso_is_optimal_on_almost_collinear_temperatures():
    temperatures = stsrgl.sample("us_stations_2025").values.dropna(axis=1).iloc[:, :60]
    fit = stsrgl.fit(temperatures, "glasso", alpha=0.02, tol=1e-7)
    precision = fit.snapshot.precision
    pull = (np.linalg.inv(precision) - temperatures.corr().to_numpy()) / 0.02
    expected = np.sign(precision) - np.eye(len(precision))
    assert fit.converged
    np.testing.assert_allclose(pull[precision != 0], expected[precision != 0], atol=0.01)
    assert np.abs(pull).max() < 1.01
