import cvxpy as cp
import networkx as nx
import numpy as np
import pytest

import stsrgl
from stsrgl.solvers.algebra import weights_of


def convex_weights(n, problem):
    """Solve `problem(W, degrees)`, which gives an objective and constraints, over edge weights."""
    W = cp.Variable((n, n), symmetric=True)
    objective, constraints = problem(W, cp.sum(W, axis=1))
    cp.Problem(cp.Minimize(objective), [W >= 0, cp.diag(W) == 0, *constraints]).solve(cp.CLARABEL)
    return W.value


def learned(table, name, **changes):
    return weights_of(stsrgl.fit(table, name, neighbours=3, **changes).laplacian.to_numpy())


def documented_scales(distances):
    """The reach and the gap that docs/methods.md defines, for three neighbours."""
    ranked = np.sort(distances, axis=1)
    return ranked[:, 4].mean(), (3 * ranked[:, 4] - ranked[:, 1:4].sum(axis=1)).mean()


@pytest.mark.parametrize("name", ["gsp-log", "log-degrees"])
def test_log_degrees_match_a_convex_solver(name, table, distances):
    reach, gap = documented_scales(distances)

    def problem(W, degrees):
        barrier = reach * cp.sum(cp.log(degrees))
        return cp.vdot(distances, W) - barrier + gap / 2 * cp.sum_squares(W), []

    np.testing.assert_allclose(learned(table, name), convex_weights(7, problem), atol=1e-3)


@pytest.mark.parametrize("name", ["gsp-l2", "smooth-laplacian"])
def test_squared_degrees_match_a_convex_solver_in_laplacian_form(name, table, distances):
    _, gap = documented_scales(distances)

    def problem(W, degrees):
        L = cp.diag(degrees) - W
        roughness = cp.trace(L @ table.T @ table) / len(table)
        return roughness + gap / 4 * cp.sum_squares(L), [cp.trace(L) == 7]

    np.testing.assert_allclose(learned(table, name), convex_weights(7, problem), atol=1e-3)


def test_fixed_degrees_match_a_convex_solver(table, distances):
    _, gap = documented_scales(distances)
    expected = convex_weights(
        7, lambda W, d: (cp.vdot(distances, W) / 2 + gap / 4 * cp.sum_squares(W), [d == 1])
    )
    np.testing.assert_allclose(learned(table, "fixed-degrees"), expected, atol=1e-3)


def test_the_adjacency_form_is_optimal_for_the_penalty_that_gives_its_edge_count(table, distances):
    ranked = np.sort(distances[np.triu_indices(7, 1)])
    gamma = (ranked[10] - ranked[:10]).sum() / 14
    expected = convex_weights(
        7, lambda W, d: (cp.vdot(distances, W) / 2 + gamma * cp.sum_squares(W), [cp.sum(d) == 7])
    )
    found = learned(table, "smooth-adjacency")
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert np.count_nonzero(found) == 20


def best_laplacian(signal, penalty):
    def problem(W, degrees):
        L = cp.diag(degrees) - W
        return cp.trace(L @ signal.T @ signal) + penalty * cp.sum_squares(L), [cp.trace(L) == 7]

    return convex_weights(7, problem)


def test_denoising_ends_where_neither_block_can_improve(table, distances):
    fit = stsrgl.fit(table, "smooth-denoising", neighbours=3, smoothing=0.2, tol=1e-8, max_iter=500)
    X, L = fit.denoised.to_numpy(), fit.laplacian.to_numpy()
    np.testing.assert_allclose(X - table + 0.2 * X @ L, 0, atol=1e-5)
    penalty = len(table) * documented_scales(distances)[1] / 4
    np.testing.assert_allclose(weights_of(L), best_laplacian(X, penalty), atol=1e-3)


def test_gl_lrss_ends_where_neither_block_can_improve(table):
    Y = table[:16]
    settings = {"smoothing": 0.2, "gamma": 0.5, "tol": 1e-8, "max_iter": 500, "standardize": False}
    weights = learned(Y, "gl-lrss", **settings)
    memory = np.diag((Y[1:] * Y[:-1]).sum(axis=0) / (Y**2).sum(axis=0))

    def changes(X):
        return X - np.eye(16, k=-1) @ X @ memory

    values, basis = np.linalg.eigh(np.diag(weights.sum(axis=1)) - weights)
    X, first = cp.Variable(Y.shape), changes(Y)
    roughness = cp.sum_squares(changes(X) @ (basis * np.sqrt(np.abs(values))))
    rank = 0.5 * np.linalg.norm(first) / np.sqrt(7) * cp.normNuc(X)
    objective = cp.sum_squares(changes(X) - first) + 0.2 * roughness + rank
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    _, gap = documented_scales(((first[:, :, None] - first[:, None]) ** 2).sum(axis=0))
    np.testing.assert_allclose(weights, best_laplacian(changes(X.value), gap / 4), atol=1e-3)


@pytest.mark.parametrize(
    "name",
    [
        "distance-graph",
        "knn-graph",
        "smooth-laplacian",
        "smooth-adjacency",
        "fixed-degrees",
        "log-degrees",
        "smooth-denoising",
    ],
)
def test_two_moons_come_apart(name):
    angle = np.linspace(0, np.pi, 75)
    upper = np.stack([np.cos(angle), np.sin(angle)])
    points = np.hstack([upper, [[1], [0.5]] - upper])
    points += 0.04 * np.random.default_rng(0).standard_normal(points.shape)
    graph = stsrgl.fit(points, name, standardize=False).undirected
    assert list(nx.connected_components(graph)) == [set(range(75)), set(range(75, 150))]
