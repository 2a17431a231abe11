"""Tune, fit and score one method on one draw.

The functions here yield None after every solver iteration, so that a caller can stop mid-fit.
"""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from stsrgl.api import configure, stream
from stsrgl.errors import InputError
from stsrgl.experiments.comparison.scenario import Draw, Scenario
from stsrgl.experiments.comparison.tasks import MEASURES, Task, score
from stsrgl.methods.registry import find_method
from stsrgl.problem import Array, Estimand
from stsrgl.result import Fit
from stsrgl.settings import Settings

_TRACE_SPACING = 1.1  # evenly spaced on a logarithmic time axis
_IN_OWN_THREAD = {"iterative-imputer"}  # whose work the calling thread's clock does not see


@dataclass(frozen=True)
class Entry:
    """A method in a comparison. `fixed` settings are kept; with `tune`, its grid sets the rest."""

    method: str
    fixed: Mapping[str, Any] = field(default_factory=dict)
    tune: bool = True
    label: str = ""  # the method's title unless given

    def __post_init__(self) -> None:
        configure(self.method, **self.fixed)
        object.__setattr__(self, "label", self.label or find_method(self.method).title)

    @property
    def settings(self) -> Settings:
        """Where tuning starts: the method's defaults, with the fixed settings."""
        return configure(self.method, **self.fixed)

    @property
    def grid(self) -> dict[str, tuple[Any, ...]]:
        """The values to try for each setting that is left to tune."""
        tuning = find_method(self.method).tuning if self.tune else {}
        return {name: values for name, values in tuning.items() if name not in self.fixed}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One row of results. A method that failed has an `error` and no scores."""

    label: str
    value: float | None  # of the swept parameter
    run: int
    settings: Settings  # as given to the method, so those that it chooses itself are None
    scores: Mapping[str, float] = field(default_factory=dict)
    error: str = ""
    fit: Fit | None = None  # kept by a single comparison, not by a sweep
    path: tuple[Mapping[str, float], ...] = ()  # the scores on the way, if traced
    used: Settings | None = None  # `settings`, with the values that the method chose


@dataclass(frozen=True, eq=False)
class Trial:
    """One row to compute."""

    scenario: Scenario
    task: Task
    criterion: str
    entry: Entry
    value: float | None = None
    run: int = 0
    keep_fit: bool = False
    trace: bool = False

    def outcome(self) -> Outcome:
        return next(step for step in self.steps() if step is not None)

    def steps(self) -> Iterator[Outcome | None]:
        """None while working, then the outcome."""
        outcome = Outcome(self.entry.label, self.value, self.run, self.entry.settings)
        try:
            draw = self.scenario.draw(self.run)
            settings = yield from self._choose(draw)
            outcome = replace(outcome, settings=settings)
            fit, path = yield from self._attempt(settings, draw, self.trace)
            # The copy leaves behind the tables that scoring cached on the fit.
            kept = replace(fit) if self.keep_fit else None
            outcome = replace(outcome, scores=path[-1], path=tuple(path[:-1]))
            outcome = replace(outcome, fit=kept, used=fit.settings)
        except Exception as error:  # whatever a method raises must not stop the others
            outcome = replace(outcome, error=_reason(error))
        yield outcome

    def _choose(self, scored: Draw) -> Generator[None, None, Settings]:
        """The settings that do best on the scenario's practice data; ties go to the defaults.

        Each setting is tried alone over its whole grid, and the best result is then improved a step
        at a time. That searches grids which are too wide to try in every combination.
        """
        best, grid = self.entry.settings, self.entry.grid
        if not grid:
            return best
        practice = self.scenario.practice(self.task.output, scored)
        ranking = (self.criterion, *self.task.measures)
        if self.scenario.practises_on_own_readings(self.task.output):
            ranking = ("mae",)  # measures over all cells would reward copying the readings' noise
        merit: dict[Settings, list[float]] = {}
        near = [best, *(best.replace(**{name: value}) for name in grid for value in grid[name])]
        while untried := [each for each in near if each not in merit]:
            for settings in dict.fromkeys(untried):
                try:
                    _, [scores] = yield from self._attempt(settings, practice)
                except Exception:  # a grid may hold values that this data cannot bear
                    scores = {}
                merit[settings] = [
                    np.nan_to_num(MEASURES[name].better * scores.get(name, np.nan), nan=-np.inf)
                    for name in ranking
                ]
            best = max(merit, key=merit.__getitem__)
            near = list(_a_step_away(best, grid))
        return best

    def _attempt(
        self, settings: Settings, draw: Draw, trace: bool = False
    ) -> Generator[None, None, tuple[Fit, list[dict[str, float]]]]:
        """The finished fit and its scores, after those of some earlier iterations if `trace`."""

        def scores(fit: Fit, seconds: float) -> dict[str, float]:
            found = score(self.task, fit, draw.dataset, draw.damaged, self.scenario.rule)
            return {**found, "seconds": seconds}

        path: list[dict[str, float]] = []
        for fit, seconds in _timed_fits(settings, draw, trace):
            due = trace and (not path or seconds > _TRACE_SPACING * path[-1]["seconds"])
            if due and _estimate(fit, self.task.output) is not None:
                path.append(scores(fit, seconds))
            yield None
        estimate = _estimate(fit, self.task.output)
        if estimate is None or not np.isfinite(estimate).all():
            raise InputError("The method gave no finite result on this data.")
        return fit, [*path, scores(fit, seconds)]


def _a_step_away(settings: Settings, grid: Mapping[str, tuple[Any, ...]]) -> Iterator[Settings]:
    """Each setting moved to its next value either way, and all of them moved together.

    The joint steps follow the ridge between two penalties of which mainly the ratio matters.
    """
    below, above = {}, {}
    for name, values in grid.items():
        now = getattr(settings, name)
        if isinstance(now, int | float):
            below[name] = max((value for value in values if value < now), default=now)
            above[name] = min((value for value in values if value > now), default=now)
        else:  # values with no order are all neighbours
            yield from (settings.replace(**{name: value}) for value in values)
    for moves in (below, above):
        yield from (settings.replace(**{name: value}) for name, value in moves.items())
        yield settings.replace(**moves)


def _estimate(fit: Fit, output: Estimand) -> Array | None:
    state = fit.snapshot
    if state.links and output != "signal":
        return (fit.edges if output == "laplacian" else fit.arrows)["weight"].to_numpy()
    blocks = {"signal": state.signal, "laplacian": state.laplacian, "transition": state.transitions}
    return blocks[output]


def _timed_fits(settings: Settings, draw: Draw, live: bool) -> Iterator[tuple[Fit, float]]:
    """Each iteration's fit, with the CPU seconds that the method has used so far."""
    graph = draw.graph if find_method(settings.method).takes_graph else None
    _warm_up(settings.method)
    clock = time.process_time if settings.method in _IN_OWN_THREAD else time.thread_time
    seconds, resumed = 0.0, clock()
    for fit in stream(draw.damaged.table, settings=settings, graph=graph, live=live):
        seconds += clock() - resumed
        yield fit, seconds
        resumed = clock()


@cache
def _warm_up(method: str) -> None:
    """A tiny first step, so that the libraries that a method loads do not count as its time."""
    with suppress(Exception):
        next(stream(np.random.default_rng(0).standard_normal((30, 4)), method))


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
