"""Arrows from a vector autoregression: least squares, TISO and TIRSO."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from stsrgl.errors import InputError
from stsrgl.methods.rivals.citations import GAPS
from stsrgl.methods.rivals.inputs import accepted, mean_filled
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.algebra import relative_change
from stsrgl.solvers.online_var import tirso_steps, tiso_steps

_MOST_REGRESSORS = 500
_MOST_REGRESSOR_CELLS = 5_000_000
_FEWEST_SNAPSHOTS = 50
_WORK_PER_SNAPSHOT = 2e9  # multiplications, about a tenth of a second
_MOST_SAMPLES_PER_SNAPSHOT = 2_000


def arrow_penalty(default: float) -> Any:
    """Declare a penalty in units of variance / √T, the standard error of a covariance."""
    meaning = "The price of each arrow, in standard errors. Higher gives fewer arrows."
    return setting(default, "Arrow penalty", meaning, **log_scale(0, 1e4, span=(0.01, 10.0)))


@dataclass(frozen=True)
class VarSettings(Settings):
    lags: int = setting(
        1, "Lags", "How many earlier steps explain each step.", low=1, high=50, span=(1, 5)
    )


@dataclass(frozen=True)
class TisoSettings(VarSettings):
    alpha: float = arrow_penalty(1.5)
    step: float = setting(
        0.1,
        "Step",
        "The size of each update, as a share of one that is sure to be stable.",
        **log_scale(1e-4, 1.9, span=(0.01, 1.9)),
    )


@dataclass(frozen=True)
class TirsoSettings(TisoSettings):
    forgetting: float = setting(
        0.999,
        "Forgetting factor γ",
        "The weight that a sample keeps with each step. 1 forgets nothing.",
        low=0.5,
        high=1.0,
        span=(0.9, 1.0),
    )


def _series(problem: Problem, lags: int) -> Array:
    steps, sensors = accepted(problem, fewest_steps=lags + 2).shape
    if sensors * lags > _MOST_REGRESSORS or steps * sensors * lags > _MOST_REGRESSOR_CELLS:
        raise InputError(
            f"This method takes up to {_MOST_REGRESSORS:,} sensors × lags and "
            f"{_MOST_REGRESSOR_CELLS:,} cells × lags. Use fewer lags, sensors or steps."
        )
    series = mean_filled(problem.readings)
    return series / np.sqrt(np.mean(series**2))  # a common factor leaves the arrows as they are


def _run_least_squares(problem: Problem, settings: VarSettings) -> Iterator[Snapshot]:
    series, lags = _series(problem, settings.lags), settings.lags
    steps, sensors = series.shape
    past = np.hstack([series[lags - lag : steps - lag] for lag in range(1, lags + 1)])
    weights = np.linalg.lstsq(past, series[lags:])[0].reshape(lags, sensors, sensors)
    yield Snapshot(1, transitions=weights.swapaxes(1, 2), progress=1.0, converged=True)


def _one_pass(estimates: Iterator[Array], series: Array, lags: int) -> Iterator[Snapshot]:
    samples, sensors = len(series) - lags, series.shape[1]
    affordable = _WORK_PER_SNAPSHOT / (sensors**3 * lags**2)
    stride = max(1, int(min(samples / _FEWEST_SNAPSHOTS, affordable, _MOST_SAMPLES_PER_SNAPSHOT)))
    before = np.zeros((lags, sensors, sensors))
    for seen, estimate in enumerate(estimates, start=1):
        if seen % stride == 0 or seen == samples:
            yield Snapshot(
                seen,
                transitions=estimate,
                changes={"transition": relative_change(estimate, before)},
                progress=seen / samples,
                converged=seen == samples,
            )
            before = estimate


def _run_tiso(problem: Problem, settings: TisoSettings) -> Iterator[Snapshot]:
    series, lags = _series(problem, settings.lags), settings.lags
    penalty = settings.alpha / len(series) ** 0.5
    return _one_pass(tiso_steps(series, lags, penalty, settings.step), series, lags)


def _run_tirso(problem: Problem, settings: TirsoSettings) -> Iterator[Snapshot]:
    series, lags = _series(problem, settings.lags), settings.lags
    penalty = settings.alpha * max(1 / len(series), 1 - settings.forgetting) ** 0.5
    estimates = tirso_steps(series, lags, penalty, settings.step, settings.forgetting)
    return _one_pass(estimates, series, lags)


_ERROR = r"\|x_{0} - \sum_k A^k x_{{{0}-k}}\|^2"
_GROUPS = r"\lambda \sum_{i \ne j} \|(A^1_{ij}, \dots, A^p_{ij})\|"
_ZAMAN = (
    "Zaman, Lopez-Ramos, Romero and Beferull-Lozano, “Online Topology Identification From Vector "
    "Autoregressive Time Series”, IEEE Transactions on Signal Processing, 2021"
)

LEAST_SQUARES = Method(
    "Least-squares VAR",
    "Directed graph",
    "Regresses each step on the steps before it, by least squares, with no penalty and no "
    "intercept. Every arrow gets a weight. With too few steps to decide, it returns the smallest "
    f"weights that fit exactly. {GAPS}",
    rf"\min_A\; \sum_t {_ERROR.format('t')}",
    "Ordinary least squares, checked against statsmodels' VAR",
    ("transition",),
    VarSettings("var"),
    _run_least_squares,
)
TISO = Method(
    "TISO",
    "Directed graph",
    "Passes over the table once, and takes one proximal gradient step on each new row's error. "
    "The result is its estimate after the last row, and is noisy. The step is divided by the "
    f"regressors' squared length, or by its mean so far if that is larger. {GAPS}",
    rf"\text{{one step per }} t \text{{ on }}\; \tfrac12 {_ERROR.format('t')} + {_GROUPS}",
    _ZAMAN,
    ("transition",),
    TisoSettings("tiso"),
    _run_tiso,
    tuning={
        "alpha": (0.0, 0.1, 0.3, 0.7, 1.5, 3.0, 6.0),
        "step": (0.0003, 0.002, 0.007, 0.02, 0.05, 0.15, 0.5, 1.5),
    },
)
TIRSO = Method(
    "TIRSO",
    "Directed graph",
    "Like TISO, but each step is on the running mean error, in which old rows fade. The step is "
    "divided by the trace of the running covariance, as in the authors' code; the weights are "
    f"scaled to sum to 1 from the first row, which theirs do only in the limit. {GAPS}",
    r"\text{one step per } t \text{ on }\; "
    rf"\frac{{\sum_{{s \le t}} \gamma^{{t-s}} {_ERROR.format('s')}}}"
    rf"{{2 \sum_{{s \le t}} \gamma^{{t-s}}}} + {_GROUPS}",
    _ZAMAN,
    ("transition",),
    TirsoSettings("tirso", alpha=1.0, step=1.0),
    _run_tirso,
    tuning={
        "alpha": (0.0, 0.03, 0.1, 0.3, 0.6, 1.0, 1.5, 2.5, 5.0),
        "forgetting": (0.9, 0.99, 1.0),
    },
)
