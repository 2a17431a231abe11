"""Lesson 4: what σ, α0, α1 and τ each do."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import (
    Titled,
    both_graphs,
    curves_figure,
    series_of,
)
from stsrgl.lessons.demo import Demo, Stepwise, run_all, scene_on, tuned
from stsrgl.lessons.verdicts import amount, compared

SCENE = scene_on(Synthetic("grid", 16, 200), configure("bsum"), Damage(noise_variance=0.1))
VALUES = {
    "noise": (0.01, 0.03, 0.1, 0.3, 0.5, 1.0, 2.0),
    "alpha0": (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0),
    "alpha1": (0.1, 1.0, 5.0, 10.0, 20.0, 30.0, 100.0),
    "tau": (0.1, 1.0, 10.0, 50.0, 300.0, 1000.0, 10_000.0),
}


@dataclass(frozen=True, eq=False)
class Sweep:
    name: str
    demos: dict[float, Demo]  # by the setting's value


def papers_value(name: str) -> float:
    return getattr(SCENE.settings, name)


def sweep(name: str) -> Stepwise[Sweep]:
    demos = yield from run_all({value: tuned(SCENE, **{name: value}) for value in VALUES[name]})
    return Sweep(name, demos)


def departure(demo: Demo) -> float:
    """The mean distance from a reading to the signal that is fitted to it."""
    return float(np.nanmean((demo.fit.denoised - demo.fit.table).abs()))


def true_arrows(demo: Demo) -> int:
    assert demo.dataset.transition is not None
    return int(np.count_nonzero(demo.leads * demo.dataset.transition.to_numpy()))


def false_arrows(demo: Demo) -> int:
    return demo.arrows - true_arrows(demo)


def final_objective(demo: Demo) -> float:
    return float(demo.fit.trace[-1]["objective"])


def rounds_to_reach(demo: Demo, objective: float) -> int | None:
    """The first iteration at or under `objective`, if there is one."""
    reached = (row["iteration"] for row in demo.fit.trace if row["objective"] <= objective)
    return next(reached, None)


class Knob(NamedTuple):
    symbol: str
    equation: str
    role: str
    measures: dict[str, Callable[[Demo], float]]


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
        f"made-up grid of sensors with {1 - SCENE.damage.sampling_rate:.0%} of the readings "
        "hidden. This is where it enters:",
        knob.equation,
        knob.role,
    )
    result = board.result(sweep, name)
    if not result or result.name != name:
        return
    demo = result.demos[value]
    board.report(findings(result, value))

    def along(title: str, measured: Callable[[Demo], float]) -> Titled:
        curve = pd.Series({at: measured(each) for at, each in result.demos.items()})
        figure = curves_figure({title: curve}, knob.symbol, 200, at=value, log_x=True)
        return f"**{title}**", figure.update_yaxes(rangemode="tozero")

    board.row(*_pictures(result, value))
    board.row(*(along(*measure) for measure in knob.measures.items()))
    board.link(demo.repeatable)


def _pictures(result: Sweep, value: float) -> list[Titled]:
    demo = result.demos[value]
    if result.name == "noise":
        sensor = demo.dataset.values.columns[0]
        title = "**One sensor's** signal, through its readings and fills"
        return [(title, series_of(demo, sensor, (0, 60), _HEIGHT))]
    if result.name == "tau":
        paths = {
            f"τ = {tau:g}": result.demos[tau].fit.history.set_index("iteration")["objective"]
            for tau in (value, min(result.demos))
        }
        return [("**The objective** on its way down", curves_figure(paths, "iteration", _HEIGHT))]
    return [*both_graphs(demo, _HEIGHT, every=True)]


def findings(result: Sweep, value: float) -> str:
    symbol, demos = KNOBS[result.name].symbol, result.demos
    best = min(demos, key=lambda at: demos[at].error)
    worst = max(each.error for each in demos.values())
    fills = compared(
        worst,
        demos[best].error,
        "",
        f"The fill error is {demos[value].error:.2f}, and hardly depends on {symbol}.",
        f"The fill error is {demos[value].error:.2f}. Along the slider it runs from "
        f"{demos[best].error:.2f}, at {symbol} = {best:g}, to {worst:.2f}.",
    )
    return f"At {symbol} = {value:g} {_effect(result, value)}\n\n{fills}"


def _effect(result: Sweep, value: float) -> str:
    now, (low, *_, high) = result.demos[value], result.demos.values()
    if result.name == "noise":
        return (
            f"the signal lies **{departure(now):.4f}** standard deviations from a reading, on "
            f"average. Along the slider that goes from {departure(low):.4f} to "
            f"{departure(high):.2f}."
        )
    if result.name == "alpha0":
        count = compared(high.edges, low.edges, "falls", "**hardly moves**", "rises")
        return (
            f"there are **{amount(now.edges, 'edge')}** of total weight "
            f"**{now.total_weight:.3g}**. Along the slider the weight goes from "
            f"{low.total_weight:.3g} to {high.total_weight:.3g}, while the count {count}: "
            f"{low.edges} to {high.edges}."
        )
    if result.name == "alpha1":
        return (
            f"the fit keeps **{amount(now.arrows, 'arrow')}**: {true_arrows(now)} true and "
            f"{false_arrows(now)} false. Along the slider the count goes from {low.arrows} to "
            f"{high.arrows}."
        )
    goal = 1.01 * min(final_objective(each) for each in result.demos.values())
    if (rounds := rounds_to_reach(now, goal)) is None:
        return (
            f"the objective is still more than 1% above its best value when the "
            f"{len(now.fit.trace)} iterations **run out**, so the damping does change the answer."
        )
    return (
        f"the objective comes within 1% of its best value after **{amount(rounds, 'iteration')}**."
    )
