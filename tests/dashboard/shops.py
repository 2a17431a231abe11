import numpy as np
import pandas as pd


def shop_visits(days=40, sensors=6):
    """An hourly table whose sharp daily shape is scaled by each day's trade."""
    rng = np.random.default_rng(0)
    hours = pd.date_range("2024-01-01", periods=24 * days, freq="h", name="time")
    shape = np.tile(rng.choice([1.0, 1.2, 6.0], (24, sensors)), (days, 1))
    trade = np.repeat(rng.uniform(0.5, 2, days), 24)[:, None]
    values = 10 * shape * trade + rng.normal(size=shape.shape)
    return pd.DataFrame(values, hours, [f"shop {number}" for number in range(sensors)])
