"""The page's background jobs. They all see the table as it is, without Explore's damage."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from stsrgl import api
from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.false_share import at_share, at_usual_share, share_in
from stsrgl.dashboard.results.controls import companions
from stsrgl.dashboard.results.source import origin
from stsrgl.dashboard.results.suspects import start_search
from stsrgl.dashboard.review import accepted_of
from stsrgl.experiments.bootstrap import edge_stability
from stsrgl.experiments.diagnostics import diagnose
from stsrgl.experiments.summaries import stream_summary
from stsrgl.experiments.trust import LEVELS, Trust, stream_trust
from stsrgl.export.results import ExportOptions, Results
from stsrgl.fault_rows import fault_table
from stsrgl.progress import in_one_go, share_done
from stsrgl.result import Fit
from stsrgl.settings import Settings
from stsrgl.storage import SavedRun

_TASKS = {
    "fit": "Fitting the whole table",
    "band": "Working out the intervals",
    "trust": "Refitting without some readings, to check the fills on them",
    "diagnostics": "Checking the model",
    "means": "Working out the means",
    "stability": "Refitting on halves of the time blocks",
}
_APART_FROM_THE_FIT = {"suspects": "Looking for faulty sensors"}


@dataclass(frozen=True)
class Checks:
    """What is known so far, and the job behind each check."""

    results: Results
    jobs: dict[str, jobs.Job]


def fitted_run() -> SavedRun | None:
    """The fit of the current table. Until there is one, show its progress."""
    if run := state.saved_run():
        jobs.discard("results.fit")
        return run
    dataset, settings = state.dataset(), _settings()
    faults = fault_table(dataset.values, accepted_of(state.verdicts()))
    given: dict[str, Any] = {"settings": settings, "faults": faults, "companions": companions()}
    job = _start("fit", lambda: api.stream(dataset.values, **given))
    # The fit at this share is kept, with the tables that it has worked out.
    kept: list[Fit] = state.remembered("results.fit", (job.key, _share()), list)
    if job.status != "done":
        for name in _TASKS.keys() - {"fit"}:
            jobs.discard(f"results.{name}")
        follow(job)
        return None
    kept[:] = kept or [at_share(job.latest, _share())]
    return SavedRun.of(kept[0], dataset)


def start_checks(run: SavedRun, options: ExportOptions) -> Checks:
    fit, started = run.fit, {}
    start_band(run, options.level)  # ahead of the checks, since the first tab draws it
    if "signal" in fit.method.outputs:
        # One refit serves all the usual levels. A saved run may bring another.
        level = ExportOptions().level if options.level in LEVELS else options.level
        checking = partial(stream_trust, fit.table, _settings(), level, fit.companions)
        started["trust"] = _start("trust", checking, level)
        asked = options.limit, options.max_gap, options.level
        started["means"] = _start("means", lambda: stream_summary(fit, *asked), asked)
    started["diagnostics"] = _start("diagnostics", lambda: in_one_go(diagnose, fit))
    started["suspects"] = start_search()
    done = {name: job.latest for name, job in started.items() if job.status == "done"}
    if "suspects" in done:
        done["suspects"] = done["suspects"].left_as_read(state.verdicts())
    if isinstance(done.get("trust"), Trust):
        done["trust"] = replace(done["trust"], level=options.level)
    elif "trust" in started and started["trust"].status == "failed":
        done["trust"] = started["trust"].progress.error
    resampling = jobs.current("results.stability")
    if resampling and resampling.key[:2] == (_key(), _share()):  # type: ignore[index]
        started["stability"] = resampling
        # A stopped bootstrap still stands for the refits that it made.
        done["stability"] = None if resampling.active else resampling.latest
    rejected = tuple(span for span, accepted in state.verdicts().items() if not accepted)
    run = replace(run, rejected=rejected)
    return Checks(Results(run, origin(run.fit.companions is not None), options, **done), started)


def start_band(run: SavedRun, level: float) -> jobs.Job | None:
    if not run.fit.method.posterior:
        return None
    return _start("band", lambda: in_one_go(run.fit.interval, level), level)


def start_bootstrap(run: SavedRun, refits: int) -> None:
    _start("stability", lambda: edge_stability(run.fit, refits), _share(), refits, again=True)


def follow(job: jobs.Job, task: str = "") -> None:
    """Show a job's bar, and rerun the page when it ends, even if that is before the bar is up."""
    task = task or (_TASKS | _APART_FROM_THE_FIT)[job.slot.removeprefix("results.")]
    jobs.follow(job, progress=lambda item: (share_done(item), task))
    if job.status == "done":
        st.rerun()


def _settings() -> Settings:
    return at_usual_share(state.scene().settings)


def _share() -> float | None:
    return share_in(state.scene().settings)


def _key() -> Hashable:
    alone = companions() is None
    return state.data_key(), _settings(), accepted_of(state.verdicts()), alone


def _start(
    name: str, work: Callable[[], Iterable[Any]], *extra: Hashable, again: bool = False
) -> jobs.Job:
    public = state.scene().public
    return jobs.start(f"results.{name}", (_key(), *extra), work, public=public, again=again)
