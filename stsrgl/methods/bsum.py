"""The paper's algorithm and its partial variants."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from stsrgl.errors import InputError
from stsrgl.methods.iterative import iteration_limit, require_sensors, tolerance, until_settled
from stsrgl.problem import Estimand, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.bsum import Penalties, iterate

PAPER = (
    "Javaheri, Amini, Marvasti and Palomar, “Learning Spatiotemporal Graphical Models From "
    "Incomplete Observations”, IEEE Transactions on Signal Processing, 2024"
)


@dataclass(frozen=True)
class BsumSettings(Settings):
    noise: float = setting(
        0.1,
        "Noise σ",
        "How far a reading may be from the signal, in standard deviations. Higher smooths more.",
        **log_scale(1e-6, 1e3, span=(0.01, 2.0)),
    )
    alpha0: float = setting(
        0.1,
        "Edge penalty α0 / T",
        "Shrinks the undirected weights. Higher gives weaker edges, but hardly fewer.",
        **log_scale(0, 1e4, span=(0.001, 10.0)),
    )
    alpha1: float = setting(
        20.0,
        "Arrow penalty α1",
        "The price of each arrow. Higher gives fewer arrows.",
        **log_scale(0, 1e9, span=(0.1, 1000.0)),
    )
    tau: float = setting(
        50.0,
        "Damping τ",
        "Slows the update of strong edges. It changes the path, not the objective.",
        **log_scale(0, 1e9, span=(0.1, 10_000.0)),
    )
    max_iter: int = iteration_limit(200)
    tol: float = tolerance(1e-5)


def _run(
    problem: Problem, settings: BsumSettings, *, blocks: tuple[Estimand, ...], self_weight: float
) -> Iterator[Snapshot]:
    require_sensors(problem, 2)
    penalties = Penalties(settings.noise, settings.alpha0, settings.alpha1, settings.tau)
    transition = self_weight * np.eye(problem.readings.shape[1])
    snapshots = iterate(problem.readings, penalties, blocks, transition, problem.start)
    try:
        yield from until_settled(snapshots, settings.max_iter, settings.tol)
    except np.linalg.LinAlgError as error:
        raise InputError(
            "The edge weights left the range that can be computed. "
            "Turn standardize on, or bring alpha0 closer to 0.1."
        ) from error


def _variant(
    name: str,
    title: str,
    description: str,
    equation: str,
    blocks: tuple[Estimand, ...],
    tuning: Mapping[str, tuple[float, ...]],
    self_weight: float = 0.0,
) -> Method:
    run = partial(_run, blocks=blocks, self_weight=self_weight)
    defaults = BsumSettings(name)
    return Method(
        title, "STSRGL", description, equation, PAPER, blocks, defaults, run, tuning=tuning
    )


_MISFIT = r"\tfrac{1}{\sigma^2}\|Y - M \odot X\|_F^2"
_ROUGHNESS = r"\operatorname{tr}\big(L (X - AXD)(X - AXD)^\top\big)"
_GRAPH_PRIOR = r"- T \log\det(L + J) + 2\alpha_0 \|L\|_{1,\text{off}}"
_NOISE_GRID = {"noise": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)}
_EDGE_GRID = {"alpha0": (0.001, 0.01, 0.1, 1.0)}
_ARROW_GRID = {"alpha1": (1.0, 5.0, 20.0, 50.0, 150.0)}

BSUM = _variant(
    "bsum",
    "STSRGL, the paper's Algorithm 1",
    "Takes one majorisation step on the signal, the arrows and the edges in turn. It treats its "
    "own fills as readings, and gives no uncertainty.",
    rf"\min_{{X, A, L}}\; {_MISFIT} + {_ROUGHNESS} + 2\alpha_1 \|A\|_1 {_GRAPH_PRIOR}",
    ("signal", "transition", "laplacian"),
    _NOISE_GRID | _EDGE_GRID | _ARROW_GRID,
)
L_SUB = _variant(
    "bsum-l",
    "STSRGL L-sub",
    "Only the edge step (26), with A = 0 and zeros in the gaps.",
    rf"\min_L\; \operatorname{{tr}}(L Y Y^\top) {_GRAPH_PRIOR}",
    ("laplacian",),
    _EDGE_GRID,
)
A_SUB = _variant(
    "bsum-a",
    "STSRGL A-sub",
    "Only the arrow step (21), with the starting graph and zeros in the gaps.",
    rf"\min_A\; {_ROUGHNESS} + 2\alpha_1 \|A\|_1",
    ("transition",),
    _ARROW_GRID,
)
X_SUB = _variant(
    "bsum-x",
    "STSRGL X-sub (A = 0)",
    "Only the signal step (17), with the starting graph and no memory in time.",
    rf"\min_X\; {_MISFIT} + \operatorname{{tr}}(L X X^\top)",
    ("signal",),
    _NOISE_GRID,
)
X_SUB_IDENTITY = _variant(
    "bsum-x-identity",
    "STSRGL X-sub (A = I)",
    "Only the signal step (17), with the starting graph and each sensor repeating itself.",
    rf"\min_X\; {_MISFIT} + \operatorname{{tr}}\big(L (X - XD)(X - XD)^\top\big)",
    ("signal",),
    _NOISE_GRID,
    self_weight=1.0,
)
