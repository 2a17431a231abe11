import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import stsrgl
from stsrgl.data.damage import Damage, damage


@pytest.fixture(scope="session")
def network():
    """Twelve thermometers along a valley, with a wind that blows from the first to the last."""
    rng, place = np.random.default_rng(0), np.arange(12)
    shocks = rng.multivariate_normal(np.zeros(12), 0.85 ** abs(place[:, None] - place), 600)
    transition = 0.6 * np.eye(12) + 0.25 * np.eye(12, k=-1)
    for t in range(1, 600):
        shocks[t] += transition @ shocks[t - 1]
    index = pd.date_range("2021-03-01", periods=600, freq="h")
    return pd.DataFrame(shocks + place, index, [f"t{i:02}" for i in place])


@pytest.fixture(scope="session")
def damaged(network):
    return damage(network, Damage(0.85, 0.0, outages=0.1))


@pytest.fixture(scope="session")
def fit(damaged):
    return stsrgl.fit(damaged.table)


class Made:
    """Seeded tables for tests."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def weather(self, steps, sensors, memory=0.8, shared=0.7):
        """Unit-variance AR(1) series whose shocks are partly shared."""
        common, own = self.rng.normal(size=(steps, 1)), self.rng.normal(size=(steps, sensors))
        shocks = np.sqrt(shared) * common + np.sqrt(1 - shared) * own
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)

    def dated(self, values, step="D", names=None):
        return pd.DataFrame(
            values, pd.date_range("2021-01-01", periods=len(values), freq=step), names
        )

    def holes(self, table, share=0.15):
        return table.mask(self.rng.random(table.shape) < share)

    def outages(self, table, share=0.15):
        return damage(table, Damage(0.9, 0, share, seed=int(self.rng.integers(99)))).table

    @staticmethod
    def error(fills, truth, table):
        return np.nanmean((fills - truth).abs().to_numpy()[table.isna().to_numpy()])

    @staticmethod
    def coverage(fit, truth, level=0.9):
        lower, upper = fit.interval(level)
        hidden = (fit.table.isna() & truth.notna()).to_numpy()
        return ((lower <= truth) & (truth <= upper)).to_numpy()[hidden].mean()


@pytest.fixture
def made(request):
    return Made(getattr(request, "param", 0))
