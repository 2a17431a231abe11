import numpy as np
import pandas as pd
import pytest

import stsrgl


@pytest.fixture(scope="package")
def hourly():
    """Three sensors with a daily cycle and a slow drift that they share."""
    rng = np.random.default_rng(0)
    cycle = 5 * np.sin(2 * np.pi * np.arange(240)[:, None] / 24 + np.arange(3))
    values = 20 + cycle + rng.normal(0, 0.3, (240, 1)).cumsum(axis=0) + rng.normal(0, 0.1, (240, 3))
    table = pd.DataFrame(values, pd.date_range("2024-03-01", periods=240, freq="h"), list("abc"))
    table.iloc[100:112, 1] = np.nan
    return table


@pytest.fixture(scope="package")
def fitted(hourly):
    return stsrgl.fit(hourly, daily=1)
