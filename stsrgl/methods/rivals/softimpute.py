"""SoftImpute, with its threshold chosen on held-out readings."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.methods.iterative import iteration_limit, tolerance, until_settled
from stsrgl.methods.rivals.inputs import accepted, mean_filled
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, log_scale, setting
from stsrgl.solvers.low_rank import soft_impute

_CANDIDATES = np.round(0.7 ** np.arange(1, 22), 5)
_HELD_OUT_ONE_IN = 10
_TRIAL_STEPS, _TRIAL_TOLERANCE = 25, 5e-4
_PATIENCE = 2  # candidates in a row that may fail to improve


@dataclass(frozen=True)
class SoftImputeSettings(Settings):
    threshold: float | None = setting(
        None,
        "Threshold λ",
        "Taken off every singular value, as a share of the largest. Higher gives a lower rank.",
        kind=float,
        **log_scale(1e-4, 1.0),
    )
    max_iter: int = iteration_limit(200)
    tol: float = tolerance(1e-5)


def _run(problem: Problem, settings: SoftImputeSettings) -> Iterator[Snapshot]:
    readings = accepted(problem, sensors=1_000, cells=5_000_000)
    share, done = settings.threshold, 0
    if share is None:
        share, done = yield from _choose_threshold(readings)
    chosen = settings.replace(threshold=share)
    for snapshot in until_settled(soft_impute(readings, share), settings.max_iter, settings.tol):
        yield replace(snapshot, iteration=done + snapshot.iteration, settings=chosen)


def _choose_threshold(readings: Array) -> Generator[Snapshot, None, tuple[float, int]]:
    """Lower the threshold while held-out readings gain. Returns it and the iterations used."""
    visible = np.flatnonzero(~np.isnan(readings))
    held = np.zeros(readings.shape, dtype=bool)
    held.flat[np.random.default_rng(0).permutation(visible)[::_HELD_OUT_ONE_IN]] = True
    training = np.where(held, np.nan, readings)
    signal, done, errors = np.zeros_like(readings), 0, []
    shown = mean_filled(readings)
    for share in _CANDIDATES:
        steps = until_settled(soft_impute(training, share, signal), _TRIAL_STEPS, _TRIAL_TOLERANCE)
        for trial in steps:
            done += 1
            yield Snapshot(done, signal=shown, stage="Choosing the threshold")
            assert trial.signal is not None
            signal = trial.signal
        errors.append(np.abs(signal - readings)[held].sum())
        if len(errors) - np.argmin(errors) > _PATIENCE:
            break
    return float(_CANDIDATES[np.argmin(errors)]), done


SOFTIMPUTE = Method(
    "SoftImpute",
    "Recovery",
    "Completes the table with a matrix of low rank, and ignores the order of time. Unless it is "
    "given, the threshold is the one with the least absolute error on a random tenth of the "
    "readings. The published iteration is run with momentum, which reaches the same optimum.",
    r"\min_X\; \tfrac12 \|M \odot (X - Y)\|_F^2 + \lambda \|X\|_*",
    "Mazumder, Hastie and Tibshirani, “Spectral Regularization Algorithms for Learning Large "
    "Incomplete Matrices”, Journal of Machine Learning Research, 2010",
    ("signal",),
    SoftImputeSettings("softimpute"),
    _run,
)
