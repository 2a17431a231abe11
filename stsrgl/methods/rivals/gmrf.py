"""Laplacians by penalised maximum likelihood: CGL, GLE-MM, NGL and the book's (5.6) and (5.7)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from stsrgl.methods.iterative import iteration_limit, tolerance, until_settled
from stsrgl.methods.rivals.citations import BOOK, GAPS
from stsrgl.methods.rivals.graph_stream import optimality_tolerance, until_optimal
from stsrgl.methods.rivals.inputs import accepted, mean_filled, squared_distances
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers import gmrf
from stsrgl.solvers.algebra import laplacian_of, relative_change
from stsrgl.solvers.laplacian import newton_steps

_CLOSEST = 1e-4  # two identical sensors would otherwise get an infinite weight
_NEGLIGIBLE = 1e-8  # of weight × cost, which sums to n − 1 at the optimum
_START_STEPS, _START_RESIDUAL = 30, 0.05
# An edge gains log w from the likelihood and pays α log w. As α nears 1 all weights therefore sink
# towards ε, where the penalty is ℓ1 and makes the graph complete.
_SPARSEST = 0.5


def _penalty(default: float, meaning: str, top: float = 10.0) -> Any:
    return setting(default, "Edge penalty α", meaning, **log_scale(0, 100, span=(1e-4, top)))


@dataclass(frozen=True)
class LassoSettings(Settings):
    alpha: float = _penalty(
        0.01,
        "The price of weight, in squared distances to a nearest neighbour. Higher gives weaker "
        "edges, and more of them.",
    )
    max_iter: int = iteration_limit(100)
    tol: float = optimality_tolerance(1e-5)


@dataclass(frozen=True)
class MultiplicativeSettings(LassoSettings):
    max_iter: int = iteration_limit(1000)
    tol: float = tolerance(1e-5)


@dataclass(frozen=True)
class ReweightedSettings(Settings):
    alpha: float = _penalty(
        0.05,
        "The price of a weak edge. Higher gives fewer edges, until nearly all count as weak: from "
        "there it acts as ℓ1, and adds edges.",
    )
    max_iter: int = iteration_limit(60)
    tol: float = optimality_tolerance(1e-3)


@dataclass(frozen=True)
class NglSettings(ReweightedSettings):
    concavity: float = setting(
        1.01,
        "Concavity γ",
        "Weights above γα pay nothing more. Higher comes closer to the ℓ1 penalty.",
        **log_scale(1.0, 100.0),
    )


@dataclass(frozen=True)
class SparseSettings(ReweightedSettings):
    alpha: float = _penalty(
        0.01,
        f"The price of each edge. Higher gives fewer edges, up to {_SPARSEST}, where the graph is "
        "nearly a tree. Values above that count as that.",
        _SPARSEST,
    )
    epsilon: float = setting(
        0.01,
        "Softness ε",
        "Weights well above this count as whole edges. Lower comes closer to counting them.",
        **log_scale(1e-4, 10.0),
    )


def relative_distances(problem: Problem) -> tuple[Array, float]:
    """Squared distances in units of the mean one to a nearest neighbour, and that unit."""
    distances = squared_distances(mean_filled(accepted(problem, sensors=500)))
    nearest = np.partition(distances, 1, axis=1)[:, 1].mean()
    unit = float(max(nearest, _CLOSEST * distances.mean())) or 1.0
    return np.maximum(distances / unit, _CLOSEST), unit


def run_lasso(problem: Problem, settings: LassoSettings) -> Iterator[Snapshot]:
    cost, unit = relative_distances(problem)
    steps = newton_steps(cost + 2 * settings.alpha)
    in_units = ((step.weights / unit, step.objective, step.residual) for step in steps)
    return until_optimal(in_units, settings.max_iter, settings.tol)


def _run_multiplicative(problem: Problem, settings: MultiplicativeSettings) -> Iterator[Snapshot]:
    distances, unit = relative_distances(problem)
    cost = distances + 2 * settings.alpha

    def snapshots() -> Iterator[Snapshot]:
        before = np.zeros_like(cost)
        for iteration, (W, objective) in enumerate(gmrf.multiplicative_steps(cost), start=1):
            laplacian = laplacian_of(W * (W * cost > _NEGLIGIBLE) / unit)
            # Weighted by cost, so that one very heavy edge does not hide the others' changes.
            changes = {"laplacian": relative_change(W * cost, before)}
            yield Snapshot(iteration, laplacian=laplacian, objective=objective, changes=changes)
            before = W * cost

    return until_settled(snapshots(), settings.max_iter, settings.tol)


def _reweighted(
    problem: Problem, settings: ReweightedSettings, penalty: gmrf.Penalty
) -> Iterator[Snapshot]:
    cost, unit = relative_distances(problem)

    def steps() -> Iterator[tuple[Array, float | None, float]]:
        # From the ℓ1 solution, whose weights are all small, the penalty could not tell them apart.
        for start in islice(newton_steps(cost), _START_STEPS):
            if start.residual < _START_RESIDUAL:
                break
            yield start.weights / unit, None, np.inf
        for W, objective, residual in gmrf.reweighted_steps(cost, penalty, start.weights):
            yield W / unit, objective, residual

    return until_optimal(steps(), settings.max_iter, settings.tol)


def _run_ngl(problem: Problem, settings: NglSettings) -> Iterator[Snapshot]:
    return _reweighted(problem, settings, gmrf.minimax_concave(settings.alpha, settings.concavity))


def _run_sparse(problem: Problem, settings: SparseSettings) -> Iterator[Snapshot]:
    used = settings.replace(alpha=min(settings.alpha, _SPARSEST))
    snapshots = _reweighted(problem, used, gmrf.logarithmic(used.alpha, used.epsilon))
    return (replace(snapshot, settings=used) for snapshot in snapshots)


_LIKELIHOOD = r"\min_{L \in \mathcal{L}}\; \operatorname{tr}(LS) - \log\det(L + J)"
_LASSO = rf"{_LIKELIHOOD} + \alpha \|L\|_{{1,\text{{off}}}}"
_LASSO_GRID = {"alpha": (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)}

CGL = Method(
    "CGL",
    "Undirected graph",
    "The Laplacian that makes the readings most likely as a Gaussian Markov random field, under "
    "an ℓ1 penalty. The optimum is unique, and is found here by Newton steps instead of the "
    f"authors' block coordinate descent. {GAPS}",
    _LASSO,
    "Egilmez, Pavez and Ortega, “Graph Learning From Data Under Laplacian and Structural "
    "Constraints”, IEEE Journal of Selected Topics in Signal Processing, 2017",
    ("laplacian",),
    LassoSettings("cgl"),
    run_lasso,
    tuning=_LASSO_GRID,
)
GLE_MM = Method(
    "GLE-MM",
    "Undirected graph",
    "CGL's problem, by a multiplicative update of every weight, which is simple but slow to "
    "settle. It starts from the complete graph, where the authors' R package starts from the "
    f"inverse covariance and so rules some edges out. {GAPS}",
    rf"{_LASSO}, \quad w_{{ij}} \leftarrow w_{{ij}} "
    r"\sqrt{\frac{[\mathcal{L}^*(L + J)^{-1}]_{ij}}{[\mathcal{L}^* S]_{ij} + 2\alpha}}",
    "Zhao, Wang, Kumar and Palomar, “Optimization Algorithms for Graph Laplacian Estimation via "
    "ADMM and MM”, IEEE Transactions on Signal Processing, 2019",
    ("laplacian",),
    MultiplicativeSettings("gle-mm"),
    _run_multiplicative,
    tuning=_LASSO_GRID,
)
NGL = Method(
    "NGL",
    "Undirected graph",
    "CGL's likelihood with the minimax concave penalty, which removes weak edges and leaves "
    "strong ones unshrunk. It is solved as a series of weighted ℓ1 problems from the unpenalised "
    f"fit, and ends at a local optimum. {GAPS}",
    rf"{_LIKELIHOOD} + \sum_{{i<j}} h(w_{{ij}}), \quad h'(w) = \max(\alpha - w / \gamma,\, 0)",
    "Ying, Cardoso and Palomar, “Nonconvex Sparse Graph Learning Under Laplacian Constrained "
    "Graphical Model”, NeurIPS, 2020",
    ("laplacian",),
    NglSettings("ngl"),
    _run_ngl,
    tuning={"alpha": (0.0, 0.01, 0.03, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0)},
)
LAPLACIAN_GLASSO = replace(
    CGL,
    title="Laplacian GLASSO (ℓ1)",
    family="Graphical models",
    description="GLASSO with the precision matrix held to be a Laplacian, which is CGL's problem. "
    "Raising the penalty makes the graph denser, not sparser. The graph is always "
    f"connected. {GAPS}",
    citation=f"{BOOK}, problem (5.6)",
    defaults=LassoSettings("laplacian-glasso"),
)
SPARSE_GMRF = Method(
    "Sparse GMRF (reweighted ℓ1)",
    "Graphical models",
    "Penalises the number of edges through a logarithm, as a series of weighted ℓ1 problems "
    f"from the unpenalised fit. It ends at a local optimum, which is always connected. {GAPS}",
    rf"{_LIKELIHOOD} + \alpha \sum_{{i<j}} \log(1 + w_{{ij}} / \epsilon)",
    f"{BOOK}, problem (5.7)",
    ("laplacian",),
    SparseSettings("sparse-gmrf"),
    _run_sparse,
    tuning={"alpha": (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, _SPARSEST)},
)
