"""From readings to a fitted model, as a stream of snapshots.

readings → the model's scale → selection → EM for the graphs → calibration
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from propcache.api import cached_property

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.crossfit import CrossFit
from stsrgl.methods.em.cycles import days_of, regressors
from stsrgl.methods.em.estimate import Estimate, rounds
from stsrgl.methods.em.fitting.loop import resumed
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.floor import nonnegative_sensors
from stsrgl.methods.em.links import readable_graphs
from stsrgl.methods.em.model import ClusterModel, FittedModel
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.scale import ModelScale, without_glitches
from stsrgl.methods.em.selection import choose
from stsrgl.methods.em.settings import EmSettings
from stsrgl.problem import Array, Problem, Snapshot
from stsrgl.solvers.algebra import relative_change

CHOOSING = "Choosing settings"
CHOOSING_SHARE = 0.75  # of the whole run's time, roughly
_LIVE_CELLS = 4_000_000  # larger tables get their signal only in the last snapshot
_USUAL_ROUNDS = 10
_FEWEST_ROUNDS = 4


@dataclass(eq=False)
class Pipeline:
    problem: Problem

    def __post_init__(self) -> None:
        readings = without_glitches(self.problem.readings)
        start = self.problem.start
        parts = list(start.model.parts) if start and start.model else []
        self._earlier: ClusterModel | None = parts[0] if len(parts) == 1 else None
        self.scale = self._earlier.scale if self._earlier else ModelScale.of(readings)
        self.readings = self.scale.standardise(readings)
        self.days = days_of(self.problem.index)
        self.iterations = count(1)

    def choose(self, settings: EmSettings) -> Generator[Snapshot, None, EmSettings]:
        """Show the race, and return the settings with nothing left open."""
        if not settings.undecided:
            return settings
        shown, before = Snapshot(), None
        for standing in choose(CrossFit(self.readings, self.days), settings):
            if standing.estimate and standing.estimate is not before:
                shown = replace(
                    self._snapshot(standing.estimate), changes=_changes(standing.estimate, before)
                )
                before = standing.estimate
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
        estimates = rounds(self.readings, self.days, settings, self._resumed())
        for done, estimate in enumerate(estimates, start=1):
            changes = _changes(estimate, before)
            converged = done >= _FEWEST_ROUNDS and max(changes.values()) < settings.tol
            if converged or done == settings.max_iter:
                break
            progress = float(1 - np.exp(-2 * done / min(_USUAL_ROUNDS, settings.max_iter)))
            yield replace(
                self._snapshot(estimate),
                iteration=next(self.iterations),
                changes=changes,
                progress=progress,
            )
            before = estimate
        del before
        estimate = estimate.settled()
        advice = (
            f"The fit was still moving after {done} rounds. Raise max_iter, or steady the model "
            "with a higher alpha0 or alpha1, or fewer lags."
        )
        yield replace(
            self._snapshot(estimate, final=True),
            iteration=next(self.iterations),
            changes=changes,
            progress=1.0,
            converged=converged,
            notes=() if converged else (advice,),
        )

    def _resumed(self) -> Estimate | None:
        start: Any = self.problem.start
        if self._earlier is None:
            return None
        curve, order = self.scale.curve, self.scale.order
        cycles = regressors(self.days, len(self.readings), start.settings.harmonics)
        table = Observations(curve.forward(self.readings), cycles)
        precision = start.precision[np.ix_(order, order)]
        state = resumed(table, self._earlier.process, self._earlier.belief, precision)
        return Estimate(start.settings, curve, table, state)

    def _snapshot(self, estimate: Estimate, final: bool = False) -> Snapshot:
        graphs, scale = estimate.state.graphs, replace(self.scale, curve=estimate.curve)
        signed = estimate.settings.structure == "signed"
        laplacian, transitions = readable_graphs(graphs, estimate.table, signed)
        laplacian, precision = scale.unsort_square(np.stack([laplacian, graphs.precision]))
        transitions = scale.unsort_square(transitions)
        if not estimate.settings.standardize:
            transitions *= scale.spread[:, None] / scale.spread
        has_signal = final or self.readings.size <= _LIVE_CELLS
        return Snapshot(
            # These two come before the signal, so that their working arrays are freed first.
            model=_model(scale, estimate) if final else None,
            nonnegative=self._floored(estimate.settings.floor),
            signal=scale.leave(estimate.state.fitted(estimate.table)) if has_signal else None,
            laplacian=laplacian,
            transitions=transitions,
            precision=precision,
            objective=estimate.state.objective,
            settings=estimate.settings,
        )

    def _floored(self, floor: str) -> Array:
        if floor == "by-sensor":
            return self._looks_nonnegative
        return np.full(len(self.scale.order), floor == "all")

    @cached_property
    def _looks_nonnegative(self) -> Array:
        zero = self.scale.standardise(np.zeros((1, len(self.scale.order))))[0]
        return self.scale.unsort(nonnegative_sensors(self.readings, zero))


def _model(scale: ModelScale, estimate: Estimate) -> FittedModel:
    whole, state = Cluster(np.arange(len(scale.order)), len(scale.order)), estimate.state
    return FittedModel(
        (ClusterModel(whole, scale, state.process, Calibration.of(estimate), state.belief),)
    )


def _changes(estimate: Estimate, before: Estimate | None) -> dict[str, float]:
    """The graphs' relative changes, and the fills' movement relative to their uncertainty."""
    if before is None:
        return {}
    new, old = estimate.state.graphs, before.state.graphs
    moved = np.linalg.norm(
        estimate.state.fitted(estimate.table) - before.state.fitted(before.table)
    )
    # On noise the arrows are all but zero, and their relative change means nothing.
    n = len(new.precision)
    arrows = [each.transition[:, :n] + np.eye(n) for each in (new, old)]
    return {
        "signal": float(moved / (np.linalg.norm(estimate.state.deviations[0]) + 1e-12)),
        "transition": relative_change(*arrows),
        "laplacian": relative_change(new.precision, old.precision),
    }
