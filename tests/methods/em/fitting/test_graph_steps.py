"""Each M-step by its optimality conditions, and EM as a whole by its objective."""

from itertools import islice

import numpy as np
import pytest
from sklearn.covariance import graphical_lasso

from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.methods.em.fitting.graph_step import Regularisation
from stsrgl.methods.em.fitting.loop import NoiseModel, iterate, system_of
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.precision import node_scales, sparse_precision
from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.methods.em.fitting.signal_exact import exact_posterior
from stsrgl.methods.em.fitting.transition import diffuse_transition, sparse_transition, stabilised
from stsrgl.methods.em.fitting.weights import noise_variances
from stsrgl.solvers.algebra import laplacian_of, pair_distances
from stsrgl.solvers.descent import after
from stsrgl.solvers.laplacian import edge_costs, newton_steps, tree_weights
from stsrgl.solvers.moments import Moments

N = 8
SERIES = generate(Synthetic("knn", N, 150)).values.to_numpy()
SCATTER = np.cov(SERIES.T) + 0.05 * np.eye(N)
OFF = ~np.eye(N, dtype=bool)


def test_the_laplacian_solver_meets_its_optimality_conditions():
    cost = edge_costs(SCATTER)
    weights = after(50, newton_steps(cost)).weights
    gradient = cost - pair_distances(np.linalg.inv(laplacian_of(weights) + 1 / N))
    assert (weights >= 0).all()
    assert 0 < (weights > 0).sum() < OFF.sum()
    assert gradient[OFF].min() > -1e-6
    np.testing.assert_allclose(gradient[weights > 0], 0, atol=1e-6)


def test_distances_along_a_path_give_back_that_path():
    place = np.array([0, 1, 3, 7.0])
    cost = np.abs(place[:, None] - place)
    expected = np.diag([1, 1 / 2, 1 / 4], 1)
    np.testing.assert_allclose(tree_weights(cost), expected + expected.T)
    solved = after(50, newton_steps(cost, 1 - np.eye(4))).weights
    np.testing.assert_allclose(solved, expected + expected.T, atol=1e-6)


def test_the_signed_precision_is_the_graphical_lasso():
    ours = sparse_precision(SCATTER, np.full((N, N), 0.05), np.eye(N), True, 200)[0]
    theirs = graphical_lasso(SCATTER, 0.05, tol=1e-8, enet_tol=1e-10)[1]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_the_attractive_precision_meets_its_optimality_conditions():
    precision, covariance = sparse_precision(SCATTER, np.full((N, N), 0.02), np.eye(N), False, 200)
    slack = covariance - SCATTER + 0.02 * OFF
    assert (precision[OFF] <= 0).all()
    assert slack.min() > -1e-5
    np.testing.assert_allclose(slack[precision != 0], 0, atol=1e-5)


def test_node_scales_are_recovered_from_a_scaled_laplacian():
    scales = np.exp(np.linspace(-1, 1, N))
    laplacian = generate(Synthetic("grid", N, 10)).laplacian.to_numpy()
    found = node_scales((laplacian + 0.01 * np.eye(N)) * np.outer(scales, scales))
    np.testing.assert_allclose(found, scales, rtol=1e-4)


@pytest.mark.parametrize("lags", [1, 2])
def test_the_transition_step_meets_its_optimality_conditions(lags):
    moments, precision = Moments.expected(SERIES, [], lags, np.ones(150)), np.linalg.inv(SCATTER)
    penalty, zeros = 0.1 * np.tile(OFF, lags), np.zeros((N, lags * N))
    A = sparse_transition(moments, precision, penalty, zeros, zeros, 2000)[0]
    pull = precision @ (moments.cross - A @ moments.past)
    assert 0 < (A == 0).sum() < A.size
    np.testing.assert_allclose(pull[A != 0], (penalty * np.sign(A))[A != 0], atol=1e-4)
    assert (np.abs(pull) <= penalty + 1e-4).all()


def test_the_diffuse_part_is_a_ridge_regression():
    sparse, past = 0.3 * np.eye(N), np.vstack([np.zeros(N), SERIES[:-1]])
    whole, scatter = diffuse_transition(Moments.of(SERIES), sparse, np.full(N, 5.0))
    design = np.vstack([past, 5**0.5 * np.eye(N)])
    target = np.vstack([SERIES - past @ sparse.T, np.zeros((N, N))])
    extra = np.linalg.lstsq(design, target)[0]
    np.testing.assert_allclose(whole, sparse + extra.T, atol=1e-10)
    left = target - design @ extra
    np.testing.assert_allclose(scatter, left.T @ left, atol=1e-9)


def test_the_noise_step_settles_where_the_likelihood_peaks():
    rng, steps = np.random.default_rng(0), 300
    readings = (rng.normal(size=steps).cumsum() + 2 * rng.normal(size=steps))[:, None]
    walk = Dynamics(np.eye(1), np.eye(1))

    def posterior(noise):
        return exact_posterior(walk, np.ones(steps), np.ones((steps, 1)) / noise, readings)

    noise = np.array([0.1])
    for _ in range(25):
        exact = posterior(noise)
        real = ((readings - exact.mean) ** 2 / noise).sum(axis=0)
        expected = (1 - exact.variance / noise).sum(axis=0)
        noise = noise_variances(noise, real, expected, np.array([steps]), walk.precision)
    assert posterior(noise).deviance < min(posterior(noise * k).deviance for k in (0.98, 1.02))


def test_only_explosive_transitions_are_damped():
    calm = np.array([[0.5, 3.0], [0.0, 0.9]])
    np.testing.assert_array_equal(stabilised(calm), calm)
    first, second = stabilised(np.array([[1.3, -0.2]]))[0]
    assert np.abs(np.roots([1, -first, -second])).max() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("signed", [False, True])
def test_the_loop_lowers_the_exact_deviance_round_after_round(signed):
    values = generate(Synthetic("knn", N, 1500)).values.to_numpy()
    seen = np.random.default_rng(0).random(values.shape) > 0.4
    table = Observations(np.where(seen, values, np.nan).astype("f"), np.ones((1500, 1), "f"))
    unpenalised = Regularisation(1, signed, 0.0, 0.0, 0.0, 0.0)
    states = iterate(
        table, unpenalised, NoiseModel(0.1, False, False, False), np.nan_to_num(table.readings)
    )
    deviances = []
    for state in islice(states, 6):
        system = system_of(table, state.process, state.belief)
        weights, centred = system.reading_weights, table.centred(state.process.levels)
        deviances.append(
            exact_posterior(system.dynamics, system.step_weights, weights, centred).deviance
        )
    assert (np.diff(deviances) < 0).all()


@pytest.mark.parametrize("twin_distance", [1.0, 0.1, 0.001])
def test_a_large_laplacian_reaches_its_optimum_with_and_without_near_twins(twin_distance):
    rng, n = np.random.default_rng(0), 150
    samples = rng.standard_normal((600, n))
    samples[:, 1] = samples[:, 0] + twin_distance * samples[:, 1]
    cost = pair_distances(np.cov(samples.T))
    weights = next(step for step in newton_steps(cost) if step.residual < 1e-6).weights
    resistance = pair_distances(np.linalg.inv(laplacian_of(weights) + 1 / n))
    assert (resistance <= cost * (1 + 1e-5)).all()
    np.testing.assert_allclose(resistance[weights > 0], cost[weights > 0], rtol=1e-5)
