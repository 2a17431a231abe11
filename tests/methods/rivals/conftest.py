import numpy as np
import pytest


@pytest.fixture
def table():
    """60 steps of 7 standardised sensors that share a driver and resemble their neighbours."""
    rng = np.random.default_rng(3)
    shocks = rng.standard_normal((61, 7)).cumsum(axis=1) + rng.standard_normal((61, 1))
    series = shocks[1:] + 0.6 * shocks[:-1, ::-1] + 0.7 * rng.standard_normal((60, 7))
    return (series - series.mean(axis=0)) / series.std(axis=0)


@pytest.fixture
def gappy(table):
    return np.where(np.random.default_rng(4).random(table.shape) < 0.2, np.nan, table)


@pytest.fixture
def distances(table):
    """The mean squared difference between every two sensors."""
    return ((table[:, :, None] - table[:, None]) ** 2).mean(axis=0)
