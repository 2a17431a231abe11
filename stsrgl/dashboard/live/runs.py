"""The jobs behind one live view: the automatic choices, the fit, and a preview of it."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import streamlit as st

from stsrgl.api import configure, stream
from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.false_share import at_usual_share, share_in
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.live.film import Film, record
from stsrgl.dashboard.pool import Progress
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.linear import is_correcting, stream_linear
from stsrgl.result import Fit
from stsrgl.scene import NO_DAMAGE, Scene
from stsrgl.settings import Settings

_NOTICEABLE_SECONDS = 0.3
_PREVIEW_SECONDS = 0.3
_DRAWING_SECONDS = 0.1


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

    @property
    def false_share(self) -> float | None:
        return share_in(self.scene.settings)

    @property
    def has_moved_on(self) -> bool:
        """Whether it has ended, or made its choices, since the page was last run."""
        now = self.job.progress
        return self.underway and (not now.active or (self.settings is None and _is_correcting(now)))


def start_run(scene: Scene, name: str) -> LiveRun:
    """Start what the scene still needs.

    The method makes its choices once per table, before any knock-out. Values that the visitor
    fixes, and knock-outs, then go on top of them, so that each changes one thing and costs one fit.
    """
    asked, opened = scene, state.saved_run(scene) if scene.damage == NO_DAMAGE else None
    scene = replace(scene, settings=at_usual_share(scene.settings))
    intact = replace(scene, knocked_out=())
    chooses = not opened and _has_automatic(scene.settings)
    _forget_stopped_choosing(name, intact)
    chosen = opened.fit.settings if opened else _choices(name, intact) if chooses else None
    settings = chosen.replace(**_fixed(scene.settings)) if chosen else scene.settings
    if chooses and (chosen is None or (settings, scene) == (chosen, intact)):
        job, scene = _choosing(name, intact), intact
        jobs.discard(f"{name}.fit")
    else:
        if (old := jobs.current(f"{name}.choose")) and old.status != "done":
            jobs.discard(old.slot)
        saved = opened.fit if opened and scene == intact else None
        job = _start(name, f"{name}.fit", scene, settings, saved)

    now = job.progress
    underway = now.active or (chooses and chosen is None and now.status == "done")
    fit = now.items[-1].fit if now.status == "done" else None
    if fit:
        st.session_state[f"{name}.solved"] = state.data_key(scene), fit, now.seconds
    preview = jobs.current(f"{name}.preview", job.key) if now.active else None
    if preview is None:
        jobs.discard(f"{name}.preview")
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    shown = replace(scene, settings=asked.settings)
    return LiveRun(name, shown, dataset, damaged, job, preview, chosen, underway, fit)


def _choices(name: str, scene: Scene) -> Settings | None:
    """What the method chooses for this table, which is known before it corrects its fills."""
    slot, key = f"{name}.chosen", (state.damaged_key(scene), _automatic(scene))
    if key not in st.session_state.get(slot, {}):
        now = _choosing(name, scene).progress
        if now.status != "done" and not _is_correcting(now):
            return None
        st.session_state[slot] = {key: now.items[-1].fit.settings}
    return st.session_state[slot][key]


def _choosing(name: str, scene: Scene) -> Job:
    """The fit at the method's own choices."""
    slot, automatic = f"{name}.choose", _automatic(scene)
    if not jobs.current(slot, (state.damaged_key(scene), automatic)):
        jobs.discard(f"{name}.fit")  # before the new start, to free its worker for a preview
    return _start(name, slot, scene, automatic)


def _forget_stopped_choosing(name: str, scene: Scene) -> None:
    """A stopped or failed run stays so only until the visitor changes something."""
    old, moved = jobs.current(f"{name}.choose"), scene != st.session_state.get(f"{name}.scene")
    st.session_state[f"{name}.scene"] = scene
    if moved and old and old.status in ("cancelled", "failed"):
        jobs.discard(old.slot)


def _start(name: str, slot: str, scene: Scene, settings: Settings, saved: Fit | None = None) -> Job:
    key = state.damaged_key(scene), settings
    if job := jobs.current(slot, key):
        return job
    for stale in (slot, f"{name}.preview"):
        jobs.discard(stale)
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    has_time = jobs.spare_workers() > 0 and not jobs.is_shared(slot, key)
    previewed = has_time and _start_preview(name, key, scene)

    def work() -> Iterator[Film]:
        if previewed:
            time.sleep(_DRAWING_SECONDS)
        fits = [saved] if saved else stream(damaged.table, settings=settings)
        films = record(fits, dataset, damaged)
        return _resting_once(films) if has_time and not previewed else films

    return jobs.start(slot, key, work, public=scene.public)


def _start_preview(name: str, key: Hashable, scene: Scene) -> bool:
    """A few iterations from the last solution, where that belongs to this data and was slow."""
    solved_for, solved, seconds = st.session_state.get(f"{name}.solved", (None, None, 0))
    if (
        solved_for != state.data_key(scene)
        or solved.settings.method != scene.settings.method
        or len(solved.method.outputs) < 3  # only the joint models start from a solution
        or seconds < _NOTICEABLE_SECONDS
    ):
        return False
    dataset, damaged = state.dataset(scene), state.damaged(scene)
    settings = solved.settings.replace(**_fixed(scene.settings))

    def briefly() -> Iterator[Fit]:
        deadline = time.monotonic() + _DRAWING_SECONDS + _PREVIEW_SECONDS
        for fit in stream_linear(damaged.table, settings, start=solved):
            yield fit
            if time.monotonic() > deadline:
                return

    films = _resting_once(record(briefly(), dataset, damaged, with_band=False))
    job = jobs.start(f"{name}.preview", key, lambda: films)
    job.wait(0.3, until=lambda now: bool(now.items))  # a head start on the cold fit
    return True


def _resting_once(films: Iterator[Film]) -> Iterator[Film]:
    """Leave Python's lock to the page, and the cores to the browser, for the first frame."""
    yield from islice(films, 1)
    time.sleep(_DRAWING_SECONDS)
    yield from films


def _is_correcting(now: Progress) -> bool:
    return bool(now.items) and is_correcting(now.items[-1].fit)


def _automatic(scene: Scene) -> Settings:
    return configure(scene.settings.method, standardize=scene.settings.standardize)


def _has_automatic(settings: Settings) -> bool:
    return len(_fixed(settings)) < len(settings.declarations())


def _fixed(settings: Settings) -> dict[str, object]:
    values = {name: getattr(settings, name) for name in settings.declarations()}
    return {name: value for name, value in values.items() if value is not None}
