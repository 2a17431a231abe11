"""Lesson 2: why two graphs."""

from stsrgl.dashboard.learn.board import Board
from stsrgl.dashboard.learn.panels import both_graphs
from stsrgl.dashboard.learn.phrases import compared, counted, saving
from stsrgl.experiments.lessons.setup import MIDWEST
from stsrgl.experiments.lessons.two_graphs import (
    ARROWS,
    BOTH,
    EDGES,
    GAPS,
    MODELS,
    NEITHER,
    Echo,
    TwoGraphs,
    two_graphs,
)
from stsrgl.figures.lessons import bars_figure, curves_figure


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
    board.row(*both_graphs(result.outcomes[model], 200))
    echoes = {f"{e.first}, {e.second}": e.correlation for e in (result.near, result.far)}
    errors = {name: outcome.error for name, outcome in result.outcomes.items()}
    board.row(
        ("**Correlation** of daily changes", curves_figure(echoes, "days later", 220)),
        ("**Fill error** on hidden readings, °C", bars_figure(errors, model, 220)),
    )
    board.link(result.outcomes[model].repeatable)
    board.credit(result.outcomes[model].dataset)


def findings(result: TwoGraphs) -> str:
    edges, arrows = (result.outcomes[model].error for model in (EDGES, ARROWS))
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
        f"{result.outcomes[NEITHER].error:.2f} °C. Edges alone {saving(result.gain(EDGES))}, "
        f"arrows alone {saving(result.gain(ARROWS))}, and both {saving(result.gain(BOTH))}. "
        f"{verdict}"
    )


def _timing(echo: Echo) -> str:
    if echo.peak == 0:
        return f"{echo.first} and {echo.second} change together on the same day."
    leader, follower = (echo.first, echo.second)[:: 1 if echo.peak > 0 else -1]
    return f"{follower} best echoes {leader} {counted(abs(echo.peak), 'day')} later."
