"""The stopping rule and size limits that iterative methods share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from stsrgl.errors import InputError
from stsrgl.problem import Problem, Snapshot
from stsrgl.settings import log_scale, setting

MAX_SENSORS_IN_ONE_MODEL = 2_000


def iteration_limit(default: int) -> Any:
    """Declare a method's `max_iter`."""
    meaning = "Stop after this many iterations at the latest."
    span = (1, max(100, 5 * default))
    return setting(default, "Iteration limit", meaning, low=1, high=10_000, span=span)


def tolerance(default: float, until: str = "every block changes by less than") -> Any:
    """Declare a method's `tol`."""
    meaning = f"Stop once {until} this share."
    return setting(
        default, "Tolerance", meaning, advanced=True, **log_scale(0, 1, span=(1e-8, 0.1))
    )


def until_settled(snapshots: Iterable[Snapshot], max_iter: int, tol: float) -> Iterator[Snapshot]:
    """Pass snapshots on until every block has settled or the limit is reached."""
    for done, snapshot in enumerate(snapshots, start=1):
        settled = snapshot.converged or max(snapshot.changes.values(), default=tol) < tol
        yield replace(snapshot, converged=settled, progress=1.0 if settled else done / max_iter)
        if settled or done == max_iter:
            return


def require_sensors(problem: Problem, fewest: int, most: int = MAX_SENSORS_IN_ONE_MODEL) -> None:
    """Refuse a table with too few or too many sensors for a method."""
    sensors = problem.readings.shape[1]
    if not fewest <= sensors <= most:
        raise InputError(
            f"This method needs {fewest} to {most:,} sensors whose readings vary, and the table "
            f'has {sensors:,}. Method "em" has no such limit.'
        )
