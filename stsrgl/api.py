"""fit(): validation, labels and units in, a Fit out."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.methods.registry import DEFAULT_METHOD, find_method
from stsrgl.problem import Array, Method, Problem, Scaling
from stsrgl.result import Fit
from stsrgl.settings import Settings
from stsrgl.tables import as_table


def fit(
    table: Any,
    method: str | None = None,
    *,
    settings: Settings | None = None,
    graph: Any = None,
    **changes: Any,
) -> Fit:
    """Fill the gaps of a time × sensor table and learn its graphs.

    `table` is a DataFrame or an array with NaN for missing cells, and is never modified.
    `settings` repeats an earlier fit's choices; keyword arguments set single values.
    `graph` is a sensor × sensor matrix of known edge weights, for the methods that take one.
    """
    return deque(stream(table, method, settings=settings, graph=graph, **changes), maxlen=1)[0]


def stream(
    table: Any,
    method: str | None = None,
    *,
    settings: Settings | None = None,
    graph: Any = None,
    start: Fit | None = None,
    **changes: Any,
) -> Iterator[Fit]:
    """Like `fit`, but yield a Fit after every iteration. Stop iterating to cancel.

    `start` is an earlier fit of the same table, for a quick preview from its solution.
    """
    settings = configure(method, settings, **changes)
    chosen = find_method(settings.method)
    checked = as_table(table)
    scaling = Scaling.of(checked, settings.standardize)
    if np.isnan(scaling.center).all():
        raise InputError("The table has no readings: every cell is empty.")
    problem = scaling.problem(checked)
    if graph is not None:
        weights = _known_weights(graph, checked.columns, chosen)
        problem = replace(problem, graph=weights[np.ix_(scaling.modelled, scaling.modelled)])
    if start is not None and _can_start_from(start, chosen, checked, scaling):
        problem = replace(problem, start=start.snapshot)
    return _labelled(checked, chosen, settings, scaling, problem)


def configure(
    method: str | None = None, settings: Settings | None = None, /, **changes: Any
) -> Settings:
    """A method's settings, validated: its defaults or `settings`, with `changes` on top."""
    if settings is None:
        settings = find_method(DEFAULT_METHOD if method is None else method).defaults
    elif not isinstance(settings, Settings):
        raise InputError("settings must come from fit.settings. Pass a dict as **keywords.")
    elif method not in (None, settings.method):
        raise InputError(f'These settings are for method "{settings.method}", not "{method}".')
    return settings.replace(**changes)


def _labelled(
    table: pd.DataFrame, method: Method, settings: Settings, scaling: Scaling, problem: Problem
) -> Iterator[Fit]:
    trace: list[dict[str, Any]] = []
    for snapshot in method.run(problem, settings):
        trace.append(
            {
                "iteration": snapshot.iteration,
                "stage": snapshot.stage,
                "objective": snapshot.objective,
                **snapshot.changes,
            }
        )
        yield Fit(table, method, snapshot.settings or settings, scaling, snapshot, tuple(trace))


def _can_start_from(start: Fit, method: Method, table: pd.DataFrame, scaling: Scaling) -> bool:
    return (
        start.method is method
        and start.table.shape == table.shape
        and np.array_equal(start.scaling.modelled, scaling.modelled)
    )


def _known_weights(graph: Any, sensors: pd.Index, method: Method) -> Array:
    if not method.takes_graph:
        raise InputError(f'Method "{method.name}" learns its own graph and takes none.')
    if isinstance(graph, pd.DataFrame):
        graph = graph.reindex(index=sensors, columns=sensors)
    weights = as_table(graph).to_numpy()
    if weights.shape != (len(sensors),) * 2 or not (weights >= 0).all():
        raise InputError("graph must hold a weight of zero or more for every pair of sensors.")
    return np.maximum(weights, weights.T) * ~np.eye(len(sensors), dtype=bool)
