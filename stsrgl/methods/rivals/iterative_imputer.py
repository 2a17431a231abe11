"""scikit-learn's IterativeImputer, as a stream that can be cancelled."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Event
from typing import Any

from stsrgl.methods.iterative import iteration_limit
from stsrgl.methods.rivals.inputs import accepted, mean_filled
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings


@dataclass(frozen=True)
class ImputerSettings(Settings):
    max_iter: int = iteration_limit(10)


class _OutOfRounds(Exception):
    """Ends the imputer before it would warn, since a filter of warnings acts on every thread."""


def _run(problem: Problem, settings: ImputerSettings) -> Iterator[Snapshot]:
    readings = accepted(problem, sensors=300, cells=1_000_000)
    # Slow to import, and no other method needs them.
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer
    from sklearn.linear_model import BayesianRidge

    # The imputer is one long call. It runs in a thread, and its regressor reports each fit.
    running: SimpleQueue[bool] = SimpleQueue()
    cancelled, most = Event(), settings.max_iter * readings.shape[1]

    class ReportingRidge(BayesianRidge):
        def fit(self, X: Array, y: Array, sample_weight: Any = None) -> Any:
            if cancelled.is_set():
                raise CancelledError
            if len(imputer.imputation_sequence_) == most:
                raise _OutOfRounds
            running.put(True)
            return super().fit(X, y, sample_weight)

    imputer = IterativeImputer(ReportingRidge(), max_iter=settings.max_iter + 1)

    def impute() -> Array:
        try:
            return imputer.fit_transform(readings)
        except _OutOfRounds:
            return imputer.transform(readings)  # replays the rounds that were fitted

    start, done = mean_filled(readings), 0
    with ThreadPoolExecutor(1) as thread:
        filled = thread.submit(impute)
        filled.add_done_callback(lambda _: running.put(False))
        try:
            while running.get():
                done += 1
                yield Snapshot(done, signal=start, progress=done / (most + 1))
        finally:
            cancelled.set()
    signal = filled.result()
    settled = imputer.n_iter_ <= settings.max_iter
    yield Snapshot(done + 1, signal=signal, progress=1.0, converged=settled)


ITERATIVE_IMPUTER = Method(
    "IterativeImputer",
    "Recovery",
    "Regresses each sensor on all the others in turn by Bayesian ridge regression, refills its "
    "gaps, and repeats. It ignores the order of time. This is scikit-learn's own, at its defaults.",
    r"x_{i,t} \leftarrow b_i + \sum_{j \ne i} \beta_{ij}\, x_{j,t} "
    r"\quad \text{where } y_{i,t} \text{ is missing}",
    "scikit-learn, sklearn.impute.IterativeImputer",
    ("signal",),
    ImputerSettings("iterative-imputer"),
    _run,
)
