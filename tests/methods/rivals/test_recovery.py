import threading
import warnings

import cvxpy as cp
import numpy as np
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import stsrgl
from stsrgl.solvers.algebra import weights_of

RING = np.roll(np.eye(7), 1, axis=1)


def convex_fill(readings, penalty):
    X = cp.Variable(readings.shape)
    misfit = cp.sum_squares(cp.multiply(~np.isnan(readings), X - np.nan_to_num(readings)))
    value = cp.Problem(cp.Minimize(misfit + penalty(X))).solve(cp.CLARABEL)
    return X.value, value


def ring_roughness(X):
    """tr(X L Xᵀ) for the ring's Laplacian at trace n."""
    return cp.sum_squares(X - X @ RING) / 2


@pytest.mark.parametrize(
    ("name", "settings", "penalty"),
    [
        ("tvgs", {"smoothness": 0.3}, lambda X: 0.3 * ring_roughness(cp.diff(X))),
        (
            "graph-tikhonov",
            {"space": 0.3, "time": 0.1},
            lambda X: 0.3 * ring_roughness(X) + 0.1 * cp.sum_squares(cp.diff(X)),
        ),
    ],
)
def test_fills_on_a_known_graph_match_a_convex_solver(name, settings, penalty, gappy):
    fit = stsrgl.fit(gappy, name, graph=5 * RING, standardize=False, tol=0, **settings)
    expected, value = convex_fill(gappy, penalty)
    np.testing.assert_allclose(fit.denoised, expected, atol=1e-5)
    assert fit.snapshot.objective == pytest.approx(value)


@pytest.mark.parametrize("name", ["tvgs", "graph-tikhonov"])
def test_without_a_graph_the_fill_uses_that_of_cgl(name, gappy):
    weights = weights_of(stsrgl.fit(gappy, "cgl").laplacian.to_numpy())
    given = stsrgl.fit(gappy, name, graph=weights).filled
    np.testing.assert_allclose(stsrgl.fit(gappy, name).filled, given, atol=1e-8)


def test_tvgs_interpolates_a_sensor_that_the_graph_leaves_out(gappy):
    graph = RING.copy()
    graph[0] = graph[:, 0] = 0
    lines = stsrgl.fit(gappy, "interpolation").filled
    np.testing.assert_allclose(stsrgl.fit(gappy, "tvgs", graph=graph).filled[0], lines[0])


@pytest.mark.parametrize("steps", [5, 14])
def test_softimpute_matches_a_convex_solver(steps, gappy):
    readings = gappy[:steps]
    threshold = 0.1 * np.linalg.norm(np.nan_to_num(readings), 2)
    expected, _ = convex_fill(readings, lambda X: 2 * threshold * cp.normNuc(X))
    fit = stsrgl.fit(readings, "softimpute", threshold=0.1, standardize=False, tol=1e-9)
    np.testing.assert_allclose(fit.denoised, expected, atol=1e-3)


def test_softimpute_chooses_a_low_threshold_for_low_rank_and_a_high_one_for_noise():
    rng = np.random.default_rng(0)
    hidden = rng.random((200, 20)) < 0.2  # the same random numbers must not pick the held-out cells
    low_rank = rng.standard_normal((200, 2)) @ rng.standard_normal((2, 20))
    clean, noise = (
        stsrgl.fit(np.where(hidden, np.nan, truth), "softimpute")
        for truth in (low_rank, rng.standard_normal(hidden.shape))
    )
    assert clean.settings.threshold < 0.01 < 0.3 < noise.settings.threshold
    assert np.abs(clean.filled.to_numpy() - low_rank)[hidden].mean() < 0.02


def test_interpolation_draws_lines_and_repeats_the_ends():
    filled = stsrgl.fit([np.nan, 1, np.nan, np.nan, 7, np.nan], "interpolation").filled
    np.testing.assert_allclose(filled[0], [1, 1, 3, 5, 7, 7])


@pytest.mark.filterwarnings("ignore:.*Early stopping")
def test_the_iterative_imputer_is_that_of_scikit_learn(gappy):
    filled = stsrgl.fit(gappy, "iterative-imputer", standardize=False).filled
    np.testing.assert_allclose(filled, IterativeImputer().fit_transform(gappy))


def test_an_unsettled_iterative_imputer_neither_warns_nor_filters_warnings(gappy, recwarn):
    with pytest.warns(UserWarning, match="not reached"):
        expected = IterativeImputer(max_iter=1).fit_transform(gappy)
    before = list(warnings.filters)
    for fit in stsrgl.stream(gappy, "iterative-imputer", standardize=False, max_iter=1):
        assert not [each for each in warnings.filters if each not in before and each[0] == "ignore"]
        assert not fit.converged
    np.testing.assert_allclose(fit.filled, expected)
    assert not recwarn


def test_cancelling_the_iterative_imputer_ends_its_thread(gappy):
    before = set(threading.enumerate())
    fits = stsrgl.stream(gappy, "iterative-imputer")
    next(fits)
    (worker,) = set(threading.enumerate()) - before
    fits.close()
    assert not worker.is_alive()


def test_too_many_cells_are_refused_with_the_limit():
    table = np.random.default_rng(0).random((500_001, 2))
    with pytest.raises(stsrgl.InputError, match="up to 1,000,000 cells"):
        stsrgl.fit(table, "iterative-imputer")
