"""Timing that the benchmarks share."""

import os
import time
from collections.abc import Callable


def best_seconds(
    job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The quickest of a few runs, which leaves out imports and most disturbances."""
    times = []
    for _ in range(repeats):
        started = clock()
        job()
        times.append(clock() - started)
    return min(times)


def cpu_seconds(job: Callable[[], object]) -> float:
    """Of this process and of the commands that it runs."""
    started = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - started
