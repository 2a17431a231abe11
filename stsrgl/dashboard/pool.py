"""One bounded pool that runs generators for all visitors."""

import logging
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from stsrgl.errors import InputError

Status = Literal["waiting", "running", "done", "cancelled", "failed"]

_TURN_SECONDS = 1.0
_STARTED_PER_WORKER = 4
_KEPT_RESULTS = 24
_KEPT_BYTES = 400e6


@dataclass(frozen=True)
class Progress:
    """A task at one moment."""

    status: Status = "waiting"
    items: tuple[Any, ...] = ()  # the newest item, once there is one
    error: str = ""
    seconds: float = 0.0  # spent computing, without the waits

    @property
    def active(self) -> bool:
        return self.status in ("waiting", "running")


class Computation:
    """One generator's task in the pool, which several visitors may be watching."""

    def __init__(self, shared_as: Hashable | None) -> None:
        self.shared_as = shared_as
        self.watchers = 1
        self.progress = Progress()
        self._changed = threading.Condition()

    def update(self, **changes: Any) -> None:
        with self._changed:
            self.progress = replace(self.progress, **changes)
            self._changed.notify_all()

    def wait(self, until: Callable[[Progress], bool], seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(
                lambda: until(self.progress) or not self.progress.active, seconds
            )


class Pool:
    """At most `workers` tasks compute at once, and long ones take turns with the others.

    Each started task keeps a thread of its own, because generators may hold thread-local state.
    """

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._lock = threading.Condition()
        self._unstarted: deque[tuple[Computation, Callable[[], Iterable[Any]]]] = deque()
        self._turns: list[Computation] = []  # the first `workers` of these compute
        self._shared: OrderedDict[Hashable, Computation] = OrderedDict()

    def submit(self, work: Callable[[], Iterable[Any]], shared_as: Hashable | None) -> Computation:
        """Queue `work`, or join the task that is already shared under that key."""
        with self._lock:
            if shared_as in self._shared:
                self._shared.move_to_end(shared_as)
                self._shared[shared_as].watchers += 1
                return self._shared[shared_as]
            task = Computation(shared_as)
            if shared_as is not None:
                self._shared[shared_as] = task
            self._unstarted.append((task, work))
            self._admit()
            return task

    def release(self, task: Computation) -> None:
        """Stop watching. A task that nobody watches ends at its next yield."""
        with self._lock:
            task.watchers -= 1
            if not task.watchers and task.progress.active:
                self._unshare(task)
                self._unstarted = deque(each for each in self._unstarted if each[0] is not task)
                self._lock.notify_all()

    def shares(self, key: Hashable) -> bool:
        return key in self._shared

    def spare_workers(self) -> int:
        with self._lock:
            return self.workers - sum(task.watchers > 0 for task in self._turns)

    def _admit(self) -> None:
        while self._unstarted and len(self._turns) < self.workers * _STARTED_PER_WORKER:
            queued = self._unstarted.popleft()
            self._turns.append(queued[0])
            threading.Thread(target=self._run, args=queued, name="stsrgl-job", daemon=True).start()

    def _run(self, task: Computation, work: Callable[[], Iterable[Any]]) -> None:
        error = ""
        try:
            finished = self._take_turn(task) and self._consume(task, work())
        except InputError as refusal:
            finished, error = False, str(refusal)
        except MemoryError:
            finished, error = False, "There is not enough memory. Use fewer rows or sensors."
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            finished, error = False, "This run failed unexpectedly. The server's log has details."
        with self._lock:
            self._turns.remove(task)
            if not finished:
                self._unshare(task)
            task.update(
                status="done" if finished else "failed" if error else "cancelled", error=error
            )
            self._forget_old_results()
            self._admit()
            self._lock.notify_all()

    def _consume(self, task: Computation, items: Iterable[Any]) -> bool:
        since = turn_began = time.monotonic()
        for item in items:
            now, before = time.monotonic(), task.progress
            task.update(items=(item,), seconds=before.seconds + now - since)
            if now - turn_began > _TURN_SECONDS:
                self._take_turn(task, after_others=True)
                turn_began = time.monotonic()
            if not task.watchers:
                return False
            since = time.monotonic()
        return True

    def _take_turn(self, task: Computation, after_others: bool = False) -> bool:
        """Wait for a worker. False if the task was cancelled meanwhile."""
        with self._lock:
            if after_others:
                self._turns.remove(task)
                self._turns.append(task)
                self._lock.notify_all()
            if task not in self._turns[: self.workers]:
                task.update(status="waiting")
            self._lock.wait_for(lambda: not task.watchers or task in self._turns[: self.workers])
            task.update(status="running")
            return bool(task.watchers)

    def _unshare(self, task: Computation) -> None:
        if self._shared.get(task.shared_as) is task:
            del self._shared[task.shared_as]

    def _forget_old_results(self) -> None:
        done = [task for task in self._shared.values() if task.progress.status == "done"]
        size = 0
        for age, task in enumerate(reversed(done)):
            size += sum(getattr(item, "nbytes", 0) for item in task.progress.items)
            if age >= _KEPT_RESULTS or size > _KEPT_BYTES:
                self._unshare(task)
