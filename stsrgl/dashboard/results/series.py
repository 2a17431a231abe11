"""The first tab: one sensor's filled series, beside all the sensors coloured by their error."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.live.signals import rows_between
from stsrgl.dashboard.results import work
from stsrgl.dashboard.results.work import Checks
from stsrgl.dashboard.text import plain
from stsrgl.experiments.trust import Trust
from stsrgl.export.results import Results
from stsrgl.export.tables import fill_counts
from stsrgl.fault_rows import spans_of
from stsrgl.figures.filled import Filled, most_filled, with_unit
from stsrgl.figures.graphs import sensor_labels
from stsrgl.figures.sensor_errors import sensor_errors, sensors_figure
from stsrgl.figures.series import MOST_POINTS
from stsrgl.figures.theme import escape
from stsrgl.phrases import counted
from stsrgl.storage import SavedRun

_HEIGHT = 350
_FEWEST_ROWS = 4


def filled_series(checks: Checks) -> None:
    results = checks.results
    fit, counts = results.run.fit, "There is no filled series to draw."
    if "signal" in fit.method.outputs:
        left, right = st.columns([7, 3], gap="medium")
        with left:
            _series(results)
            if results.suspects is None:  # they are drawn in as soon as the search ends
                work.follow(checks.jobs["suspects"])
        with right:
            _sensors(results)
        counts = fill_counts(fit, results.options.max_gap)
    st.caption(plain(" ".join([counts, *fit.notes])))


def sensor_field(run: SavedRun, **style: object) -> int:
    """The choice of a sensor, by name, which the tabs share. Returns its column number."""
    labels = sensor_labels(run.dataset.values.columns, run.dataset.nodes)
    bound(
        st.selectbox,
        _column(run),
        key="results.sensor",
        on_change=lambda column: state.look_at(column=column),
        label="Sensor",
        options=range(len(labels)),
        format_func=labels.__getitem__,
        **style,
    )
    return _column(run)


def _column(run: SavedRun) -> int:
    chosen = state.focus().column
    return most_filled(run.fit, 1)[0] if chosen is None else chosen


def _series(results: Results) -> None:
    run, options, index = results.run, results.options, results.run.fit.table.index
    rows = state.focus().rows or range(len(index))
    with st.container(horizontal=True, vertical_alignment="center"):
        column = sensor_field(run, label_visibility="collapsed")
        _zoom_buttons(rows, len(index))
    banding = work.start_band(run, options.level)
    band = banding.latest if banding and banding.status == "done" else None
    suspects = spans_of(run.fit.table, results.suspects)
    filled = Filled(run.fit, run.dataset, band, options.level, options.max_gap, suspects)
    figure = filled.figure([column], rows)
    figure.update_layout(height=_HEIGHT, dragmode="select", selectdirection="h")
    # The field above names the sensor, which leaves the legend the whole width.
    measured = run.dataset.measurands()[["variable", "unit"]].iloc[column]
    figure.update_annotations(text=escape(with_unit(*measured)))
    chart(figure, "results.series", toolbar=False, on_drag=partial(_zoom, index))
    hints = ["Drag across the chart to zoom in."]
    if len(rows) > MOST_POINTS:
        hints.append("At this scale only highs and lows are drawn, with a tick under the gaps.")
    if suspects:
        hints.append(f"The Faults tab lists {counted(len(suspects), 'suspect')} left as read.")
    st.caption(" ".join(hints))
    if banding and band is None:
        work.follow(banding)


def _zoom_buttons(rows: range, steps: int) -> None:
    half = len(rows) // 2
    moves = {
        "Earlier": (rows.start - half, len(rows)),
        "Later": (rows.start + half, len(rows)),
        "Zoom in": (rows.start + half // 2, half),
        "Show all": (0, steps),
    }
    for label, (first, length) in moves.items():
        moved = _within(first, length, steps)
        st.button(label, on_click=state.look_at, kwargs={"rows": moved}, disabled=moved == rows)


def _within(first: int, length: int, steps: int) -> range:
    length = min(max(length, _FEWEST_ROWS), steps)
    first = min(max(first, 0), steps - length)
    return range(first, first + length)


def _zoom(index: pd.Index, window: list[Any]) -> None:
    first, stop = rows_between(index, window)
    state.look_at(rows=_within(first, stop - first, len(index)))


def _sensors(results: Results) -> None:
    run, trust = results.run, results.trust if isinstance(results.trust, Trust) else None
    errors, unit = sensor_errors(trust, run.dataset)
    title = "Error on hidden readings" if trust else "Sensors"
    hint = f"In {plain(unit)}. Click a sensor." if unit else "Click a sensor."
    st.markdown(f"**{title}**  \n:gray[{hint}]")
    figure = sensors_figure(run.dataset, errors, unit, _column(run), _HEIGHT)
    with st.container(height=_HEIGHT + 20, border=False):
        chart(
            figure, "results.sensors", toolbar=False, on_click=lambda at: state.look_at(column=at)
        )
