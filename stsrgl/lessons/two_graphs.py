"""Lesson 2: why two graphs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.figures import theme
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import blank, both_graphs, curves_figure
from stsrgl.lessons.demo import MIDWEST, STATIONS, Demo, Stepwise, run, scene_on, tuned
from stsrgl.lessons.verdicts import amount, compared, saving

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
    demos: dict[str, Demo]  # by model
    near: Echo  # along the strongest edge
    far: Echo  # from the westernmost station to the easternmost

    def gain(self, model: str) -> float:
        """The share of the fill error that a model saves, against having neither graph."""
        return 1 - self.demos[model].error / self.demos[NEITHER].error


def two_graphs(gaps: str) -> Stepwise[TwoGraphs]:
    """Let EM choose its settings, then price one graph or both out of the model."""
    scene = scene_on(STATIONS, configure("em"), GAPS[gaps], sensors=tuple(MIDWEST))
    both = yield from run(scene, 0, len(MODELS))
    demos, chosen = {BOTH: both}, replace(scene, settings=both.fit.settings)
    for part, model in enumerate((EDGES, ARROWS, NEITHER), start=1):
        demos[model] = yield from run(tuned(chosen, **MODELS[model]), part, len(MODELS))
    longitude = both.dataset.nodes["longitude"].to_numpy()
    near = sorted(divmod(int(both.weights.argmax()), len(longitude)), key=longitude.__getitem__)
    far = int(longitude.argmin()), int(longitude.argmax())
    return TwoGraphs(gaps, demos, _echo(both, *near), _echo(both, *far))


def _echo(demo: Demo, source: int, target: int) -> Echo:
    changes, names = demo.dataset.values.diff(), demo.dataset.nodes["name"]
    first, second = changes.iloc[:, source], changes.iloc[:, target]
    correlation = pd.Series({lag: first.corr(second.shift(-lag)) for lag in _LAGS})
    return Echo(names.iloc[source], names.iloc[target], correlation)


def show(board: Board) -> None:
    board.explain(
        "Two sensors can be related in two ways. They **move together** when the same surprise "
        "$\\varepsilon_t$ reaches both within one step: an edge of $L$. One **leads** when its "
        "past predicts the other: an arrow of $A$.",
        r"x_t = A\,x_{t-1} + \varepsilon_t, \qquad \varepsilon_t \sim \mathcal{N}(0, L^{+})",
        f"Here are {len(MIDWEST)} thermometers from Nebraska to Ohio. An edge helps a fill only "
        "if a neighbour reported that day. An arrow reaches across days.",
    )
    gaps = board.choice("What is hidden", "gaps", list(GAPS))
    model = board.choice("The model may use", "model", list(MODELS))
    if not (result := board.result(two_graphs, gaps)):
        return
    board.report(findings(result))
    board.row(*both_graphs(result.demos[model], 200))
    echoes = {f"{e.first}, {e.second}": e.correlation for e in (result.near, result.far)}
    errors = {name: demo.error for name, demo in result.demos.items()}
    board.row(
        ("**Correlation** of daily changes", curves_figure(echoes, "days later", 220)),
        ("**Fill error** on hidden readings, °C", _bars_figure(errors, model, 220)),
    )
    board.link(result.demos[model].repeatable)
    board.credit(result.demos[model].dataset)


def findings(result: TwoGraphs) -> str:
    edges, arrows = (result.demos[model].error for model in (EDGES, ARROWS))
    verdict = compared(
        edges,
        arrows,
        "For these gaps the **edges** matter more.",
        "For these gaps neither graph matters more.",
        "For these gaps the **arrows** matter more.",
    )
    return (
        f"{_timing(result.near)} {_timing(result.far)}\n\n"
        f"With {result.gaps.lower()} hidden and neither graph, fills are off by "
        f"{result.demos[NEITHER].error:.2f} °C. Edges alone {saving(result.gain(EDGES))}, "
        f"arrows alone {saving(result.gain(ARROWS))}, and both {saving(result.gain(BOTH))}. "
        f"{verdict}"
    )


def _timing(echo: Echo) -> str:
    if echo.peak == 0:
        return f"{echo.first} and {echo.second} change together on the same day."
    leader, follower = (echo.first, echo.second)[:: 1 if echo.peak > 0 else -1]
    return f"{follower} best echoes {leader} {amount(abs(echo.peak), 'day')} later."


def _bars_figure(values: Mapping[str, float], chosen: str, height: int) -> go.Figure:
    """Labelled bars, with one picked out."""
    bars = go.Bar(
        y=list(values),
        x=list(values.values()),
        orientation="h",
        marker_color=[theme.BLUE if name == chosen else theme.GREY for name in values],
        texttemplate="%{x:.2f}",
        textposition="outside",
        hoverinfo="skip",
    )
    axes = {
        "xaxis": {"visible": False, "range": [0, 1.25 * max(values.values())]},
        "yaxis": {"autorange": "reversed", "ticklabelstandoff": 6},
    }
    return blank(height, margin={"t": 8}, **axes).add_trace(bars)
