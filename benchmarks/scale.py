"""Time and memory on long tables and large networks. Each measurement gets a fresh process."""

import argparse
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import joblib
import numpy as np
import pandas as pd
import psutil

import stsrgl
from benchmarks.methods import paper_table
from benchmarks.timing import best_seconds
from benchmarks.yardstick import yardstick_seconds
from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import hidden_error
from stsrgl.parallel import workers
from stsrgl.settings import Settings


def network(sensors: int, steps: int) -> Damaged:
    return damage(generate(Synthetic("knn", sensors, steps, seed=7)).values, Damage(seed=7))


def measured(table: Any, settings: Settings | None) -> tuple[Any, Settings, float, float]:
    """The fill, its settings, seconds, and the peak gigabytes of this process and its workers."""
    peak, done, process = [0], threading.Event(), psutil.Process()

    def watch() -> None:
        while not done.wait(0.02):
            try:
                family = [process, *process.children(recursive=True)]
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family))
            except psutil.NoSuchProcess:
                continue

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    with workers(joblib.cpu_count()):  # as a script has by default, and a child process does not
        fit = stsrgl.fit(table, settings=settings)
    filled, _, _ = fit.filled, fit.edges, fit.arrows
    seconds = time.perf_counter() - started
    done.set()
    return filled, fit.settings, seconds, peak[0] / 1e9


def report(label: str, damaged: Damaged, settings: Settings | None) -> tuple[Settings, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        filled, used, seconds, peak = fresh.submit(measured, damaged.table, settings).result()
    size = "{1:,} × {0:,}".format(*filled.shape)
    error = hidden_error(damaged, filled)
    print(f"{size}, {label}: {seconds:.1f} s, {peak:.2f} GB, error {error:.4f}", flush=True)
    return used, seconds


def paper() -> None:
    table = paper_table("block")
    unit = min(yardstick_seconds(table.to_numpy()) for _ in range(2))
    ours = best_seconds(lambda: stsrgl.fit(table, "bsum"))
    print(f"100 × 1,000, Algorithm 1: {ours:.2f} s, {ours / unit:.2f} yardsticks of {unit:.2f} s")


def long() -> None:
    settings, _ = report("in full", brief := network(200, 10_000), None)
    report("one fit", brief, settings)
    report("one fit", tall := network(200, 100_000), settings)
    report("in full", tall, None)


def wide() -> None:
    settings, _ = report("in full", damaged := network(1000, 2000), None)
    _, seconds = report("one fit", damaged, settings)
    unit = yardstick_seconds(damaged.table.to_numpy(), iterations=10)
    print(f"That is {seconds / unit:.3f} yardsticks of {unit:.0f} s, timed over 10 iterations")
    _, seconds = report("two lags, noise 0.38", damaged, settings.replace(lags=2, noise=0.38))
    print(f"That is {seconds / unit:.3f} yardsticks")
    report("one fit in clusters", damaged, settings.replace(cluster_size=500))


def huge() -> None:
    report("in full", network(5000, 2000), None)


def short() -> None:
    rng = np.random.default_rng(7)
    values = rng.normal(size=(40, 100)).repeat(100, axis=1) + rng.normal(size=(40, 10_000))
    report("in full", damage(pd.DataFrame(values), Damage(seed=7)), None)


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (paper, long, wide, huge, short)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for name in parser.parse_args().only:
        PARTS[name]()
