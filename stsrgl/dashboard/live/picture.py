"""Name the parts of the picture that the browser has asked to see."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.jobs import Job
from stsrgl.dashboard.live import networks, signals
from stsrgl.dashboard.live.film import Film, Frame
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.live.stage import stage
from stsrgl.dashboard.live.tiles import tiles
from stsrgl.dashboard.live.wire import MOST_SERIES, Ask, Parts, key_of
from stsrgl.experiments.linear import is_correcting
from stsrgl.figures.convergence import convergence_spec
from stsrgl.figures.theme import Spec
from stsrgl.methods.registry import find_method

# A run's last frame, kept to compare later runs with, after the key of its data.
Pin = tuple[str, Frame]


def stage_key(run: LiveRun) -> str:
    return key_of(state.data_key(run.scene))


class Picture:
    """One reply's view of a run. `pending` says whether a side job has yet to answer."""

    def __init__(self, run: LiveRun, ask: Ask, parts: Parts, pin: Pin | None) -> None:
        self._run, self._parts, self._stage = run, parts, stage_key(run)
        self._pin = pin[1] if pin and pin[0] == self._stage else None
        self._progress = run.job.progress
        self._film: Film | None = next(reversed(self._progress.items), None)
        self._settled = not self._progress.active or bool(
            self._film and is_correcting(self._film.fit)
        )  # the graphs have, if not the fills
        self._preview: Film | None = (
            run.preview.latest if run.preview and not self._settled else None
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
            "onFill": ask.cell is not None,
            "preview": self._preview and self._frame(self._preview.frames[-1], newest=True),
            "uncorrected": film and film.uncorrected and self._frame(film.uncorrected, newest=True),
            "pin": self._pin and {"tiles": tiles(self._pin.scores, "")},
            "uncertain": find_method(run.scene.settings.method).posterior is not None,
            "knockedOut": len(run.scene.knocked_out),
            **self._of_the_whole_run(),
        }
        newest_first = [
            self._frame(frame, newest=frame is frames[-1], on_show=at == ask.frame)
            for at, frame in reversed(list(enumerate(frames)))
        ]
        return picture | {"frames": newest_first[::-1]}

    def _usable(self, ask: Ask) -> Ask:
        """Drop what the browser asked of other data."""
        steps, count = self._run.dataset.values.shape
        if ask.stage != self._stage:
            ask = Ask(view=ask.view)
        sensors = [column for column in ask.sensors if column in range(count)][:MOST_SERIES]
        is_cell = ask.cell and ask.cell[0] in range(steps) and ask.cell[1] in range(count)
        is_fill = ask.cell and is_cell and np.isnan(self._run.damaged.table.iat[*ask.cell])
        return replace(
            ask,
            view=ask.view if ask.view in self._views() else "learned",
            sensors=sensors or [self._first_sensor()],
            cell=ask.cell if is_fill else None,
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

    def _frame(self, frame: Frame, newest: bool, on_show: bool = False) -> Spec:
        name = partial(self._parts.name, urgent=newest or on_show)
        final = newest and self._settled
        return {
            "iteration": frame.iteration,
            "stage": frame.stage,
            "tiles": name(("tiles", frame.id), lambda: tiles(frame.scores, self._run.dataset.unit)),
            "graphs": name(*self._graphs(frame, final)),
            "fills": name((frame.id, self._chart_key), lambda: self._chart.fills(frame)),
        }

    def _graphs(self, frame: Frame, final: bool) -> tuple[tuple[object, ...], Callable[[], Any]]:
        """What identifies the frame's graphs in the chosen view, and how to build them."""
        dataset, view, pin = self._run.dataset, self._ask.view, self._pin
        if view == "matrix":
            return (view, frame.id), lambda: networks.matrices(frame, dataset.values.columns)
        if view == "true":
            return (view, self._stage), lambda: networks.learned(
                networks.true_graphs(dataset), True
            )
        if view == "marked":
            return (view, frame.id, final), lambda: networks.against_truth(frame, dataset, final)
        if view == "pin" and pin:
            return (pin.id, frame.id, final), lambda: networks.against_pin(frame, pin, final)
        return (frame.id, final), lambda: networks.learned(frame.graphs, final)

    def _of_the_whole_run(self) -> Spec:
        film, ask, name = self._film, self._ask, self._parts.name
        if film is None:
            return {"series": self._series(None)}
        fit, last = film.fit, film.frames[-1].id
        described: Spec = {
            "series": self._series(film),
            "curves": name(("curves", last), lambda: convergence_spec(fit.trace, film.scores)),
        }
        if not self._settled:
            return described
        if ask.view == "field" and fit.snapshot.signal is not None:
            described["field"] = name(
                ("field", last), lambda: signals.field(fit, self._run.dataset)
            )
        if fit.snapshot.has_arrows:
            poked = ask.selected if ask.selected in ask.sensors else None
            described["pulse"] = name(("pulse", last, poked), lambda: networks.pulse(fit, poked))
        if ask.cell and film.band:
            work = partial(signals.sources_of, fit, self._run.dataset, *ask.cell)
            job = self._side_job("sources", (last, *ask.cell), work)
            if not job.active:
                found = job.latest or {"text": job.progress.error}
                described["sources"] = name(("sources", job.key), lambda: found)
        return described

    def _series(self, film: Film | None) -> str:
        if film is None or film.band is None:
            return self._parts.name(("series", self._chart_key), self._chart.figure)
        last, seed, drawn = film.frames[-1].id, self._ask.draw, None
        if seed:
            job = self._side_job(
                "draw", (last, seed), lambda: film.fit.draws(1, seed)[0].to_numpy()
            )
            drawn = job.latest
        identity = "series", self._chart_key, last, 0 if drawn is None else seed
        return self._parts.name(identity, lambda: self._chart.figure(film.band, drawn))

    def _side_job(self, slot: str, key: tuple[object, ...], compute: Callable[[], Any]) -> Job:
        job = jobs.start(f"{self._run.name}.{slot}", key, lambda: [compute()])
        job.wait(0.2)
        self.pending |= job.active
        return job
