"""From readings to a fitted model, as a stream of snapshots.

The columns that each sensor's quantity gives → the model's scale → selection → trend, cycles and
EM for the graphs → the evidence for each link → the learned correction → calibration
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from propcache.api import cached_property

from stsrgl.known_links import NO_RULES, LinkRules
from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.correction.features import Surroundings
from stsrgl.methods.em.correction.learning import Correction, learned_correction
from stsrgl.methods.em.crossfit import CrossFit
from stsrgl.methods.em.cycles import shortest_period
from stsrgl.methods.em.estimate import Estimate, observations, rounds
from stsrgl.methods.em.fitting.loop import resumed
from stsrgl.methods.em.links.listing import running_links, tested_links
from stsrgl.methods.em.model import ClusterModel, FittedModel
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.posterior import ClusterPosterior
from stsrgl.methods.em.quantities.columns import bounds_of
from stsrgl.methods.em.scale import ModelScale
from stsrgl.methods.em.selection import choose
from stsrgl.methods.em.settings import EmSettings
from stsrgl.problem import Array, Problem, Snapshot
from stsrgl.solvers.algebra import relative_change

CHOOSING, CORRECTING = "Choosing settings", "Correcting the fills"
CHOOSING_SHARE = 0.6  # of the whole run's time, roughly
_LIVE_CELLS = 4_000_000  # larger tables get their signal only in the last snapshot
_USUAL_ROUNDS, _USUAL_PAUSES = 10, 20
_EM_SHARE = 0.3  # of a fit's time, where trees follow
_FEWEST_ROUNDS = 4


@dataclass(eq=False)
class Pipeline:
    problem: Problem

    def __post_init__(self) -> None:
        readings = self.problem.readings
        start = self.problem.start
        parts = list(start.model.parts) if start and start.model else []
        self._earlier: ClusterModel | None = (
            parts[0] if [len(each.scale.order) for each in parts] == [readings.shape[1]] else None
        )
        self.scale = self._earlier.scale if self._earlier else ModelScale.of(readings)
        self.readings = self.scale.standardise(readings)
        self.clock = Clock.of(self.problem.index)
        self.iterations = count(1)
        self._known = self.problem.known and self.problem.known.among(self.scale.order)

    def choose(self, settings: EmSettings) -> Generator[Snapshot, None, EmSettings]:
        """Show the race, and return the settings with nothing left open."""
        if not settings.undecided:
            return settings
        shown, before = Snapshot(), None
        for standing in choose(CrossFit(self.readings, self.clock), settings, self._known):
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
        before, share = None, _EM_SHARE if settings.correction or self._piled.any() else 1.0
        estimates = rounds(
            self.readings, self.clock, settings, self._resumed(settings), self._rules
        )
        for done, estimate in enumerate(estimates, start=1):
            changes = _changes(estimate, before)
            # Faint edges keep trading weight long after that has ceased to matter.
            moved = max(
                (change / 2 if name == "laplacian" else change for name, change in changes.items()),
                default=1,
            )
            converged = done >= _FEWEST_ROUNDS and moved < settings.tol
            if converged or done == settings.max_iter:
                break
            progress = share * float(1 - np.exp(-2 * done / min(_USUAL_ROUNDS, settings.max_iter)))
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
        calibration = Calibration.of(estimate, self.clock)
        last = replace(
            self._snapshot(estimate, final=True),
            changes=changes,
            converged=converged,
            notes=() if converged else (advice,),
        )
        correction = None
        if share < 1:
            last = replace(last, stage=CORRECTING, converged=False)
            shown = last if self.problem.live else replace(last, signal=None, links=None)
            correction = yield from self._shown(self._correction(estimate), shown)
        n, state = len(self.scale.order), estimate.state
        scale = replace(self.scale, curve=estimate.curve)
        model = ClusterModel(
            Cluster(np.arange(n), n),
            scale,
            self.clock.span,
            state.process,
            correction,
            calibration,
            state.belief,
        )
        if correction:
            posterior = ClusterPosterior(replace(self.problem, was_fitted=True), settings, model)
            last = replace(last, signal=posterior.signal())
            model = replace(model, predicted=posterior.learned)
        yield replace(
            last,
            iteration=next(self.iterations),
            progress=1.0,
            converged=converged,
            model=FittedModel((model,)),
        )

    @cached_property
    def _rules(self) -> LinkRules:
        return self._known.rules() if self._known else NO_RULES

    @cached_property
    def _piled(self) -> Array:
        piled = np.array([bool(each and each.is_piled) for each in self.problem.quantities])
        return piled[self.scale.order]

    def _correction(self, estimate: Estimate) -> Generator[None, None, Correction]:
        fill, precision = estimate.fill(), estimate.state.process.dynamics.precision
        return learned_correction(
            CrossFit(self.readings, self.clock).of_few_windows(all_sensors=True),
            estimate,
            Surroundings.of(self.readings, fill, precision, shortest_period(fill, self.clock)),
            self.scale.standardise_bounds(bounds_of(self.problem.quantities)),
            self._piled,
        )

    def _shown(
        self, work: Generator[None, None, Correction], linear: Snapshot
    ) -> Generator[Snapshot, None, Correction]:
        """Keep the linear fill on show while the trees grow."""
        left = 1 - _EM_SHARE
        while True:
            yield replace(linear, iteration=next(self.iterations), progress=1 - left)
            left *= 1 - 2 / _USUAL_PAUSES
            try:
                next(work)
            except StopIteration as end:
                return end.value

    def _resumed(self, settings: EmSettings) -> Estimate | None:
        start: Any = self.problem.start
        if self._earlier is None or start.settings.known_links != settings.known_links:
            return None
        curve = self.scale.curve
        table = observations(curve.forward(self.readings), self.clock, start.settings)
        state = resumed(table, self._earlier.process, self._earlier.belief)
        return Estimate(start.settings, curve, table, state)

    def _snapshot(self, estimate: Estimate, final: bool = False) -> Snapshot:
        state = Snapshot(objective=estimate.state.objective, settings=estimate.settings)
        if not (final or self.problem.live):
            return state
        scale = replace(self.scale, curve=estimate.curve)
        links = (tested_links if final else running_links)(estimate, self._rules)
        links = links.renumbered(scale.order)
        if not estimate.settings.standardize:
            arrows = links.arrows
            units = scale.spread[arrows["target"]] / scale.spread[arrows["source"]]
            sizes = {name: arrows[name] * units for name in ("weight", "lower", "upper")}
            links = replace(links, arrows=arrows.assign(**sizes))
        has_signal = final or self.readings.size <= _LIVE_CELLS
        signal = scale.leave(estimate.state.fitted(estimate.table)) if has_signal else None
        return replace(state, signal=signal, links=links)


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
