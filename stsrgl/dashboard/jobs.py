"""A visitor's background jobs: start one in a named slot, watch it, stop it."""

import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import joblib
import streamlit as st
from threadpoolctl import threadpool_info, threadpool_limits

from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.pool import Computation, Pool, Progress, Status
from stsrgl.dashboard.text import plain

WAITING = "Waiting for a free worker: the server is busy with other runs."
_MOST_WORKERS = 4


class Job:
    """One visitor's view of a task. Cancelling freezes the view, and leaves others' alone."""

    def __init__(
        self, slot: str, key: Hashable, pool: Pool, submit: Callable[[], Computation]
    ) -> None:
        self.slot, self.key = slot, key
        self._pool, self._submit, self._task = pool, submit, submit()
        self._frozen: Progress | None = None

    @property
    def progress(self) -> Progress:
        return self._frozen or self._task.progress

    @property
    def status(self) -> Status:
        return self.progress.status

    @property
    def active(self) -> bool:
        return self.progress.active

    @property
    def items(self) -> tuple[Any, ...]:
        return self.progress.items

    @property
    def latest(self) -> Any:
        """The newest item, or None before the first."""
        return next(reversed(self.items), None)

    def wait(self, seconds: float, until: Callable[[Progress], bool] = lambda _: False) -> None:
        """Block until the job ends, `until` holds or the time is up."""
        if self.active:
            self._task.wait(until, seconds)

    def cancel(self) -> None:
        if self._frozen is None:
            now = self._task.progress
            self._frozen = replace(now, status="cancelled") if now.active else now
            self._pool.release(self._task)

    def start_over(self) -> None:
        self.cancel()
        self._task, self._frozen = self._submit(), None


def start(
    slot: str,
    key: Hashable,
    work: Callable[[], Iterable[Any]],
    *,
    public: bool = False,
    again: bool = False,
) -> Job:
    """The slot's job for `key`, started if need be. A job with another key is cancelled.

    `work` runs in another thread and must not touch Streamlit. With `public`, visitors who ask
    for the same slot and key share one run. `again` restarts a job that has ended.
    """
    old = _jobs().get(slot)
    if old and old.key == key and (old.active or not again):
        return old
    if old:
        old.cancel()
    pool = _pool()
    submit = partial(pool.submit, work, (slot, key) if public else None)
    job = _jobs()[slot] = Job(slot, key, pool, submit)
    return job


def current(slot: str, key: Hashable | None = None) -> Job | None:
    """The slot's job, if there is one and it has that key."""
    job = _jobs().get(slot)
    return job if job and key in (None, job.key) else None


def discard(slot: str) -> None:
    """Cancel the slot's job and forget its results."""
    if job := _jobs().pop(slot, None):
        job.cancel()


def is_shared(slot: str, key: Hashable) -> bool:
    """Whether a public job is already under way or finished on this server."""
    return _pool().shares((slot, key))


def spare_workers() -> int:
    """Negative when jobs are waiting."""
    return _pool().spare_workers()


def follow(
    job: Job,
    draw: Callable[[Job], object] | None = None,
    *,
    progress: Callable[[Any], tuple[float | None, str]] = lambda _: (None, "Working"),
    every: float = 0.5,
) -> None:
    """Show a bar with Stop, and call `draw` as items arrive. The page reruns when the job ends.

    `progress` turns the newest item into a share from 0 to 1 and a few words.
    """
    job.wait(0.05)
    was_active = job.active

    @st.fragment(run_every=every if was_active else None)
    def watch() -> None:
        if was_active and not job.active:
            st.rerun()
        with st.container():
            _show_status(job, progress)
        if draw and job.items:
            with sentences():
                draw(job)

    with st.container():
        watch()


def await_end(job: Job, words: str) -> None:
    """Hold the script until the job ends or is stopped, with a notice that then goes away."""
    job.wait(0.5)
    if not job.active:
        return
    place, began = st.empty(), time.monotonic()
    row = place.container(horizontal=True, vertical_alignment="center")
    notice = row.empty()
    row.button("Stop", key=f"stop {job.slot}", on_click=job.cancel)
    while job.active:
        # Drawing is also what lets Streamlit cut this wait short when the visitor moves on.
        said = f"{words}: {time.monotonic() - began:.0f} s so far."
        notice.caption(plain(WAITING if job.status == "waiting" else said))
        job.wait(0.5)
    place.empty()


def _show_status(job: Job, describe: Callable[[Any], tuple[float | None, str]]) -> None:
    now = job.progress
    if now.status == "failed":
        st.error(plain(now.error), icon=":material/error:")
    elif now.status == "cancelled":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Stopped before the end.")
            if st.button("Start over", key=f"start over {job.slot}"):
                job.start_over()
                st.rerun()  # the whole page, since this is inside a fragment
    elif now.active:
        share, words = describe(now.items[-1]) if now.items else (0.0, "Starting")
        with st.container(horizontal=True, vertical_alignment="center"):
            words = WAITING if now.status == "waiting" else words
            st.progress(min(max(float(share or 0), 0.0), 1.0), plain(words))
            st.button("Stop", key=f"stop {job.slot}", on_click=job.cancel)


def workers_and_threads() -> tuple[int, int]:
    """The pool's size, and the BLAS threads for each worker, which add up to the cores."""
    cores = joblib.cpu_count()
    workers = min(cores, _MOST_WORKERS)
    allowed = [library["num_threads"] for library in threadpool_info()]
    return workers, min([cores // workers, *allowed])


@st.cache_resource(show_spinner=False)
def _pool() -> Pool:
    workers, threads = workers_and_threads()
    threadpool_limits(threads)  # holds for the whole process
    return Pool(workers)


def _abandon(jobs: dict[str, Job]) -> None:
    for slot, job in list(jobs.items()):
        if job.active:
            jobs.pop(slot).cancel()


@st.cache_resource(scope="session", on_release=_abandon, show_spinner=False)
def _until_the_tab_closes(_jobs: dict[str, Job], identity: int) -> dict[str, Job]:
    return _jobs


def _jobs() -> dict[str, Job]:
    jobs = st.session_state.setdefault("jobs", {})
    return _until_the_tab_closes(jobs, id(jobs))
