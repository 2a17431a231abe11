"""The E-step, exact and fast, against a dense Gaussian and statsmodels."""

from types import SimpleNamespace

import numpy as np
import pytest
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from stsrgl.methods.em.fitting.gap_blocks import GapRuns
from stsrgl.methods.em.fitting.innovations import prediction_errors
from stsrgl.methods.em.fitting.signal import Dynamics, Perturbation, SignalSystem
from stsrgl.methods.em.fitting.signal_exact import exact_posterior
from stsrgl.solvers.moments import Moments

STEPS, N = 30, 4


@pytest.fixture(params=[1, 2, 3], ids="{} lags".format)
def case(request):
    lags, rng = request.param, np.random.default_rng(request.param)
    root = rng.normal(size=(N, N))
    transition = 0.15 * rng.normal(size=(N, lags * N)) + 0.5 * np.eye(N, lags * N)
    dynamics = Dynamics(transition, root @ root.T + np.eye(N))
    seen = rng.random((STEPS, N)) > 0.2
    seen[5:15, 0] = seen[20:23] = seen[-4:, 2] = False
    noise, g = rng.uniform(0.05, 0.3, N), rng.uniform(0.5, 2, STEPS)
    w, y = (seen / noise).astype(np.float32), (seen * rng.normal(size=seen.shape))
    H = np.eye(STEPS * N)
    for lag, A in enumerate(np.hsplit(transition, lags), start=1):
        H -= np.kron(np.eye(STEPS, k=-lag), A)
    prior = H.T @ np.kron(np.diag(g), dynamics.precision) @ H
    covariance = np.linalg.inv(prior + np.diag(w.ravel()))
    mean = (covariance @ (w * y).ravel()).reshape(STEPS, N)
    exact = exact_posterior(dynamics, g, w, y)
    system = SignalSystem(dynamics, g, w, GapRuns.of(~seen))
    return SimpleNamespace(**locals())


def test_the_exact_step_matches_a_dense_gaussian(case):
    np.testing.assert_allclose(case.exact.mean, case.mean, atol=1e-9)
    np.testing.assert_allclose(case.exact.variance.ravel(), np.diag(case.covariance), rtol=1e-8)
    second = case.covariance + np.outer(case.mean, case.mean)
    padded = np.pad(second, (case.lags * N, 0))
    joint = 0
    for t in range(STEPS):
        cells = ((t + case.lags - np.arange(case.lags + 1))[:, None] * N + np.arange(N)).ravel()
        joint += case.g[t] * padded[np.ix_(cells, cells)] / STEPS
    moments = case.exact.moments
    ours = np.block([[moments.present, moments.cross], [moments.cross.T, moments.past]])
    np.testing.assert_allclose(ours, joint, atol=1e-9)


def test_the_exact_step_matches_statsmodels(case):
    size, shock = case.lags * N, np.linalg.inv(case.dynamics.precision)
    smoother = KalmanSmoother(N, size, N)
    smoother.bind(np.where(case.seen, case.y, np.nan))
    smoother["design"], smoother["selection"] = np.eye(N, size), np.eye(size, N)
    smoother["obs_cov"] = np.diag(case.noise)
    smoother["transition"] = np.vstack([case.transition, np.eye(size - N, size)])
    smoother["state_cov"] = shock[:, :, None] / np.roll(case.g, -1)
    smoother.initialize_known(np.zeros(size), np.pad(shock / case.g[0], (0, size - N)))
    theirs = smoother.smooth()
    np.testing.assert_allclose(case.exact.mean, theirs.smoothed_state[:N].T, atol=1e-5)
    variances = np.einsum("iit->ti", theirs.smoothed_state_cov[:N, :N])
    np.testing.assert_allclose(case.exact.variance, variances, rtol=1e-5)
    deviance = -2 * theirs.llf - case.seen.sum() * np.log(2 * np.pi)
    assert case.exact.deviance == pytest.approx(deviance, rel=1e-5)


def test_the_exact_step_stays_accurate_over_many_steps():
    rng = np.random.default_rng(0)
    dynamics = Dynamics(np.array([[1.4, 0.1, -0.6, 0], [0.2, 1.1, 0, -0.5]]), np.eye(2))
    seen = rng.random((3000, 2)) > 0.7
    variance = exact_posterior(dynamics, np.ones(3000), 10.0 * seen, 0.0 * seen).variance
    assert variance.min() > 0
    assert variance[seen].max() < 0.1


def test_the_fast_mean_matches_the_exact_one(case):
    mean = case.system.solve((case.w * case.y).astype(np.float32), None, 300, 1e-5)
    np.testing.assert_allclose(mean, case.exact.mean, atol=1e-3)


def test_the_fast_moments_match_the_exact_ones(case):
    targets = (
        case.system.perturbed(Perturbation.signs(case.y.shape, case.rng)) for _ in range(150)
    )
    draws = [case.system.solve(target, None, 100, 1e-3) for target in targets]
    fast = Moments.expected(case.mean, draws, case.lags, case.g)
    for name in ("present", "cross", "past"):
        exact = getattr(case.exact.moments, name)
        np.testing.assert_allclose(getattr(fast, name), exact, atol=0.03)


def test_the_sampled_variances_match_the_exact_ones(case):
    noises = (Perturbation.signs(case.y.shape, case.rng) for _ in range(200))
    ratio = case.system.variances(noises, 100, 1e-3) / case.exact.variance
    assert abs(np.log(ratio)).max() < 0.25
    assert ratio.mean() == pytest.approx(1, abs=0.02)


def test_the_logdet_bound_is_an_upper_bound(case):
    assert case.system.logdet_bound() >= -np.linalg.slogdet(case.covariance)[1]


def test_prediction_errors_are_white_although_the_readings_are_noisy():
    rng, signal = np.random.default_rng(0), np.zeros((4000, 2))
    dynamics = Dynamics(np.array([[0.9, 0.0], [0.3, 0.6]]), np.eye(2))
    for t in range(1, 4000):
        signal[t] = dynamics.transition @ signal[t - 1] + rng.normal(size=2)
    errors = prediction_errors(dynamics, np.ones(2), signal + rng.normal(size=signal.shape))
    np.testing.assert_allclose(errors.std(axis=0), 1, atol=0.05)
    np.testing.assert_allclose(errors[1:].T @ errors[:-1] / 4000, 0, atol=0.05)
