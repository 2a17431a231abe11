"""Time reading a long file of a million rows beside a plain pandas.read_csv and pivot.

Exits with status 1 if the reader takes more than twice as long on any of the files.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import stsrgl

ROWS = 1_000_000
MOST_TIMES_PANDAS = 2

# The number of sensors, and how the file is written.
CASES: dict[str, tuple[int, dict[str, Any]]] = {
    "100 sensors": (100, {}),
    "4 sensors": (4, {}),
    "2,000 sensors": (2000, {}),
    "100 sensors, European": (100, {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}),
}


def long_rows(sensors: int) -> pd.DataFrame:
    """Hourly readings with a tenth of the rows absent."""
    rng = np.random.default_rng(0)
    steps = round(ROWS / 0.9 / sensors)
    step, sensor = np.divmod(np.sort(rng.choice(steps * sensors, ROWS, replace=False)), sensors)
    return pd.DataFrame(
        {
            "time": pd.date_range("2000-01-01", periods=steps, freq="h")[step],
            "sensor": np.array([f"S{number:04}" for number in range(sensors)])[sensor],
            "value": rng.normal(20, 8, ROWS).round(2),
        }
    )


def with_pandas(path: Path, dialect: dict[str, Any]) -> pd.DataFrame:
    """Pandas is told the dialect, which the reader has to find out."""
    rows = pd.read_csv(path, parse_dates=["time"], **dialect)
    return rows.pivot(index="time", columns="sensor", values="value")


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def main() -> None:
    ratios = []
    print(f"{'File':<24}{'pandas':>9}{'stsrgl':>9}{'ratio':>7}")
    for name, (sensors, dialect) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "long.csv"
            long_rows(sensors).to_csv(path, index=False, **dialect)
            jobs = partial(with_pandas, path, dialect), partial(stsrgl.read, path)
            expected = jobs[0]().asfreq("h")
            np.testing.assert_array_equal(jobs[1]().values[expected.columns], expected)
            # Taking turns spreads any disturbance over both.
            plain, ours = np.min([[seconds(job) for job in jobs] for _ in range(5)], axis=0)
        ratios.append(ours / plain)
        print(f"{name:<24}{plain:>8.2f}s{ours:>8.2f}s{ratios[-1]:>7.2f}")
    sys.exit(int(max(ratios) > MOST_TIMES_PANDAS))


if __name__ == "__main__":
    main()
