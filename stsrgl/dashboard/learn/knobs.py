"""Lesson 4: what σ, α0, α1 and τ each do."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import pandas as pd

from stsrgl.dashboard.learn.board import Board
from stsrgl.dashboard.learn.panels import Panel, arrows_panel, edges_panel, places_of, series_of
from stsrgl.dashboard.learn.phrases import compared, counted
from stsrgl.experiments.lessons.knobs import (
    SETUP,
    VALUES,
    Sweep,
    departure,
    false_arrows,
    final_objective,
    papers_value,
    rounds_to_reach,
    sweep,
    true_arrows,
)
from stsrgl.experiments.lessons.setup import Outcome
from stsrgl.figures.lessons import curves_figure


class Knob(NamedTuple):
    symbol: str
    equation: str
    role: str
    measures: dict[str, Callable[[Outcome], float]]


KNOBS = {
    "noise": Knob(
        "σ",
        r"\frac{1}{\textcolor{#d55e00}{\sigma}^2}\,\|Y - M \odot X\|^2",
        "**σ** is how far a reading may be from the truth. A small σ pins the signal to the "
        "readings, and a large one lets the graphs overrule them.",
        {"Distance from the readings": departure, "Fill error": attrgetter("error")},
    ),
    "alpha0": Knob(
        "α0",
        r"2\,\textcolor{#d55e00}{\alpha_0}\,\|L\|_{1,\text{off}}",
        "**α0** is the price of edge weight, given here per time step. Watch the total weight "
        "and the number of edges. Lighter edges also mean larger expected surprises, which "
        "weakens the evidence for arrows.",
        {"Total edge weight": attrgetter("total_weight"), "Edges": attrgetter("edges")},
    ),
    "alpha1": Knob(
        "α1",
        r"2\,\textcolor{#d55e00}{\alpha_1}\,\|A\|_1",
        "**α1** is the price of arrows. One that explains too little to pay it is set to exactly "
        "zero. Too cheap, and chance patterns get in; too dear, and real ones are lost.",
        {"True arrows": true_arrows, "False arrows": false_arrows},
    ),
    "tau": Knob(
        "τ",
        r"w \leftarrow w \sqrt{\frac{\textcolor{#d55e00}{\tau} w^2 q + q}"
        r"{\textcolor{#d55e00}{\tau} w^2 q + r}}",
        "**τ** is not in the objective. It damps the update of a weight $w$, which grows while "
        "the model expects a larger gap $q$ between its ends than its cost $r$. So τ sets the "
        "pace, not the goal.",
        {"Final objective": final_objective, "Fill error": attrgetter("error")},
    ),
}
_HEIGHT = 230


def show(board: Board) -> None:
    name = board.choice("Setting", "setting", list(KNOBS), format_func=lambda n: KNOBS[n].symbol)
    knob = KNOBS[name]
    value = board.dial(f"Value of {knob.symbol}", f"value.{name}", VALUES[name], papers_value(name))
    board.explain(
        "Algorithm 1 has four settings. Move one while the others keep the paper's values, on a "
        f"made-up grid of sensors with {1 - SETUP.damage.sampling_rate:.0%} of the readings "
        "hidden. This is where it enters:",
        knob.equation,
        knob.role,
    )
    result = board.result(sweep, name)
    if not result or result.name != name:
        return
    outcome = result.outcomes[value]
    board.report(findings(result, value))

    def along(title: str, measured: Callable[[Outcome], float]) -> Panel:
        curve = pd.Series({at: measured(each) for at, each in result.outcomes.items()})
        figure = curves_figure({title: curve}, knob.symbol, 200, at=value, log_x=True)
        return f"**{title}**", figure.update_yaxes(rangemode="tozero")

    board.row(*_pictures(result, value))
    board.row(*(along(*measure) for measure in knob.measures.items()))
    board.link(outcome.repeatable)


def _pictures(result: Sweep, value: float) -> list[Panel]:
    outcome = result.outcomes[value]
    if result.name == "noise":
        sensor = outcome.dataset.values.columns[0]
        return [
            (
                "**One sensor's** signal, through its readings and fills",
                series_of(outcome, sensor, (0, 60), _HEIGHT),
            )
        ]
    if result.name == "tau":
        paths = {
            f"τ = {tau:g}": result.outcomes[tau].fit.history.set_index("iteration")["objective"]
            for tau in (value, min(result.outcomes))
        }
        return [("**The objective** on its way down", curves_figure(paths, "iteration", _HEIGHT))]
    places = places_of(outcome)
    return [panel(outcome, places, _HEIGHT, None) for panel in (edges_panel, arrows_panel)]


def findings(result: Sweep, value: float) -> str:
    symbol, outcomes = KNOBS[result.name].symbol, result.outcomes
    best = min(outcomes, key=lambda at: outcomes[at].error)
    worst = max(each.error for each in outcomes.values())
    fills = compared(
        worst,
        outcomes[best].error,
        "",
        f"The fill error is {outcomes[value].error:.2f}, and hardly depends on {symbol}.",
        f"The fill error is {outcomes[value].error:.2f}. Along the slider it runs from "
        f"{outcomes[best].error:.2f}, at {symbol} = {best:g}, to {worst:.2f}.",
    )
    return f"At {symbol} = {value:g} {_effect(result, value)}\n\n{fills}"


def _effect(result: Sweep, value: float) -> str:
    now, (low, *_, high) = result.outcomes[value], result.outcomes.values()
    if result.name == "noise":
        return (
            f"the signal lies **{departure(now):.4f}** standard deviations from a reading, on "
            f"average. Along the slider that goes from {departure(low):.4f} to "
            f"{departure(high):.2f}."
        )
    if result.name == "alpha0":
        count = compared(high.edges, low.edges, "falls", "**hardly moves**", "rises")
        return (
            f"there are **{counted(now.edges, 'edge')}** of total weight "
            f"**{now.total_weight:.3g}**. Along the slider the weight goes from "
            f"{low.total_weight:.3g} to {high.total_weight:.3g}, while the count {count}: "
            f"{low.edges} to {high.edges}."
        )
    if result.name == "alpha1":
        return (
            f"the fit keeps **{counted(now.arrows, 'arrow')}**: {true_arrows(now)} true and "
            f"{false_arrows(now)} false. Along the slider the count goes from {low.arrows} to "
            f"{high.arrows}."
        )
    goal = 1.01 * min(final_objective(each) for each in result.outcomes.values())
    if (rounds := rounds_to_reach(now, goal)) is None:
        return (
            f"the objective is still more than 1% above its best value when the "
            f"{len(now.fit.trace)} iterations **run out**, so the damping does change the answer."
        )
    return (
        f"the objective comes within 1% of its best value after **{counted(rounds, 'iteration')}**."
    )
