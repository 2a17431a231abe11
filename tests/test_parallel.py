import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from stsrgl import parallel
from stsrgl.errors import InputError
from stsrgl.parallel import run_jobs, workers


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


@pytest.fixture(params=["joblib", "dask"])
def two_workers(request):
    on_dask = request.param == "dask"
    with workers(2, request.getfixturevalue("cluster").scheduler_address if on_dask else None):
        yield


# Jobs are defined inside the tests, so that they travel by value to workers that cannot import
# this file.
def test_results_are_the_same_on_one_worker_and_on_two(two_workers):
    def solve(seed):
        matrix = np.random.default_rng(seed).random((200, 200))
        threads = {library["num_threads"] for library in threadpool_info()}
        return np.linalg.inv(matrix).sum(), threads

    with workers(1), threadpool_limits(2):
        alone = dict(run_jobs(solve, range(6)))
    assert dict(run_jobs(solve, range(6), heavy=True)) == alone
    assert alone[0][1] == {1}


def test_a_dead_worker_loses_no_finished_job(two_workers, tmp_path):
    def job(folder, number):
        with (folder / str(number)).open("a") as record:
            record.write("x")
        if number == 5 and (folder / "5").read_text() == "x":
            while not (folder / "go").exists():
                time.sleep(0.01)
            os._exit(1)
        return number**2

    results = []
    for result in run_jobs(partial(job, tmp_path), range(8), heavy=True):
        results.append(result)
        if len(results) == 4:
            (tmp_path / "go").touch()
    assert sorted(results) == [(number, number**2) for number in range(8)]
    assert (tmp_path / "5").read_text() == "xx"
    assert {(tmp_path / str(index)).read_text() for index, _ in results[:4]} == {"x"}


def test_a_job_that_always_kills_its_worker_gets_a_message():
    with workers(2), pytest.raises(InputError, match="keeps dying"):
        list(run_jobs(os._exit, [1, 1], heavy=True))


def test_an_error_in_a_job_reaches_the_caller(two_workers):
    with pytest.raises(ValueError, match="invalid literal"):
        list(run_jobs(int, ["1", "one"], heavy=True))


def test_closing_ends_the_workers_in_mid_job():
    def job(seconds):
        time.sleep(seconds)
        return os.getpid()

    with workers(2):
        running = run_jobs(job, [0, 3600, 3600, 3600], heavy=True)
        _, worker = next(running)
    running.close()
    assert not psutil.pid_exists(worker)


def test_workers_are_reused_within_a_block_and_end_with_it():
    with workers(2):
        rounds = [dict(run_jobs(lambda _: os.getpid(), range(4), heavy=True)) for _ in range(3)]
    pids = {pid for each in rounds for pid in each.values()}
    assert len(pids) <= 2
    assert not any(map(psutil.pid_exists, pids))


def test_tiny_work_stays_in_this_process():
    with workers(2):
        assert {pid for _, pid in run_jobs(lambda _: os.getpid(), range(5))} == {os.getpid()}


def test_work_moves_to_workers_once_it_proves_slow(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_SECONDS", 0.0)
    with workers(2):
        pids = dict(run_jobs(lambda _: os.getpid(), range(4)))
    assert [pids[index] == os.getpid() for index in range(4)] == [True, False, False, False]


def test_a_thread_of_another_pool_starts_no_processes():
    with ThreadPoolExecutor(1) as pool:
        pids = pool.submit(dict, run_jobs(lambda _: os.getpid(), range(3), heavy=True)).result()
    assert set(pids.values()) == {os.getpid()}


def test_a_scheduler_that_does_not_answer_gets_a_message(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with workers(scheduler=address), pytest.raises(InputError, match="No Dask scheduler"):
            list(run_jobs(abs, [1]))


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:port", "127.0.0.1", "http://127.0.0.1:8786"])
def test_a_malformed_address_gets_a_message(address):
    with workers(scheduler=address), pytest.raises(InputError, match="No Dask scheduler"):
        list(run_jobs(abs, [1]))


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with workers(scheduler="unused"), pytest.raises(InputError, match=r"stsrgl\[dask\]"):
        list(run_jobs(abs, [1]))
