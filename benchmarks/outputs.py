"""Time each export beside pandas' own writer."""

import io
from functools import partial

import numpy as np
import pandas as pd

import stsrgl
from benchmarks.timing import cpu_seconds
from stsrgl.export.outputs import OUTPUTS
from stsrgl.export.results import ExportOptions, Origin, Results
from stsrgl.storage import SavedRun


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
            ours = cpu_seconds(partial(OUTPUTS["filled"].write, results, suffix, io.BytesIO()))
            theirs = cpu_seconds(partial(getattr(frame, writer), io.BytesIO()))
            print(f"  {'long' if long else 'wide'} {suffix:9} {ours:7.2f} {theirs:7.2f}")


if __name__ == "__main__":
    time_writers(10_000, 100)
