"""The jobs behind one live view: the automatic choices, the fit, and a preview of it."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import streamlit as st

from stsrgl.api import configure, stream
from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.live.film import Film, record
from stsrgl.dashboard.pool import Progress
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.result import Fit
from stsrgl.scene import NO_DAMAGE, Scene
from stsrgl.settings import Settings

_NOTICEABLE_SECONDS = 0.6
_PREVIEW_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class LiveRun:
    """What a live view shows. `name` keeps one view's jobs and widgets apart from another's."""

    name: str
    scene: Scene
    dataset: Dataset
    damaged: Damaged
    job: Job
    preview: Job | None
    chosen: Settings | None  # what the method chooses for this table, once that is known
    underway: bool  # when the page was last run
    fit: Fit | None  # once it has finished

    @property
    def settings(self) -> Settings | None:
        """Every value in use, or None while the method is still choosing."""
        own = self.scene.settings
        if self.chosen:
            return self.chosen.replace(**_fixed(own))
        return None if _has_automatic(own) else own


def start_run(scene: Scene, name: str) -> LiveRun:
    """Start what the scene still needs.

    The method makes its choices once per table, before any knock-out. Values that the visitor
    fixes, and knock-outs, then go on top of them, so that each changes one thing and costs one fit.
    """
    intact = replace(scene, knocked_out=())
    opened = state.saved_run(scene) if scene.damage == NO_DAMAGE else None
    choosing = _choosing(name, intact, needed=not opened and _has_automatic(scene.settings))
    now = choosing.progress if choosing else Progress()
    chosen_by = opened or (now.items[-1] if now.status == "done" else None)
    chosen = chosen_by.fit.settings if chosen_by else None
    settings = chosen.replace(**_fixed(scene.settings)) if chosen else scene.settings
    if choosing and (chosen is None or (settings, scene) == (chosen, intact)):
        job, scene = choosing, intact
        jobs.discard(f"{name}.fit")
    else:
        saved = opened.fit if opened and scene == intact else None
        job = _start(name, f"{name}.fit", scene, settings, saved)
        now = job.progress

    fit = now.items[-1].fit if now.status == "done" else None
    if fit:
        st.session_state[f"{name}.solved"] = state.data_key(scene), fit, now.seconds
    preview = jobs.current(f"{name}.preview", job.key) if now.active else None
    if preview is None:
        jobs.discard(f"{name}.preview")
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    return LiveRun(name, scene, dataset, damaged, job, preview, chosen, now.active, fit)


def _choosing(name: str, scene: Scene, needed: bool) -> Job | None:
    """The fit at the method's own choices."""
    slot = f"{name}.choose"
    moved = scene != st.session_state.get(f"{name}.scene")
    st.session_state[f"{name}.scene"] = scene
    old = jobs.current(slot)
    # A stopped or failed run stays so only until the visitor changes something.
    if old and old.status != "done" and (not needed or (moved and not old.active)):
        jobs.discard(slot)
    if not needed:
        return None
    automatic = configure(scene.settings.method, standardize=scene.settings.standardize)
    if not jobs.current(slot, (state.damaged_key(scene), automatic)):
        jobs.discard(f"{name}.fit")  # before the new start, to free its worker for a preview
    return _start(name, slot, scene, automatic)


def _start(name: str, slot: str, scene: Scene, settings: Settings, saved: Fit | None = None) -> Job:
    key = state.damaged_key(scene), settings
    if job := jobs.current(slot, key):
        return job
    for stale in (slot, f"{name}.preview"):
        jobs.discard(stale)
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    if jobs.spare_workers() > 0 and not jobs.is_shared(slot, key):
        _start_preview(name, key, scene)

    def work() -> Iterator[Film]:
        fits = [saved] if saved else stream(damaged.table, settings=settings)
        return record(fits, dataset, damaged)

    return jobs.start(slot, key, work, public=scene.public)


def _start_preview(name: str, key: Hashable, scene: Scene) -> None:
    """A few iterations from the last solution, where that belongs to this data and was slow."""
    solved_for, solved, seconds = st.session_state.get(f"{name}.solved", (None, None, 0))
    if (
        solved_for != state.data_key(scene)
        or solved.settings.method != scene.settings.method
        or len(solved.method.outputs) < 3  # only the joint models start from a solution
        or seconds < _NOTICEABLE_SECONDS
    ):
        return
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    settings = solved.settings.replace(**_fixed(scene.settings))

    def briefly() -> Iterator[Fit]:
        deadline = time.monotonic() + _PREVIEW_SECONDS
        for fit in stream(damaged.table, settings=settings, start=solved):
            yield fit
            if time.monotonic() > deadline:
                return

    job = jobs.start(f"{name}.preview", key, lambda: record(briefly(), dataset, damaged, False))
    job.wait(0.3, until=lambda now: bool(now.items))  # a head start on the cold fit


def _has_automatic(settings: Settings) -> bool:
    return len(_fixed(settings)) < len(settings.declarations())


def _fixed(settings: Settings) -> dict[str, object]:
    values = {name: getattr(settings, name) for name in settings.declarations()}
    return {name: value for name, value in values.items() if value is not None}
