import numpy as np
import pandas as pd
import pytest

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
