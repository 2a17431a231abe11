"""Lesson 1: what a Laplacian says."""

from stsrgl.dashboard.learn.board import Board
from stsrgl.dashboard.learn.phrases import counted
from stsrgl.experiments.lessons.smoothness import FIRST_EDGES, PAIRS, Smoothness, smoothness
from stsrgl.figures.lessons import signal_figure


def show(board: Board) -> None:
    board.explain(
        "A signal puts a number on every node of a graph. The Laplacian $L$ has each node's degree "
        "on its diagonal and minus the edge weights elsewhere. It measures how **rough** a signal "
        "is: every edge charges for the difference between its ends.",
        r"x^\top L x = \sum_{i<j} w_{ij}\,(x_i - x_j)^2",
        "The model takes a signal's probability to be proportional to $e^{-x^\\top L x / 2}$, so "
        "smooth signals are likely. Learning a graph runs this backwards: find the edges on which "
        "the data are smooth.",
    )
    edges = board.controls.pills(
        "Edges: click to add or remove",
        PAIRS,
        selection_mode="multi",
        default=FIRST_EDGES,
        format_func=lambda pair: f"{pair[0] + 1}-{pair[1] + 1}",
        wrap=True,
        key="edge",
        bind="query-params",
    )
    if not (result := board.result(smoothness, tuple(sorted(edges)), shared=False)):
        return
    board.report(findings(result))
    signals = {"Smoothest": result.smoothest, "A fixed ramp": result.ramp}
    board.row(
        *(
            (f"**{name}**: roughness {signal.roughness:.1f}", signal_figure(result.edges, signal))
            for name, signal in (signals | {"Roughest": result.roughest}).items()
        )
    )
    rows = r"\\".join("&".join(f"{entry:z.0f}" for entry in row) for row in result.laplacian)
    matrix, key = board.pictures.columns(2, vertical_alignment="center")
    matrix.latex(rf"L = \left[\begin{{array}}{{rrrrr}}{rows}\end{{array}}\right]")
    key.markdown(
        "An edge is as thick as its charge. Explore draws signals on this graph, with random "
        f"weights{' and its pieces joined' * (result.pieces > 1)}, and tries to learn the "
        "edges back."
    )
    board.link(result.setup)


def findings(result: Smoothness) -> str:
    if not result.edges:
        return "With no edges nothing is charged: every signal has roughness **0**. Add an edge."
    low, high = result.smoothest.roughness, result.roughest.roughness
    if len(result.edges) == len(PAIRS):
        return (
            f"With every pair joined, all three signals have roughness **{high:.1f}**. A complete "
            "graph prefers no pattern to another, so it says nothing. Remove an edge."
        )
    i, j = result.edges[int(result.ramp.costs.argmax())]
    span = (
        f"The three signals have the same size and a mean of zero. On your "
        f"{counted(len(result.edges), 'edge')} such a signal's roughness runs from **{low:.1f}** "
        f"to **{high:.1f}**. The ramp pays {result.ramp.roughness:.0f}, and no edge charges it "
        f"more than {i + 1}-{j + 1}."
    )
    if result.pieces > 1:
        return (
            f"{span}\n\nThe graph is in **{result.pieces} pieces**. Each can sit at its own level "
            "for free, so the smoothest signal costs nothing."
        )
    return f"{span}\n\nThe graph is in one piece, so only a constant is free. Try cutting it."
