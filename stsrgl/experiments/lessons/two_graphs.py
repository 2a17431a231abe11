"""Lesson 2: what the edges and the arrows are each good for."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.experiments.lessons.setup import MIDWEST, STATIONS, Experiment, Outcome, Setup, run

SCATTERED, WHOLE_DAYS = "Single readings", "Whole days"
GAPS = {
    SCATTERED: Damage(noise_variance=0.0),
    WHOLE_DAYS: Damage(sampling_rate=1.0, noise_variance=0.0, blackouts=10, gap_length=2),
}

BOTH, EDGES, ARROWS, NEITHER = "Both", "Edges", "Arrows", "Neither"
_NO_EDGES = {"alpha0": 1e4, "diffuse_edges": 0.0, "structure": "laplacian"}
_NO_ARROWS = {"alpha1": 1e4, "diffuse_arrows": 0.0}
MODELS: dict[str, dict[str, Any]] = {
    BOTH: {},
    EDGES: _NO_ARROWS,
    ARROWS: _NO_EDGES,
    NEITHER: _NO_EDGES | _NO_ARROWS,
}
_LAGS = range(-3, 4)


@dataclass(frozen=True, eq=False)
class Echo:
    """How one station's daily change correlates with another's, by the days in between."""

    first: str
    second: str
    correlation: pd.Series  # at lag k, of the first on day t with the second on day t + k

    @property
    def peak(self) -> int:
        return int(self.correlation.idxmax())


@dataclass(frozen=True, eq=False)
class TwoGraphs:
    gaps: str
    outcomes: dict[str, Outcome]  # by model
    near: Echo  # along the strongest edge
    far: Echo  # from the westernmost station to the easternmost

    def gain(self, model: str) -> float:
        """The share of the fill error that a model saves, against having neither graph."""
        return 1 - self.outcomes[model].error / self.outcomes[NEITHER].error


def two_graphs(gaps: str) -> Experiment[TwoGraphs]:
    """Let EM choose its settings, then price one graph or both out of the model."""
    setup = Setup(STATIONS, configure("em"), GAPS[gaps], sensors=tuple(MIDWEST))
    both = yield from run(setup, 0, len(MODELS))
    outcomes, chosen = {BOTH: both}, replace(setup, settings=both.fit.settings)
    for part, model in enumerate((EDGES, ARROWS, NEITHER), start=1):
        outcomes[model] = yield from run(chosen.tuned(**MODELS[model]), part, len(MODELS))
    longitude = both.dataset.nodes["longitude"].to_numpy()
    near = sorted(divmod(int(both.weights.argmax()), len(longitude)), key=longitude.__getitem__)
    far = int(longitude.argmin()), int(longitude.argmax())
    return TwoGraphs(gaps, outcomes, _echo(both, *near), _echo(both, *far))


def _echo(outcome: Outcome, source: int, target: int) -> Echo:
    changes, names = outcome.dataset.values.diff(), outcome.dataset.nodes["name"]
    first, second = changes.iloc[:, source], changes.iloc[:, target]
    correlation = pd.Series({lag: first.corr(second.shift(-lag)) for lag in _LAGS})
    return Echo(names.iloc[source], names.iloc[target], correlation)
