"""The parts of the picture that take a job of their own, beside the run."""

from collections.abc import Callable, Iterable
from typing import Any

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.live.importance import importance
from stsrgl.dashboard.live.planted import planted_faults
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.live.wire import Ask, Parts
from stsrgl.experiments.ranking import stream_ranking
from stsrgl.faults.finding import find_faults
from stsrgl.figures.theme import Spec
from stsrgl.progress import share_done
from stsrgl.result import Fit

VIEWS = ("periods", "ranking")


class Studies:
    """One reply's side jobs. `pending` says whether any has yet to answer."""

    def __init__(self, run: LiveRun, ask: Ask, parts: Parts) -> None:
        self._run, self._ask, self._name = run, ask, parts.name
        self.pending = False
        for view in set(VIEWS) - {ask.view}:
            if (left := jobs.current(f"{run.name}.{view}")) and left.active:
                jobs.discard(left.slot)

    def job(self, slot: str, key: tuple[object, ...], work: Callable[[], Iterable[Any]]) -> Job:
        job = jobs.start(f"{self._run.name}.{slot}", key, work)
        job.wait(0.2)
        return job

    def result(self, job: Job) -> Any:
        """What the job has come to, or None if it failed or has yet to end."""
        now = job.progress
        self.pending |= now.active
        return now.items[-1] if now.status == "done" else None

    def faults(self) -> Spec:
        dataset, damaged = self._run.dataset, self._run.damaged
        if damaged.planted is None:
            return {}
        job = self.job(
            "faults",
            (state.damaged_key(self._run.scene),),
            lambda: [planted_faults(dataset, damaged, find_faults(damaged.table))],
        )
        if found := self.result(job):
            return {"faults": self._name(("faults", job.key), lambda: found)}
        text = job.progress.error or "Looking for the planted faults…"
        return {"faults": {"text": text, "planted": [], "flagged": []}}

    def ranking(self, fit: Fit) -> Spec:
        job = self.job("ranking", (self._run.job.key,), lambda: stream_ranking(fit))
        ranking = self.result(job)
        if ranking is None:
            return _awaited(job, "Removing each sensor in turn")
        return {
            "ranking": self._name(
                ("ranking", job.key), lambda: importance(ranking, self._run.dataset)
            )
        }

    def periods(self, fit: Fit) -> Spec:
        # These bring scikit-learn, which would hold up the first picture.
        from stsrgl.dashboard.live import periods
        from stsrgl.experiments.over_time import stream_over_time, usual_window

        index, ask = self._run.dataset.values.index, self._ask
        offered = periods.windows_for(len(index))
        window = ask.steps if ask.steps in offered else usual_window(len(index))
        described: Spec = {"windows": offered, "steps": window}
        job = self.job(
            "periods", (self._run.job.key, window), lambda: stream_over_time(fit, window)
        )
        graphs = self.result(job)
        if graphs is None:
            return described | _awaited(job, "Fitting each period")
        graphs, key = (
            graphs.with_false_share(self._run.false_share),
            (job.key, self._run.false_share),
        )
        described["periods"] = self._name(("periods", key), lambda: periods.periods(graphs, index))
        if (against := ask.against) is not None and against in range(len(graphs.steps)):
            job = self.job("changes", (key, against), lambda: [periods.changes(graphs, against)])
            if changes := self.result(job):
                described["changes"] = self._name(("changes", job.key), lambda: changes)
                described["against"] = against
        return described


def _awaited(job: Job, task: str) -> Spec:
    error, share = job.progress.error, share_done(next(iter(job.items), 0.0))
    return {"awaited": error or f"{task}: {share:.0%}", "studying": not error}
