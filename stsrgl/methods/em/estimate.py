"""EM on one table at given settings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.known_links import NO_RULES, LinkRules
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.curve import Curve
from stsrgl.methods.em.fitting.loop import State, inferred, iterate, settled, system_of
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.settings import EmSettings
from stsrgl.problem import Array


@dataclass(frozen=True, eq=False)
class Estimate:
    """Where EM has got to."""

    settings: EmSettings
    curve: Curve
    table: Observations
    state: State

    def fill(self) -> Array:
        """(T, n) the signal on the scale of the readings that went in."""
        return self.curve.backward(self.state.fitted(self.table))

    def settled(self) -> "Estimate":
        belief = settled(self.table, self.state.process, self.state.belief)
        return replace(self, state=replace(self.state, belief=belief))

    def applied_to(self, readings: Array, clock: Clock) -> "Estimate":
        """The same model, with its belief about other standardised readings."""
        table = observations(self.curve.forward(readings), clock, self.settings)
        belief = inferred(table, self.state.process, self.settings.noise_model)
        return replace(self, table=table, state=replace(self.state, belief=belief))

    def noise_level(self) -> float:
        return float(np.exp(np.log(self.state.process.noise).mean() / 2))

    def unpredictable_level(self) -> float:
        """A typical reading's standard deviation given all the others."""
        system = system_of(self.table, self.state.process, self.state.belief)
        variances = 1 / np.median(system.prior_diagonal, axis=0) + self.state.process.noise
        return float(np.exp(np.log(variances).mean() / 2))


def rounds(
    readings: Array,
    clock: Clock,
    settings: EmSettings,
    start: Estimate | None = None,
    rules: LinkRules = NO_RULES,
) -> Iterator[Estimate]:
    """Rounds of EM, for ever. `start` is an estimate for these readings at any settings."""
    if start and _shaping(start.settings) == _shaping(settings):
        curve, table = start.curve, start.table
        fill = start.state.fitted(table)
    else:
        curve = Curve.of(readings, settings.power or 1.0)
        table = observations(curve.forward(readings), clock, settings)
        fill = curve.forward(start.fill()) if start else table.first_guess.fill
    state = start.state if start else None
    regularisation = replace(settings.regularisation, rules=rules)
    states = iterate(table, regularisation, settings.noise_model, fill, state)
    return (Estimate(settings, curve, table, state) for state in states)


def observations(values: Array, clock: Clock, settings: EmSettings) -> Observations:
    return Observations(
        values, clock.regressors(settings.harmonics, settings.trend), bool(settings.trend)
    )


def _shaping(settings: EmSettings) -> tuple[object, ...]:
    return settings.power, settings.harmonics, settings.trend
