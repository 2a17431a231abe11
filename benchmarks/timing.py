"""Timing that the benchmarks share."""

import os
import time
from collections.abc import Callable


def best_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of a few runs, which leaves out imports and most disturbances."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def cpu_seconds(job: Callable[[], object]) -> float:
    """Of this process and of the commands that it runs."""
    started = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - started
