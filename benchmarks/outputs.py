"""Time each export beside pandas' own writer, and the checks beside the fit that they follow."""

import io
import time
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import stsrgl
from stsrgl.experiments.bootstrap import edge_stability
from stsrgl.experiments.diagnostics import diagnose
from stsrgl.experiments.summaries import summarize
from stsrgl.experiments.trust import check_trust
from stsrgl.export.outputs import OUTPUTS
from stsrgl.export.results import ExportOptions, Origin, Results
from stsrgl.parallel import workers
from stsrgl.storage import SavedRun


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def time_writers(steps: int, sensors: int) -> None:
    values = np.random.default_rng(0).normal(size=(steps, sensors)).round(2)
    index = pd.date_range("2020-01-01", periods=steps, freq="h", name="time")
    table = pd.DataFrame(values, index).mask(values > 1).add_prefix("s")
    fit = stsrgl.fit(table, "interpolation")
    writers = {".csv": "to_csv", ".parquet": "to_parquet", ".xlsx": "to_excel"}
    print(f"{steps:,} steps × {sensors} sensors: CPU seconds, ours and pandas'")
    for long in (False, True):
        results = Results(SavedRun.of(fit), Origin(""), ExportOptions(long=long))
        frame = fit.filled.stack().reset_index(name="value") if long else fit.filled
        for suffix, writer in writers.items():
            if suffix == ".xlsx" and long:
                continue
            ours = seconds(partial(OUTPUTS["filled"].write, results, suffix, io.BytesIO()))
            theirs = seconds(partial(getattr(frame, writer), io.BytesIO()))
            print(f"  {'long' if long else 'wide'} {suffix:9} {ours:7.2f} {theirs:7.2f}")


def time_checks(name: str) -> None:
    table = stsrgl.sample(name).values
    fit = stsrgl.fit(table)
    tasks: dict[str, Callable[[], object]] = {
        "fit": lambda: stsrgl.fit(table),
        "trust check": lambda: check_trust(table),
        "diagnostics": lambda: diagnose(fit),
        "means": lambda: summarize(fit, limit=50),
        "20 refits": lambda: deque(edge_stability(fit, 20), maxlen=1),
    }
    print(f"{name}: CPU seconds")
    with workers(1):
        for task, work in tasks.items():
            print(f"  {task:12} {seconds(work):7.2f}")


if __name__ == "__main__":
    time_writers(10_000, 100)
    time_checks("pm10_germany_2003")
