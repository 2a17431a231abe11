import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter


@pytest.fixture
def network():
    """Eight sensors that share their weather, each with a little of its own."""
    rng = np.random.default_rng(0)
    weather = lfilter([0.6], [1, -0.8], rng.standard_normal((400, 9)), axis=0)
    values = 10 + 4 * weather[:, :1] + 0.6 * weather[:, 1:]
    return pd.DataFrame(values, pd.date_range("2024-01-01", periods=400), list("abcdefgh"))


@pytest.fixture
def faulty(network):
    table = network.copy()
    table.iloc[30, 0] += 20
    table.iloc[60:85, 1] = table.iloc[60, 1]
    table.iloc[150:190, 2] -= 5
    table.iloc[300:350, 3] += np.linspace(0.2, 10, 50)
    return table
