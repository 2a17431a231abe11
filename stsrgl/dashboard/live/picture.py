"""Name the parts of the picture that the browser has asked to see."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from stsrgl.dashboard import state
from stsrgl.dashboard.link_rules import rules_in, takes_rules
from stsrgl.dashboard.live import networks, signals
from stsrgl.dashboard.live.film import Film, Frame
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.live.stage import stage
from stsrgl.dashboard.live.studies import VIEWS, Studies
from stsrgl.dashboard.live.tiles import tiles
from stsrgl.dashboard.live.wire import MOST_SERIES, Ask, Parts, key_of
from stsrgl.experiments.linear import is_correcting
from stsrgl.figures.convergence import convergence_spec
from stsrgl.figures.theme import Spec
from stsrgl.methods.registry import find_method
from stsrgl.scene import Scene

# A run's last frame, kept to compare later runs with, after the key of its data.
Pin = tuple[str, Frame]


def stage_key(run: LiveRun) -> str:
    return key_of(state.data_key(run.scene))


class Picture:
    """One reply's view of a run."""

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
        self._is_uncertain = find_method(run.scene.settings.method).posterior is not None
        self._opening = not ask.stage and run.scene == Scene()
        self._ask = self._usable(ask)
        self._chart = signals.Chart(run.dataset, run.damaged, self._ask.sensors, self._ask.window)
        self._chart_key = key_of(state.damaged_key(run.scene), self._ask.sensors, self._ask.window)
        self.studies = Studies(run, self._ask, parts)

    def describe(self) -> Spec:
        run, film, ask, name = self._run, self._film, self._ask, self._parts.name
        frames = film.frames if film else ()
        picture = {
            "run": key_of(run.job.key),
            "stageKey": self._stage,
            "stage": name(("stage", self._stage), lambda: stage(run.dataset)),
            "views": self._views(),
            "opening": self._opening,
            "view": ask.view,
            "sensors": ask.sensors,
            "onFill": ask.cell is not None,
            "preview": self._preview and self._frame(self._preview.frames[-1], newest=True),
            "uncorrected": film and film.uncorrected and self._frame(film.uncorrected, newest=True),
            "pin": self._pin and {"tiles": tiles(self._pin.scores, "")},
            "uncertain": self._is_uncertain,
            "knockedOut": len(run.scene.knocked_out),
            **self._of_the_whole_run(),
            **self._rules(),
            **self.studies.faults(),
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
            ask = Ask(view=ask.view, frame=0 if self._opening else None)
        sensors = [column for column in ask.sensors if column in range(count)][:MOST_SERIES]
        is_cell = ask.cell and ask.cell[0] in range(steps) and ask.cell[1] in range(count)
        is_fill = ask.cell and is_cell and np.isnan(self._run.damaged.table.iat[*ask.cell])
        return replace(
            ask,
            view=ask.view if ask.view in self._views() else "learned",
            sensors=sensors or [self._first_sensor()],
            cell=ask.cell if is_fill else None,
        )

    def _rules(self) -> Spec:
        settings, sensors = self._run.scene.settings, self._run.dataset.values.columns
        if self._ask.view != "learned" or not takes_rules(settings):
            return {}
        rules = rules_in(settings)
        identity = "rules", self._stage, rules
        return {"rules": self._parts.name(identity, lambda: networks.ruled(rules, sensors))}

    def _first_sensor(self) -> int:
        """A well-covered sensor from the middle of the table."""
        counts = self._run.dataset.values.count().to_numpy()
        covered = np.flatnonzero(counts >= np.median(counts))
        return int(covered[len(covered) // 2])

    def _views(self) -> list[str]:
        known = self._run.dataset.laplacian is not None
        offered = {"learned": True, "matrix": True, "true": known, "marked": known}
        offered |= {"pin": bool(self._pin), "field": True}
        offered |= dict.fromkeys(VIEWS, self._is_uncertain)
        return [view for view, available in offered.items() if available]

    def _frame(self, frame: Frame, newest: bool, on_show: bool = False) -> Spec:
        name, dataset = partial(self._parts.name, urgent=newest or on_show), self._run.dataset
        shown = cache(partial(frame.at_share, self._run.false_share, dataset))
        view, final = self._ask.view, newest and self._settled
        identity = frame.id, self._run.false_share
        build, inputs = self._graphs(final)
        return {
            "iteration": frame.iteration,
            "stage": frame.stage,
            "tiles": name(("tiles", identity), lambda: tiles(shown().scores, dataset.unit)),
            "graphs": name(
                (self._stage if view == "true" else identity, *inputs), lambda: build(shown())
            ),
            "fills": name((frame.id, self._chart_key), lambda: self._chart.fills(frame)),
        }

    def _graphs(self, final: bool) -> tuple[Callable[[Frame], Any], tuple[object, ...]]:
        """How to build a frame's graphs in the chosen view, and what else they depend on."""
        dataset, view, pin = self._run.dataset, self._ask.view, self._pin
        if view == "matrix":
            return partial(networks.matrices, sensors=dataset.values.columns), (view,)
        if view == "true":
            return lambda _: networks.learned(networks.true_graphs(dataset), True), (view,)
        if view == "marked":
            return partial(networks.against_truth, dataset=dataset, final=final), (view, final)
        if view == "pin" and pin:
            return partial(networks.against_pin, pinned=pin, final=final), (pin.id, final)
        return partial(networks.learned_in, final=final), (final,)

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
        if ask.view == "ranking":
            described |= self.studies.ranking(fit)
        if ask.view == "periods" and film.band:
            described |= self.studies.periods(fit)
        if fit.snapshot.has_arrows:
            poked = ask.selected if ask.selected in ask.sensors else None
            inputs = poked, self._run.false_share
            described["pulse"] = name(("pulse", last, inputs), lambda: networks.pulse(fit, *inputs))
        if ask.cell and film.band:
            work = partial(signals.sources_of, fit, self._run.dataset, *ask.cell)
            job = self.studies.job("sources", (last, *ask.cell), lambda: [work()])
            if (found := self.studies.result(job)) or job.status == "failed":
                found = found or {"text": job.progress.error}
                described["sources"] = name(("sources", job.key), lambda: found)
        return described

    def _series(self, film: Film | None) -> str:
        if film is None or film.band is None:
            return self._parts.name(("series", self._chart_key), self._chart.figure)
        last, seed, drawn = film.frames[-1].id, self._ask.draw, None
        if seed:
            job = self.studies.job(
                "draw", (last, seed), lambda: [film.fit.draws(1, seed)[0].to_numpy()]
            )
            drawn = self.studies.result(job)
        identity = "series", self._chart_key, last, 0 if drawn is None else seed
        return self._parts.name(identity, lambda: self._chart.figure(film.band, drawn))
