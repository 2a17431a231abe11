"""EM on one table at given settings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.methods.em.cycles import regressors
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.transform import Transform
from stsrgl.problem import Array
from stsrgl.solvers.em import State, iterate, settled
from stsrgl.solvers.series import Series
from stsrgl.solvers.start import first_fill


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
    readings: Array, days: Array | None, settings: EmSettings, start: Run | Array | None = None
) -> Iterator[Run]:
    """Rounds of EM, for ever. `start` is a fill, or a run on these readings at any settings."""
    earlier = start if isinstance(start, Run) else None
    if earlier and (earlier.settings.power, earlier.settings.harmonics) == (
        settings.power,
        settings.harmonics,
    ):
        transform, series = earlier.transform, earlier.series
        fill = earlier.state.fitted(series)
    else:
        transform = Transform.of(readings, settings.power or 1.0)
        cycles = regressors(days, len(readings), settings.harmonics)
        series = Series(transform.forward(readings), cycles)
        given = start.fill() if isinstance(start, Run) else start
        fill = first_fill(series.readings) if given is None else transform.forward(given)
    state = earlier.state if earlier else None
    states = iterate(series, settings.regularisation, settings.noise_model, fill, state)
    return (Run(settings, transform, series, state) for state in states)
