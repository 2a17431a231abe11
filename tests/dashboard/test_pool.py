import threading
from itertools import count

import pytest

from stsrgl.dashboard import pool as pool_module
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.pool import Pool
from stsrgl.errors import InputError

PATIENCE = 60


def job_on(pool, work, shared_as=None):
    return Job("slot", shared_as, pool, lambda: pool.submit(work, shared_as))


def started(job):
    job.wait(PATIENCE, until=lambda now: now.items)
    return job


def held_by(gate):
    yield "first"
    gate.wait(PATIENCE)
    yield "last"


def test_a_job_keeps_its_newest_item():
    job = job_on(Pool(1), lambda: range(4))
    job.wait(PATIENCE)
    assert (job.status, job.items) == ("done", (3,))


def test_a_job_waits_while_every_worker_is_taken():
    pool, gate = Pool(1), threading.Event()
    started(job_on(pool, lambda: held_by(gate)))
    second = job_on(pool, lambda: ["answer"])
    second.wait(0.1)
    assert (second.status, pool.spare_workers()) == ("waiting", -1)
    gate.set()
    second.wait(PATIENCE)
    assert second.latest == "answer"


def test_no_more_jobs_compute_at_once_than_there_are_workers(monkeypatch):
    monkeypatch.setattr(pool_module, "_TURN_SECONDS", 0)
    pool, computing, seen = Pool(2), set(), []

    def work():
        for step in range(5):
            computing.add(threading.get_ident())
            threading.Event().wait(0.002)
            seen.append(len(computing))
            computing.remove(threading.get_ident())
            yield step

    jobs = [job_on(pool, work) for _ in range(20)]
    for job in jobs:
        job.wait(PATIENCE)
    assert len(seen) == 100
    assert max(seen) <= 2


def test_an_endless_job_does_not_keep_a_short_one_waiting(monkeypatch):
    monkeypatch.setattr(pool_module, "_TURN_SECONDS", 0.01)
    pool = Pool(1)
    endless = started(job_on(pool, count))
    short = job_on(pool, lambda: ["answer"])
    short.wait(PATIENCE)
    assert (short.status, endless.active) == ("done", True)
    endless.cancel()


def test_cancelling_closes_the_generator_and_keeps_what_it_gave():
    closed = threading.Event()

    def endless():
        try:
            yield from count()
        finally:
            closed.set()

    job = started(job_on(Pool(1), endless))
    job.cancel()
    assert closed.wait(PATIENCE)
    assert job.status == "cancelled"
    assert job.latest is not None


def test_a_job_cancelled_while_waiting_never_starts():
    pool, gate, calls = Pool(1), threading.Event(), []
    started(job_on(pool, lambda: held_by(gate)))
    for _ in range(10):
        job_on(pool, lambda: calls.append("ran") or []).cancel()
    gate.set()
    last = job_on(pool, lambda: ["answer"])
    last.wait(PATIENCE)
    assert (last.status, calls) == ("done", [])


def test_identical_public_requests_are_computed_once_and_private_ones_each_time():
    pool, calls = Pool(2), []
    for key in ("same", "same", None, None):
        job = job_on(pool, lambda key=key: calls.append(key) or ["answer"], key)
        job.wait(PATIENCE)
        job.cancel()
    assert calls == ["same", None, None]


def test_one_visitor_stopping_a_shared_run_leaves_it_to_the_other():
    pool, gate = Pool(1), threading.Event()
    one, other = (started(job_on(pool, lambda: held_by(gate), "same")) for _ in range(2))
    one.cancel()
    gate.set()
    other.wait(PATIENCE)
    assert (one.status, one.latest) == ("cancelled", "first")
    assert (other.status, other.latest) == ("done", "last")


def test_old_shared_results_are_forgotten():
    pool = Pool(1)
    for key in range(40):
        job_on(pool, lambda: ["answer"], key).wait(PATIENCE)
    assert pool.shares(39)
    assert not pool.shares(0)


@pytest.mark.parametrize(
    ("error", "said"),
    [(InputError("Too few rows."), "Too few rows."), (KeyError("/srv/secret"), "unexpectedly")],
)
def test_a_failure_becomes_a_sentence_and_is_not_shared(error, said):
    def work():
        raise error

    pool = Pool(1)
    job = job_on(pool, work, "same")
    job.wait(PATIENCE)
    assert job.status == "failed"
    assert said in job.progress.error
    assert "secret" not in job.progress.error
    assert not pool.shares("same")
