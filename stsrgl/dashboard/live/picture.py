"""Name the parts of the picture that the browser has asked to see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.live import networks, signals
from stsrgl.dashboard.live.film import Film, Frame
from stsrgl.dashboard.live.runs import Run
from stsrgl.dashboard.live.stage import stage
from stsrgl.dashboard.live.tiles import tiles
from stsrgl.dashboard.live.wire import MOST_SERIES, Ask, Parts, key_of
from stsrgl.experiments.pulse import impulse_response
from stsrgl.figures.convergence import convergence_spec
from stsrgl.figures.theme import Spec

_PULSE_STEPS = 8


@dataclass(frozen=True, eq=False)
class Pin:
    """A run's last frame, kept to compare later runs on the same data with."""

    stage: str
    frame: Frame
    label: str


def stage_key(run: Run) -> str:
    return key_of(state.data_key(run.scene))


class Picture:
    """One reply's view of a run. `pending` says whether a side job has yet to answer."""

    def __init__(self, run: Run, ask: Ask, parts: Parts, pin: Pin | None) -> None:
        self._run, self._parts, self._stage = run, parts, stage_key(run)
        self._pin = pin if pin and pin.stage == self._stage else None
        self._progress = run.job.progress
        self._film: Film | None = next(reversed(self._progress.items), None)
        self._preview: Film | None = (
            run.preview.latest if run.preview and self._progress.active else None
        )
        self._ask = self._usable(ask)
        self._chart = signals.Chart(run.dataset, run.damaged, self._ask.sensors, self._ask.window)
        self._chart_key = key_of(state.damaged_key(run.scene), self._ask.sensors, self._ask.window)
        self.pending = False

    def describe(self) -> Spec:
        run, film, ask, name = self._run, self._film, self._ask, self._parts.name
        frames = film.frames if film else ()
        picture = {
            "run": key_of(run.job.key),
            "stageKey": self._stage,
            "stage": name(("stage", self._stage), lambda: stage(run.dataset)),
            "views": self._views(),
            "view": ask.view,
            "sensors": ask.sensors,
            "preview": self._preview and self._frame(self._preview.frames[-1], newest=True),
            "pin": self._pin
            and {"label": self._pin.label, "tiles": tiles(self._pin.frame.scores, "")},
            "knockedOut": len(run.scene.knocked_out),
            **self._of_the_whole_run(),
        }
        newest_first = [
            self._frame(frame, newest=frame is frames[-1]) for frame in reversed(frames)
        ]
        return picture | {"frames": newest_first[::-1]}

    def _usable(self, ask: Ask) -> Ask:
        """Drop what the browser asked of other data."""
        steps, count = self._run.dataset.values.shape
        if ask.stage != self._stage:
            ask = Ask(view=ask.view)
        sensors = [column for column in ask.sensors if column in range(count)][:MOST_SERIES]
        is_cell = ask.cell and ask.cell[0] in range(steps) and ask.cell[1] in range(count)
        return replace(
            ask,
            view=ask.view if ask.view in self._views() else "learned",
            sensors=sensors or [self._first_sensor()],
            cell=ask.cell if is_cell else None,
        )

    def _first_sensor(self) -> int:
        """A well-covered sensor from the middle of the table."""
        counts = self._run.dataset.values.count().to_numpy()
        covered = np.flatnonzero(counts >= np.median(counts))
        return int(covered[len(covered) // 2])

    def _views(self) -> list[str]:
        known = self._run.dataset.laplacian is not None
        offered = {"learned": True, "matrix": True, "true": known, "marked": known}
        offered |= {"pin": bool(self._pin), "field": True}
        return [view for view, available in offered.items() if available]

    def _frame(self, frame: Frame, newest: bool) -> Spec:
        dataset, view, pin = self._run.dataset, self._ask.view, self._pin
        final = newest and not self._progress.active
        name = partial(self._parts.name, urgent=newest)
        learned = partial(networks.learned, frame.graphs, final)
        other: tuple[tuple[object, ...], Callable[[], Any]] | None = None
        if view == "matrix":
            other = (frame.id,), partial(networks.matrices, frame, dataset.values.columns)
        elif view == "true":
            other = (self._stage,), lambda: networks.learned(networks.true_graphs(dataset), True)
        elif view == "marked":
            other = (frame.id, final), partial(networks.against_truth, frame, dataset, final)
        elif view == "pin" and pin:
            other = (
                (frame.id, final, pin.frame.id),
                partial(networks.against_pin, frame, pin.frame, final),
            )
        identity, build = other or ((frame.id, final), learned)
        return {
            "iteration": frame.iteration,
            "stage": frame.stage,
            "tiles": name(("tiles", frame.id), partial(tiles, frame.scores, dataset.unit)),
            "graphs": name((other and view, *identity), build),
            "fills": name((frame.id, self._chart_key), partial(self._chart.fills, frame)),
        }

    def _of_the_whole_run(self) -> Spec:
        film, ask, name = self._film, self._ask, self._parts.name
        if film is None:
            return {"series": self._series(None, None)}
        fit, last = film.fit, film.frames[-1]
        described: Spec = {
            "curves": name(("curves", last.id), lambda: convergence_spec(fit.trace, film.scores)),
            "uncertain": fit.method.posterior is not None,
        }
        if self._progress.active:
            return described | {"series": self._series(None, None)}
        if ask.view == "field" and fit.snapshot.signal is not None:
            described["field"] = name(
                ("field", last.id), lambda: signals.field(fit, self._run.dataset)
            )
        if fit.snapshot.transitions is not None:
            described["pulse"] = name(
                ("pulse", last.id, ask.sensors[0]), partial(self._pulse, film)
            )
        draw = None
        if ask.draw and film.band:
            draw = self._side_job(
                "draw", (last.id, ask.draw), lambda: fit.draws(1, ask.draw)[0].to_numpy()
            )
        if ask.cell and film.band:
            work = partial(signals.sources_of, fit, self._run.dataset, *ask.cell)
            job = self._side_job("sources", (last.id, *ask.cell), work)
            if not job.active:
                found = job.latest or {"text": job.progress.error}
                described["sources"] = name(("sources", job.key), lambda: found)
        return described | {"series": self._series(film, draw)}

    def _series(self, film: Film | None, draw: Job | None) -> str:
        band, drawn = film.band if film else None, draw.latest if draw else None
        identity = film and band and film.frames[-1].id, draw and drawn is not None and draw.key
        build = partial(self._chart.figure, band, drawn)
        return self._parts.name(("series", self._chart_key, *identity), build)

    def _pulse(self, film: Film) -> Spec:
        fit, column = film.fit, self._ask.sensors[0]
        modelled, transitions = fit.scaling.modelled, fit.snapshot.transitions
        assert transitions is not None
        response = impulse_response(
            transitions, int(modelled[:column].sum()) % len(transitions[0]), _PULSE_STEPS
        )
        response = fit.scaling.widen(response * modelled[column], 0.0)
        return {"source": column, "steps": list(response.astype(np.float32))}

    def _side_job(self, slot: str, key: tuple[object, ...], compute: Callable[[], Any]) -> Job:
        job = jobs.start(f"{self._run.name}.{slot}", key, lambda: [compute()])
        job.wait(0.2)
        self.pending |= job.active
        return job
