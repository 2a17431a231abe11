"""Map a function over jobs: in this process, on joblib's worker processes, or on a Dask cluster."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController, threadpool_limits

from stsrgl.errors import InputError

Argument = TypeVar("Argument")
Result = TypeVar("Result")

_WORTH_A_POOL_SECONDS = 4.0  # a worker takes a second or two to start and import the package
_CONNECT_SECONDS = 10
_DEATHS_IN_A_ROW = 3
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
_WORKERS_KEEP_DYING = (
    "A worker process keeps dying on the same job, most likely for lack of memory. "
    "Use fewer workers or a smaller table."
)


@dataclass(frozen=True)
class _Team:
    count: int | None = None
    scheduler: str | None = None
    idle: dict[int, Any] = field(default_factory=dict)  # started pools, by size


_TEAM: ContextVar[_Team | None] = ContextVar("workers", default=None)


@contextmanager
def workers(count: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the parallel work inside this block on `count` processes, or on a Dask cluster.

    Args:
        count: How many processes; None for one per core.
        scheduler: A Dask scheduler's address, such as tcp://127.0.0.1:8786.

    Returns:
        A context manager. Processes that were started are reused until its block ends.
    """
    if count is not None and count < 1:
        raise InputError(f"The number of workers must be 1 or more, not {count}.")
    team = _Team(count, scheduler)
    token = _TEAM.set(team)
    try:
        yield
    finally:
        _TEAM.reset(token)
        _dismiss(team)


def run_jobs(
    function: Callable[[Argument], Result], jobs: Sequence[Argument], *, heavy: bool = False
) -> Generator[tuple[int, Result], None, None]:
    """Yield (index, function(jobs[index])) as jobs finish. Close the generator to stop.

    Each job gets one BLAS thread, so results do not depend on where it runs. Jobs start in this
    process and move to workers once they prove slow enough; `heavy` says that they will be.
    """
    team = _TEAM.get() or _Team()
    if team.scheduler is not None:
        yield from _on_cluster(function, jobs, team.scheduler)
        return
    count = team.count or _free_cores()
    blas, spent = ThreadpoolController(), 0.0
    for index in range(len(jobs)):
        left = len(jobs) - index
        slow = heavy or team.idle or spent / max(index, 1) * left > _WORTH_A_POOL_SECONDS
        if slow and min(count, left) > 1:
            try:
                yield from _on_processes(function, jobs, set(range(index, len(jobs))), count, team)
            finally:
                if team is not _TEAM.get():  # outside a `workers` block, nobody else would
                    _dismiss(team)
            return
        started = time.perf_counter()
        with workers(1), blas.limit(limits=1):
            result = function(jobs[index])
        spent += time.perf_counter() - started
        yield index, result


def _free_cores() -> int:
    """A side thread or a child process is already part of someone's pool, and stays within it."""
    if threading.current_thread() is not threading.main_thread():
        return 1
    if multiprocessing.parent_process() is not None:
        return 1
    from joblib import cpu_count  # slow to import, and a plain fit never needs it

    return int(cpu_count())


def _dismiss(team: _Team) -> None:
    while team.idle:
        team.idle.popitem()[1].shutdown(kill_workers=True)


def _in_worker(function: Callable[[Argument], Result], job: Argument) -> Result:
    threadpool_limits(1)  # not restored, because a Dask worker runs several jobs in one process
    with workers(1):
        return function(job)


def _on_processes(
    function: Callable[[Argument], Result],
    jobs: Sequence[Argument],
    unfinished: set[int],
    count: int,
    team: _Team,
) -> Iterator[tuple[int, Result]]:
    deaths = 0
    while unfinished:
        try:
            for index, result in _one_pool(function, jobs, sorted(unfinished), count, team):
                unfinished.remove(index)
                deaths = 0
                yield index, result
        except BrokenExecutor as error:
            deaths += 1
            if deaths == _DEATHS_IN_A_ROW:
                raise InputError(_WORKERS_KEEP_DYING) from error
            count = max(1, count // 2)  # the usual cause is memory


def _one_pool(
    function: Callable[[Argument], Result],
    jobs: Sequence[Argument],
    indices: list[int],
    count: int,
    team: _Team,
) -> Generator[tuple[int, Result], None, None]:
    # joblib's executor rather than its Parallel, which drops finished results when a worker dies.
    from joblib.externals.loky import ProcessPoolExecutor

    size = min(count, max([len(indices), *team.idle]))
    pool = team.idle.pop(size, None) or ProcessPoolExecutor(
        size,
        timeout=300,  # idle seconds, so that workers do not outlive a parent that was killed
        env=_ONE_THREAD,
        initializer=signal.signal,  # Ctrl-C is for the parent to handle
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    _dismiss(team)
    waiting = iter(indices)
    running: dict[Any, int] = {}
    try:
        while True:
            try:
                for index in islice(waiting, 2 * size - len(running)):
                    running[pool.submit(_in_worker, function, jobs[index])] = index
            except BrokenExecutor:
                if not running:
                    raise
            if not running:
                team.idle.setdefault(size, pool)
                return
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in sorted(done, key=lambda each: each.exception() is not None):
                yield running.pop(future), future.result()
    finally:
        if team.idle.get(size) is not pool:
            pool.shutdown(kill_workers=True)


def _on_cluster(
    function: Callable[[Argument], Result], jobs: Sequence[Argument], address: str
) -> Iterator[tuple[int, Result]]:
    try:
        import distributed
    except ImportError as error:
        raise InputError('A scheduler needs Dask: pip install "stsrgl[dask]".') from error
    try:
        # A Client that fails on a malformed address hangs when it is cleaned up.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from error
        # The scheduler reruns a dead worker's jobs; results already fetched are safe here.
        running = {
            client.submit(partial(_in_worker, function, job), pure=False): index
            for index, job in enumerate(jobs)
        }
        for future in distributed.as_completed(running, loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker as error:
                raise InputError(_WORKERS_KEEP_DYING) from error
            except distributed.CancelledError as error:
                raise InputError(f"The scheduler at {address} stopped answering.") from error
            future.release()
            yield running.pop(future), result
