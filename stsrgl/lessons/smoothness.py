"""Lesson 1: what a Laplacian says."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
import plotly.graph_objects as go
from scipy.sparse.csgraph import connected_components

from stsrgl.api import configure
from stsrgl.data.synthetic import FAMILIES, Synthetic
from stsrgl.figures import graphs, theme
from stsrgl.figures.places import Places, ring
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import blank, xy
from stsrgl.lessons.demo import Stepwise, scene_on
from stsrgl.lessons.verdicts import amount
from stsrgl.problem import Array
from stsrgl.scene import Scene
from stsrgl.solvers.algebra import laplacian_of

Edge = tuple[int, int]

NODES = 5
PAIRS: tuple[Edge, ...] = tuple(combinations(range(NODES), 2))
FIRST_EDGES: tuple[Edge, ...] = ((0, 1), (0, 2), (1, 2), (2, 3), (3, 4))
RAMP = np.array([2.0, 1.0, 0.0, -1.0, -2.0])
_FAMILY, _EDGE_CHANCE = "erdos-renyi", 0.4  # its chance of an edge at density 1 on so few nodes
_SIGNED = [[0, theme.ORANGE], [0.5, "#e4e7eb"], [1, theme.SKY]]


@dataclass(frozen=True, eq=False)
class Signal:
    values: Array
    costs: Array  # (x_i − x_j)² on each edge

    @property
    def roughness(self) -> float:
        return float(self.costs.sum())


@dataclass(frozen=True, eq=False)
class Smoothness:
    """Three signals of equal size and zero mean, on a graph with weights of 1."""

    edges: tuple[Edge, ...]
    laplacian: Array
    pieces: int
    smoothest: Signal
    ramp: Signal
    roughest: Signal
    scene: Scene  # fits a graph to signals drawn on this one


def smoothness(edges: tuple[Edge, ...]) -> Stepwise[Smoothness]:
    adjacency = np.zeros((NODES, NODES))
    for i, j in edges:
        adjacency[i, j] = adjacency[j, i] = 1
    laplacian = laplacian_of(adjacency)
    # The constant is always smoothest. Lifting it above every other eigenvalue sets it aside.
    vectors = np.linalg.eigh(laplacian + 2)[1] * np.linalg.norm(RAMP)
    vectors *= np.where(RAMP @ vectors < 0, -1, 1)
    smoothest, ramp, roughest = (
        Signal(values, np.array([(values[i] - values[j]) ** 2 for i, j in edges]))
        for values in (vectors[:, 0], RAMP, vectors[:, -2])
    )
    pieces = int(connected_components(adjacency, directed=False)[0])
    yield 0.5
    scene = scene_on(_recipe_with(adjacency > 0), configure("sparse-gmrf"))
    return Smoothness(edges, laplacian, pieces, smoothest, ramp, roughest, scene)


def _recipe_with(adjacency: Array) -> Synthetic:
    """A link can carry only a recipe, so find the seed whose random graph is this one."""
    density = max(round(float(adjacency.sum()) / 2 / len(PAIRS) / _EDGE_CHANCE, 2), 0.2)
    seed = next(
        seed
        for seed in count()
        if (FAMILIES[_FAMILY](NODES, density, np.random.default_rng(seed))[0] == adjacency).all()
    )
    return Synthetic(_FAMILY, NODES, density=density, seed=seed)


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
    labels = {pair: f"{pair[0] + 1}-{pair[1] + 1}" for pair in PAIRS}
    edges = board.toggles("Edges: click to add or remove", "edge", labels, FIRST_EDGES)
    if not (result := board.result(smoothness, tuple(sorted(edges)), shared=False)):
        return
    board.report(findings(result))
    signals = {"Smoothest": result.smoothest, "A fixed ramp": result.ramp}
    board.row(
        *(
            (f"**{name}**: roughness {signal.roughness:.1f}", _signal_figure(result.edges, signal))
            for name, signal in (signals | {"Roughest": result.roughest}).items()
        )
    )
    rows = r"\\".join("&".join(f"{entry:z.0f}" for entry in row) for row in result.laplacian)
    board.gloss(
        rf"L = \left[\begin{{array}}{{rrrrr}}{rows}\end{{array}}\right]",
        "An edge is as thick as its charge. Explore draws signals on this graph, with random "
        f"weights{' and its pieces joined' * (result.pieces > 1)}, and tries to learn the "
        "edges back.",
    )
    board.link(result.scene)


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
        f"{amount(len(result.edges), 'edge')} such a signal's roughness runs from **{low:.1f}** "
        f"to **{high:.1f}**. The ramp pays {result.ramp.roughness:.0f}, and no edge charges it "
        f"more than {i + 1}-{j + 1}."
    )
    if result.pieces > 1:
        return (
            f"{span}\n\nThe graph is in **{result.pieces} pieces**. Each can sit at its own level "
            "for free, so the smoothest signal costs nothing."
        )
    return f"{span}\n\nThe graph is in one piece, so only a constant is free. Try cutting it."


def _signal_figure(edges: Sequence[Edge], signal: Signal) -> go.Figure:
    """A value on each node, and each edge as thick as its share of the roughness."""
    points = ring(NODES).points
    figure = blank(290, **graphs.plane_layout(Places(1.15 * points)))
    for pair, cost in zip(edges, signal.costs, strict=True):
        line = {"color": theme.GREY, "width": 1.5 + 0.8 * cost}
        hover = {"hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(**xy(points[list(pair)]), mode="lines", line=line, **hover)
    limit = 1.2 * RAMP.max()
    colours = {"color": signal.values, "colorscale": _SIGNED, "cmin": -limit, "cmax": limit}
    figure.add_scatter(
        **xy(points),
        mode="markers+text",
        marker={"size": 42, "line": {"width": 0}, **colours},
        text=[f"{value:z.1f}".replace("-", "−") for value in signal.values],
        textfont={"color": "#111"},
    )
    figure.add_scatter(**xy(1.4 * points), mode="text", text=list(range(1, NODES + 1)))
    return figure.update_layout(
        showlegend=False, hovermode=False, xaxis_range=[-1.5, 1.5], yaxis_range=[-1.3, 1.55]
    )
