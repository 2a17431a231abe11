"""Blackouts and forecasts, where strongly linked sensors are free to move together."""

import numpy as np
import pytest

import stsrgl
from stsrgl.methods.em.calibration import DRAW_ACCURACY, DRAW_STEPS
from stsrgl.methods.em.fitting.gap_blocks import GapRuns
from stsrgl.methods.em.fitting.signal import Dynamics, Perturbation, SignalSystem
from stsrgl.methods.em.fitting.signal_exact import exact_posterior

N = 20
TOGETHER = np.full((N, N), 1 / N)
NETWORKS = {
    "shared shocks": Dynamics(0.6 * np.eye(N), 300 * (np.eye(N) - TOGETHER) + np.eye(N) / 20),
    "shared memory": Dynamics(
        np.hstack([0.2 * np.eye(N) + 0.5 * TOGETHER, 0.29 * TOGETHER]),
        20 * (np.eye(N) - TOGETHER) + 4 * TOGETHER,
    ),
}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("dark", [slice(900, 910), slice(-10, None)], ids=["blackout", "forecast"])
def test_a_few_dark_steps_of_a_long_table_get_their_exact_variance(name, dark):
    rng, dynamics = np.random.default_rng(0), NETWORKS[name]
    seen, steps = rng.random((2000, N)) > 0.1, rng.uniform(0.5, 2, 2000)
    seen[dark] = False
    weights = (1000 * seen).astype(np.float32)
    system = SignalSystem(dynamics, steps, weights, GapRuns.of(~seen))
    noises = (Perturbation.signs(seen.shape, rng) for _ in range(100))
    found = system.variances(noises, DRAW_STEPS, DRAW_ACCURACY)[dark]
    exact = exact_posterior(dynamics, steps, weights, 0 * weights).variance[dark]
    assert found.mean() == pytest.approx(exact.mean(), rel=0.25)


def test_the_intervals_of_real_blackouts_hold(shared):
    truth = stsrgl.read(shared / "data" / "us_temperature" / "values.csv").values
    dark = np.arange(len(truth)) % 400 >= 393
    fit = stsrgl.fit(truth.mask(np.broadcast_to(dark[:, None], truth.shape)), correction=False)
    lower, upper = fit.interval()
    assert 0.83 < ((lower <= truth) & (truth <= upper))[dark].to_numpy().mean() < 0.97
