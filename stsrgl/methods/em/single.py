"""The stream of snapshots for one model: choose what is open, then fit from a cold start."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from propcache.api import cached_property

from stsrgl.methods.em.cycles import days_of
from stsrgl.methods.em.floor import nonnegative_sensors
from stsrgl.methods.em.frame import Frame, without_glitches
from stsrgl.methods.em.posterior import parameters_of
from stsrgl.methods.em.run import Run, rounds
from stsrgl.methods.em.selection import choose
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.summary import readable_graphs
from stsrgl.problem import Array, Problem, Snapshot
from stsrgl.solvers.algebra import relative_change

CHOOSING = "Choosing settings"
CHOOSING_SHARE = 0.75  # of the whole run's time, roughly
_LIVE_CELLS = 4_000_000  # larger tables get their signal only in the last snapshot
_USUAL_ROUNDS = 10
_FEWEST_ROUNDS = 4


@dataclass(eq=False)
class SingleModel:
    problem: Problem

    def __post_init__(self) -> None:
        readings = without_glitches(self.problem.readings)
        self.frame = Frame.of(readings)
        self.readings = self.frame.enter(readings)
        self.days = days_of(self.problem.index)
        self.iterations = count(1)

    def choose(self, settings: EmSettings) -> Generator[Snapshot, None, EmSettings]:
        """Show the race, and return the settings with nothing left open."""
        if not settings.undecided:
            return settings
        shown, before = Snapshot(), None
        for standing in choose(self.readings, self.days, settings):
            if standing.run and standing.run is not before:
                shown = replace(
                    self._snapshot(standing.run), changes=_changes(standing.run, before)
                )
                before = standing.run
            yield replace(
                shown,
                iteration=next(self.iterations),
                stage=CHOOSING,
                progress=CHOOSING_SHARE * standing.progress,
                settings=standing.settings,
            )
        return standing.settings

    def fit(self, settings: EmSettings) -> Iterator[Snapshot]:
        before = None
        for done, run in enumerate(self._rounds(settings), start=1):
            changes = _changes(run, before)
            converged = done >= _FEWEST_ROUNDS and max(changes.values()) < settings.tol
            if converged or done == settings.max_iter:
                break
            progress = float(1 - np.exp(-2 * done / min(_USUAL_ROUNDS, settings.max_iter)))
            yield replace(
                self._snapshot(run),
                iteration=next(self.iterations),
                changes=changes,
                progress=progress,
            )
            before = run
        del before
        run = run.settled()
        advice = (
            f"The fit was still moving after {done} rounds. Raise max_iter, or steady the model "
            "with a higher alpha0 or alpha1, or fewer lags."
        )
        yield replace(
            self._snapshot(run, final=True),
            iteration=next(self.iterations),
            changes=changes,
            progress=1.0,
            converged=converged,
            notes=() if converged else (advice,),
        )

    def _rounds(self, settings: EmSettings) -> Iterator[Run]:
        start, order = self.problem.start, self.frame.order
        if start is None or start.signal is None or start.precision is None:
            return rounds(self.readings, self.days, settings)
        fill, precision = self.frame.enter(start.signal), start.precision[np.ix_(order, order)]
        return rounds(self.readings, self.days, settings, fill=fill, precision=precision)

    def _snapshot(self, run: Run, final: bool = False) -> Snapshot:
        graphs, frame = run.state.graphs, self.frame
        signed = run.settings.structure == "signed"
        laplacian, transitions = readable_graphs(graphs, run.series, signed)
        laplacian, precision = frame.unsort_square(np.stack([laplacian, graphs.precision]))
        has_signal = final or self.readings.size <= _LIVE_CELLS
        return Snapshot(
            # These two come before the signal, so that their working arrays are freed first.
            parameters=parameters_of(self.problem, frame, run) if final else {},
            nonnegative=self._floored(run.settings.floor),
            signal=frame.leave(run.fill()) if has_signal else None,
            laplacian=laplacian,
            transitions=frame.unsort_square(transitions) * (frame.scale[:, None] / frame.scale),
            precision=precision,
            objective=run.state.objective,
            settings=run.settings,
        )

    def _floored(self, floor: str) -> Array:
        if floor == "by-sensor":
            return self._looks_nonnegative
        return np.full(len(self.frame.order), floor == "all")

    @cached_property
    def _looks_nonnegative(self) -> Array:
        zero = self.frame.enter(self.problem.zero[None])[0]
        return self.frame.unsort(nonnegative_sensors(self.readings, zero))


def _changes(run: Run, before: Run | None) -> dict[str, float]:
    """The graphs' relative changes, and the fills' movement relative to their uncertainty."""
    if before is None:
        return {}
    new, old = run.state.graphs, before.state.graphs
    moved = np.linalg.norm(run.state.fitted(run.series) - before.state.fitted(before.series))
    # On noise the arrows are all but zero, and their relative change means nothing.
    n = len(new.precision)
    arrows = [each.transition[:, :n] + np.eye(n) for each in (new, old)]
    return {
        "signal": float(moved / (np.linalg.norm(run.state.deviations[0]) + 1e-12)),
        "transition": relative_change(*arrows),
        "laplacian": relative_change(new.precision, old.precision),
    }
