"""JISG: joint inference of a signal and its directed graphs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stsrgl.methods.iterative import iteration_limit, tolerance, until_settled
from stsrgl.methods.rivals.inputs import accepted, mean_filled
from stsrgl.methods.rivals.var import arrow_penalty
from stsrgl.problem import Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.jisg import ElasticNet, iterate


@dataclass(frozen=True)
class JisgSettings(Settings):
    alpha: float = arrow_penalty(1.0)
    ridge: float = setting(
        0.1,
        "Ridge λ2",
        "Shrinks all the weights alike, as a share of a sensor's sum of squares.",
        **log_scale(0, 100.0, span=(1e-4, 1.0)),
    )
    fidelity: float = setting(
        100.0,
        "Fidelity μ",
        "How much a reading counts against the model's prediction. Lower smooths more.",
        **log_scale(1e-3, 1e6, span=(0.3, 1000.0)),
    )
    max_iter: int = iteration_limit(20)
    tol: float = tolerance(1e-3)


def _run(problem: Problem, settings: JisgSettings) -> Iterator[Snapshot]:
    readings = accepted(problem, sensors=300, cells=2_000_000, fewest_steps=2)
    steps, power = len(readings), float(np.nanmean(readings**2))
    lasso = 2 * settings.alpha * power * steps**0.5
    penalties = ElasticNet(settings.fidelity, lasso, settings.ridge * power * steps)
    snapshots = iterate(readings, mean_filled(readings), penalties)
    return until_settled(snapshots, settings.max_iter, settings.tol)


JISG = Method(
    "JISG",
    "Directed graph",
    "Explains each sensor by the others at the same step (A⁰) and by all at the step before "
    "(A¹, the arrows), and alternates an elastic net for both with a smoother for the signal. "
    "The smoother's equations are solved by conjugate gradients. It learns from its own fills, "
    "so weak penalties overfit. Unconfirmed: only the paper's abstract and introduction were "
    "checked. The elastic net's form, one μ for every step and a zero state before the first "
    "may differ from the authors'.",
    r"\min_{X, A^0, A^1}\; \sum_t \|x_t - A^0 x_t - A^1 x_{t-1}\|^2 "
    r"+ \mu \|M \odot (X - Y)\|_F^2 + \sum_k \big(\lambda_1 \|A^k\|_1 + \lambda_2 \|A^k\|_F^2\big),"
    r" \quad \operatorname{diag} A^0 = 0",
    "Ioannidis, Shen and Giannakis, “Semi-Blind Inference of Topologies and Dynamical Processes "
    "Over Dynamic Graphs”, IEEE Transactions on Signal Processing, 2019",
    ("signal", "transition"),
    JisgSettings("jisg"),
    _run,
    tuning={
        "alpha": (0.0, 0.03, 0.1, 0.3, 0.6, 1.0, 1.5, 3.0),
        "ridge": (0.0, 0.003, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
        "fidelity": (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0, 1000.0),
    },
)
