import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

import stsrgl
from benchmarks.yardstick import plain_algorithm
from stsrgl.solvers.algebra import laplacian_of
from stsrgl.solvers.bsum import signal_step, starting_weights


def gappy(steps=40, sensors=6, seed=0):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(steps, sensors)) + rng.normal(size=(steps, 1))
    return np.where(rng.random(table.shape) < 0.2, np.nan, table)


def paper(table, method="bsum", **settings):
    return stsrgl.fit(table, method, standardize=False, **settings)


@pytest.mark.parametrize(
    ("name", "iterations"), [("small", 1), ("small", 10), ("small", 200), ("large", 200)]
)
def test_it_matches_the_authors_code(shared, name, iterations):
    oracle = np.load(shared / "oracle" / f"{name}.npz")
    fit = paper(oracle["Y"].T, max_iter=iterations)
    for ours, letter in ((fit.denoised.T, "X"), (fit.transition, "A"), (fit.laplacian, "L")):
        np.testing.assert_allclose(ours, oracle[f"{letter}_{iterations}"], rtol=0, atol=1e-8)


def test_it_matches_the_plain_transcription():
    X, A, L = plain_algorithm(gappy(200), 30)
    fit = paper(gappy(200), max_iter=30)
    for ours, plain in ((fit.denoised.T, X), (fit.transition, A), (fit.laplacian, L)):
        np.testing.assert_allclose(ours, plain, atol=1e-10)


def test_the_tracked_objective_is_equation_11():
    table = gappy()
    fit = paper(table, max_iter=5, alpha1=2)
    X, A, L = fit.denoised.to_numpy().T, fit.transition.to_numpy(), fit.laplacian.to_numpy()
    n, T = X.shape
    E = X - A @ X @ np.eye(T, k=1)
    expected = np.nansum((table.T - X) ** 2) / 0.1**2 + 2 * 2 * np.abs(A).sum()
    expected += np.trace(L @ E @ E.T) - T * np.linalg.slogdet(L + 1 / n)[1]
    expected += 2 * 0.1 * T * np.trace(L @ (np.eye(n) - 1))
    assert fit.history.objective.iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize("method", ["bsum", "bsum-l", "bsum-a", "bsum-x", "bsum-x-identity"])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_rises(method, seed):
    noise, alpha0, alpha1, tau = 10 ** np.random.default_rng(seed).uniform(-2, [0, 0, 2, 3])
    fit = paper(gappy(seed=seed), method, noise=noise, alpha0=alpha0, alpha1=alpha1, tau=tau)
    objective = fit.history.objective.to_numpy()
    assert len(objective) == 1 or np.diff(objective).max() <= 1e-10 * np.abs(objective).max()


def test_signal_steps_reach_the_closed_form_14():
    table, rng = gappy(12, 4), np.random.default_rng(1)
    M, Y = ~np.isnan(table), np.nan_to_num(table)
    A, L = 0.2 * rng.normal(size=(4, 4)), laplacian_of(1 - np.eye(4))
    H = np.eye(48) - np.kron(np.eye(12, k=1).T, A)
    G = np.diag(M.ravel() / 0.25) + H.T @ np.kron(np.eye(12), L) @ H
    X = Y
    for _ in range(3000):
        X = signal_step(X, Y, M, A, L, 4.0, 0.5)
    np.testing.assert_allclose(X.ravel(), np.linalg.solve(G, Y.ravel() / 0.25), atol=1e-9)


def test_the_x_sub_variants_differ_in_their_memory():
    ramp = np.outer(np.linspace(-1, 1, 30), [1, -1, 2]) + 0.01 * gappy(30, 3)
    plain, repeating = (paper(ramp, m, max_iter=2000).filled for m in ("bsum-x", "bsum-x-identity"))
    truth = np.outer(np.linspace(-1, 1, 30), [1, -1, 2])
    assert np.abs(repeating - truth).to_numpy().sum() < np.abs(plain - truth).to_numpy().sum() / 2


def test_a_disconnected_start_is_bridged():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(200, 1))
    table = 0.1 * (rng.normal(size=(200, 4)) + shared * [1, 1, -1, -1])
    natural = 1 / 4 - np.linalg.inv(np.cov(table.T, bias=True)) > 0
    assert connected_components(natural)[0] > 1
    assert connected_components(starting_weights(table) > 0)[0] == 1
    assert np.isfinite(paper(table).laplacian.to_numpy()).all()


@pytest.mark.parametrize("table", [gappy(5, 20), np.insert(gappy(), 7, np.nan, axis=0)])
def test_few_steps_and_empty_steps_give_finite_results(table):
    fit = stsrgl.fit(table, "bsum")
    for part in (fit.filled, fit.laplacian, fit.transition):
        assert np.isfinite(part.to_numpy()).all()


def test_results_keep_the_labels_and_units():
    table = pd.DataFrame(gappy(), pd.date_range("2020", periods=40), list("abcdef"))
    fit, kelvin = stsrgl.fit(table, "bsum"), stsrgl.fit(5 * table + 273, "bsum")
    pd.testing.assert_frame_equal(kelvin.filled, 5 * fit.filled + 273)
    assert list(fit.laplacian.index) == list(fit.transition.columns) == list("abcdef")
