"""Signed graphs from second moments: correlations, partial correlations and GLASSO."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.methods.iterative import iteration_limit, until_settled
from stsrgl.methods.rivals.citations import BOOK, GAPS
from stsrgl.methods.rivals.graph_stream import finished_graph, optimality_tolerance
from stsrgl.methods.rivals.inputs import accepted, mean_filled
from stsrgl.methods.rivals.similarity import NEIGHBOUR_GRID, NeighbourSettings, radius_for
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.algebra import outer_roots
from stsrgl.solvers.glasso import precision_steps


@dataclass(frozen=True)
class PartialSettings(NeighbourSettings):
    shrinkage: float = setting(
        0.1,
        "Shrinkage δ",
        "Added to the diagonal of the correlations, so that they can be inverted even when T < n.",
        **log_scale(1e-8, 100.0, span=(1e-4, 10.0)),
    )


@dataclass(frozen=True)
class GlassoSettings(Settings):
    alpha: float = setting(
        0.1,
        "Edge penalty ρ",
        "The price of each edge, as a correlation. Higher mostly gives fewer, and 1 gives none.",
        **log_scale(1e-3, 1.0, span=(0.01, 1.0)),
    )
    max_iter: int = iteration_limit(500)
    tol: float = optimality_tolerance(1e-5)


def _cosines(series: Array) -> Array:
    """Inner products of the columns at unit length. A column of zeros resembles no other."""
    length = np.linalg.norm(series, axis=0)
    unit = series / np.where(length > 0, length, 1)
    cosines = unit.T @ unit
    np.fill_diagonal(cosines, 1)
    return cosines


def _correlations(readings: Array) -> Array:
    # Taking off a reading first leaves a constant column at exactly zero.
    series = mean_filled(readings - np.nanmax(readings, axis=0))
    return _cosines(series - series.mean(axis=0))


def _strongest(weights: Array, neighbours: int) -> Array:
    weakness = -np.abs(weights)
    return weights * (weakness <= radius_for(weakness, neighbours))


def _run_features(problem: Problem, settings: NeighbourSettings) -> Iterator[Snapshot]:
    products = _cosines(mean_filled(accepted(problem)))
    yield finished_graph(_strongest(products, settings.neighbours))


def _run_correlation(problem: Problem, settings: NeighbourSettings) -> Iterator[Snapshot]:
    correlations = _correlations(accepted(problem, fewest_steps=3))
    yield finished_graph(_strongest(correlations, settings.neighbours))


def _run_partial(problem: Problem, settings: PartialSettings) -> Iterator[Snapshot]:
    correlations = _correlations(accepted(problem, fewest_steps=3))
    inverse = np.linalg.inv(correlations + settings.shrinkage * np.eye(len(correlations)))
    precision = (inverse + inverse.T) / 2
    partial = -precision / outer_roots(inverse)
    yield finished_graph(_strongest(partial, settings.neighbours), precision)


def _run_glasso(problem: Problem, settings: GlassoSettings) -> Iterator[Snapshot]:
    correlations = _correlations(accepted(problem, sensors=1_000, fewest_steps=3))
    steps = enumerate(precision_steps(correlations, settings.alpha), start=1)
    snapshots = (
        replace(
            finished_graph(-precision, precision),
            iteration=iteration,
            changes={"laplacian": residual},
            converged=False,
        )
        for iteration, (precision, residual) in steps
    )
    return until_settled(snapshots, settings.max_iter, settings.tol)


_KEPT = "Only the strongest pairs are kept, enough for the chosen number of edges a node."

FEATURE_CORRELATION = Method(
    "Feature correlation graph",
    "Similarity",
    "Weighs each pair by the inner product of its two signals, scaled to unit length but not "
    f"centred. On standardised data that is their correlation. Weights can be negative. "
    f"{_KEPT} {GAPS}",
    r"w_{ij} = x_i^\top x_j, \quad \|x_i\| = 1",
    BOOK,
    ("laplacian",),
    NeighbourSettings("feature-correlation"),
    _run_features,
    tuning=NEIGHBOUR_GRID,
)
CORRELATION = Method(
    "Correlation network",
    "Graphical models",
    "Joins the most strongly correlated sensors. Two sensors that only share a common driver "
    f"are joined too. Weights can be negative. {_KEPT} {GAPS}",
    r"w_{ij} = \Sigma_{ij} / \sqrt{\Sigma_{ii} \Sigma_{jj}}",
    BOOK,
    ("laplacian",),
    NeighbourSettings("correlation"),
    _run_correlation,
    tuning=NEIGHBOUR_GRID,
)
PARTIAL_CORRELATION = Method(
    "Partial correlation network",
    "Graphical models",
    "Joins sensors that are still correlated once all the others are accounted for. Weights can "
    f"be negative. {_KEPT} {GAPS}",
    r"w_{ij} = -\Theta_{ij} / \sqrt{\Theta_{ii} \Theta_{jj}}, \quad \Theta = (R + \delta I)^{-1}",
    BOOK,
    ("laplacian",),
    PartialSettings("partial-correlation"),
    _run_partial,
    tuning={**NEIGHBOUR_GRID, "shrinkage": (0.0001, 0.003, 0.1, 1.0, 5.0, 20.0, 100.0)},
)
GLASSO = Method(
    "GLASSO",
    "Graphical models",
    "The sparse precision matrix that makes the readings most likely, by ADMM, from "
    f"their correlations R. The weights are −Θ, and can be negative. {GAPS}",
    r"\min_{\Theta \succ 0}\; \operatorname{tr}(\Theta R) - \log\det\Theta "
    r"+ \rho \|\Theta\|_{1,\text{off}}",
    "Friedman, Hastie and Tibshirani, “Sparse Inverse Covariance Estimation With the Graphical "
    "Lasso”, Biostatistics, 2008",
    ("laplacian",),
    GlassoSettings("glasso"),
    _run_glasso,
    tuning={"alpha": (0.001, 0.003, 0.01, 0.02, 0.035, 0.05, 0.07, 0.1, 0.15, 0.25, 0.5)},
)
