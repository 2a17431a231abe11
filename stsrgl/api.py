"""fit(): validation, labels and units in, a Fit out."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stsrgl.companions.aligning import aligned
from stsrgl.errors import InputError
from stsrgl.faults.accepting import Accepted, accept
from stsrgl.helping import helped
from stsrgl.intake.layout import Layout
from stsrgl.known_links import PLACES, places_in
from stsrgl.methods.registry import DEFAULT_METHOD, find_method
from stsrgl.problem import Array, Method, Problem, Scaling
from stsrgl.quantity import QUANTITIES, Quantity, note, noted, wish_text
from stsrgl.result import Fit
from stsrgl.settings import Settings
from stsrgl.tables import as_table


def fit(
    table: Any,
    method: str | None = None,
    *,
    settings: Settings | None = None,
    graph: Any = None,
    quantities: Mapping[Any, Any] | None = None,
    coordinates: pd.DataFrame | None = None,
    faults: pd.DataFrame | None = None,
    companions: Any = None,
    **changes: Any,
) -> Fit:
    """Fill the gaps of a time × sensor table and learn its graphs.

    Args:
        table: T rows, oldest first, by n sensors, with NaN in the gaps: a table of pandas, NumPy,
            xarray, Polars or Arrow. It is never modified. Absent time steps are modelled as gaps,
            and under a (site, time) index each column at each site is a sensor.
        method: A name from `stsrgl methods`. The default chooses its own settings.
        settings: An earlier `fit.settings`, to repeat its choices.
        graph: (n, n) known edge weights, for the methods that take them.
        quantities: What some sensors measure, in place of what would be inferred: by sensor, a
            name such as "angle", "meter" or "percent", or bounds such as (0, 14).
        coordinates: A row per sensor, with latitude and longitude or x and y, for `max_distance`.
            A table from `read` brings its own.
        faults: Rows of `find_faults` to accept. Their readings are refilled as if they were gaps.
        companions: Other variables, to help the default method's fills where that pays: a
            dataset's `companions`, or by variable a table with a column per site.
        **changes: Single settings, such as `lags=2` or `forbid=["A -> B"]`.

    Returns:
        The finished fit, whose tables have the rows and columns of `table`.

    Raises:
        InputError: The table or a setting cannot be used. The message names the cause.
    """
    fits = stream(
        table,
        method,
        settings=settings,
        graph=graph,
        quantities=quantities,
        coordinates=coordinates,
        faults=faults,
        companions=companions,
        live=False,
        **changes,
    )
    return deque(fits, maxlen=1)[0]


def stream(
    table: Any,
    method: str | None = None,
    *,
    settings: Settings | None = None,
    graph: Any = None,
    quantities: Mapping[Any, Any] | None = None,
    coordinates: pd.DataFrame | None = None,
    faults: pd.DataFrame | None = None,
    companions: Any = None,
    start: Fit | None = None,
    live: bool = True,
    **changes: Any,
) -> Iterator[Fit]:
    """Like `fit`, but yield a Fit after every iteration. Stop iterating to cancel.

    Args:
        table, method, settings, graph, quantities, coordinates, faults, companions, **changes:
            As for `fit`, and checked at the call.
        start: An earlier fit of the same table, for a quick preview from its solution.
        live: If False, the fits before the last may hold only their progress, which is faster.

    Returns:
        An iterator of fits. The last is the one that `fit` returns, and only it has intervals.
    """
    settings = configure(method, settings, **changes)
    chosen = find_method(settings.method)
    layout, accepted = accept(Layout.of(table), faults)
    grid = layout.grid
    note(grid, QUANTITIES, noted(grid, QUANTITIES) | _wishes(quantities, grid, chosen))
    if coordinates is not None:
        note(grid, PLACES, _places(coordinates, grid))
    layout.carrying(grid)
    scaling = Scaling.of(grid, settings.standardize, chosen.scales_itself)
    if np.isnan(scaling.center).all():
        raise InputError("The table has no readings: every cell is empty.")
    problem = replace(scaling.problem(grid), live=live)
    if graph is not None:
        weights = _known_weights(graph, grid.columns, chosen)
        problem = replace(problem, graph=weights[np.ix_(scaling.modelled, scaling.modelled)])
    if start is not None and _can_start_from(start, chosen, grid, scaling):
        problem = replace(problem, start=start.snapshot, was_fitted=_solved(start, problem))
    fits = _labelled(layout, accepted, chosen, settings, scaling, problem)
    others = aligned(companions, grid) if chosen.scales_itself else None
    return helped(fits, others) if others else fits


def configure(
    method: str | None = None, settings: Settings | None = None, /, **changes: Any
) -> Settings:
    """A method's settings, validated, without a fit.

    Args:
        method: A name from `stsrgl methods`; None for that of `settings`, or else the default.
        settings: The values to start from, in place of the method's defaults.
        **changes: Single settings to put on top.

    Returns:
        Settings for `fit` or `check_trust`. A value of None is left to be chosen from the data.
    """
    if settings is None:
        settings = find_method(DEFAULT_METHOD if method is None else method).defaults
    elif not isinstance(settings, Settings):
        raise InputError("settings must come from fit.settings. Pass a dict as **keywords.")
    elif method not in (None, settings.method):
        raise InputError(f'These settings are for method "{settings.method}", not "{method}".')
    return settings.replace(**changes)


def _labelled(
    layout: Layout,
    accepted: Accepted,
    method: Method,
    settings: Settings,
    scaling: Scaling,
    problem: Problem,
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
        used = snapshot.settings or settings
        yield Fit(layout, method, used, settings, scaling, snapshot, tuple(trace), accepted)


def _wishes(quantities: Any, table: pd.DataFrame, method: Method) -> dict[str, str]:
    if quantities and not method.scales_itself:
        raise method.refusal("take quantities")
    if quantities and not isinstance(quantities, Mapping):
        raise InputError('Give quantities as a dict by sensor, such as {"wind": "angle"}.')
    wishes = {str(sensor): wish for sensor, wish in (quantities or {}).items()}
    if unknown := wishes.keys() - set(map(str, table.columns)):
        raise InputError(f"There is a quantity for {min(unknown)!r}, but no such sensor.")
    for wish in wishes.values():
        Quantity.given(wish)
    return {sensor: wish_text(wish) for sensor, wish in wishes.items()}


def _places(coordinates: Any, table: pd.DataFrame) -> Mapping[Any, Any]:
    places = places_in(coordinates) if isinstance(coordinates, pd.DataFrame) else {}
    if not set(map(str, places)) & set(map(str, table.columns)):
        raise InputError(
            "coordinates must be a DataFrame with the sensors as its index, and the columns "
            "latitude and longitude, or x and y."
        )
    return places


def _can_start_from(start: Fit, method: Method, table: pd.DataFrame, scaling: Scaling) -> bool:
    return (
        start.method is method
        and start.layout.grid.shape == table.shape
        and np.array_equal(start.scaling.modelled, scaling.modelled)
    )


def _solved(start: Fit, problem: Problem) -> bool:
    """Whether `start` was fitted to these very readings."""
    own = start.scaling.problem(start.layout.grid)
    return (
        bool(start.trace)
        and (own.descriptions, own.quantities) == (problem.descriptions, problem.quantities)
        and np.array_equal(own.readings, problem.readings, equal_nan=True)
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
