"""Lesson 5: why ℓ1 does not thin a Laplacian, and what does."""

import pandas as pd

from stsrgl.api import configure
from stsrgl.data.synthetic import Synthetic
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import (
    curves_figure,
    marked_figure,
    places_of,
)
from stsrgl.lessons.demo import Demo, Stepwise, run_all, scene_on
from stsrgl.lessons.verdicts import compared

LASSO, LOGARITHM = "laplacian-glasso", "sparse-gmrf"
PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
GRID = Synthetic("grid", 25, 500)

Paths = dict[tuple[str, float], Demo]  # by method and penalty; a penalty of 0 is included
_NAMES = {LASSO: "ℓ1", LOGARITHM: "Logarithm"}


def penalty_paths() -> Stepwise[Paths]:
    return run_all(
        {
            (method, alpha): scene_on(GRID, configure(method, alpha=alpha))
            for method in (LASSO, LOGARITHM)
            for alpha in (0.0, *PENALTIES)
        }
    )


def show(board: Board) -> None:
    board.explain(
        "An ℓ1 penalty usually sets weights to zero. But a Laplacian's weights are never negative, "
        "so ℓ1 just adds the same amount to the squared distance $d_{ij}$ between every pair:",
        r"\min_{w \ge 0}\; \sum_{i<j} w_{ij}\,(d_{ij} + 2\alpha) - \log\det(L + J)",
        "As α grows all pairs look alike, and the answer tends to the complete graph. What thins "
        "a graph is a penalty that charges weak edges more per unit of weight than strong ones, "
        "such as $\\alpha \\log(1 + w_{ij} / \\epsilon)$.",
    )
    alpha = board.dial("Penalty α", "penalty", PENALTIES, 0.1)
    if not (paths := board.result(penalty_paths)):
        return
    board.report(findings(paths, alpha))
    free = paths[LASSO, 0.0]
    board.row(
        *(
            (
                f"**{name}**: {paths[method, alpha].edges} edges",
                marked_figure(paths[method, alpha], places_of(free), 235, every=True),
            )
            for method, name in _NAMES.items()
        )
    )
    counts = {
        name: pd.Series({each: paths[method, each].edges for each in PENALTIES})
        for method, name in _NAMES.items()
    }
    truth = "true graph", free.marks.found + free.marks.missed
    figure = curves_figure(counts, "α", 175, at=alpha, log_x=True, level=truth)
    board.row(("**Edges** along the slider", figure))
    board.link(paths[LASSO, alpha].repeatable, "Open ℓ1 in Explore")
    board.link(paths[LOGARITHM, alpha].repeatable, "Open the logarithm in Explore")


def findings(paths: Paths, alpha: float) -> str:
    free, lasso, logarithm = paths[LASSO, 0.0], paths[LASSO, alpha], paths[LOGARITHM, alpha]
    words = "**thins** it to", "hardly changes it, at", "**thickens** it to"
    lost = logarithm.true_weights[logarithm.weights == 0].astype(bool).sum() // 2
    price = f"though {lost} of the true edges are missing" if lost else "and keeps every true edge"
    return (
        f"The true graph is a grid with {free.marks.found + free.marks.missed} edges. With no "
        f"penalty the fit has {free.edges}.\n\nAt α = {alpha:g}, ℓ1 "
        f"{compared(lasso.edges, free.edges, *words)} **{lasso.edges}**. The logarithm "
        f"{compared(logarithm.edges, free.edges, *words)} **{logarithm.edges}**, {price}."
    )
