"""EM on one table at given settings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.methods.em.cycles import regressors
from stsrgl.methods.em.fitting.loop import State, iterate, settled
from stsrgl.methods.em.fitting.series import Series
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.transform import Transform
from stsrgl.problem import Array


@dataclass(frozen=True, eq=False)
class Run:
    """Where EM has got to."""

    settings: EmSettings
    transform: Transform
    series: Series
    state: State

    def fill(self) -> Array:
        """(T, n) the signal on the scale of the readings that went in."""
        return self.transform.backward(self.state.fitted(self.series))

    def settled(self) -> "Run":
        belief = settled(self.series, self.state.model, self.state.belief)
        return replace(self, state=replace(self.state, belief=belief))

    def noise_level(self) -> float:
        return float(np.exp(np.log(self.state.model.noise).mean() / 2))


def rounds(
    readings: Array,
    days: Array | None,
    settings: EmSettings,
    start: Run | None = None,
    *,
    fill: Array | None = None,
    precision: Array | None = None,
) -> Iterator[Run]:
    """Rounds of EM, for ever.

    `start` is a run on these readings at any settings. Without one, a `fill` and a `precision`
    from an earlier result give a head start.
    """
    shaping = (settings.power, settings.harmonics)
    if start and (start.settings.power, start.settings.harmonics) == shaping:
        transform, series = start.transform, start.series
        fill = start.state.fitted(series)
    else:
        transform = Transform.of(readings, settings.power or 1.0)
        cycles = regressors(days, len(readings), settings.harmonics)
        series = Series(transform.forward(readings), cycles)
        fill = start.fill() if start else fill
        fill = series.first_guess.fill if fill is None else transform.forward(fill)
    state = start.state if start else None
    states = iterate(series, settings.regularisation, settings.noise_model, fill, state, precision)
    return (Run(settings, transform, series, state) for state in states)
