"""The sensors coloured by their error on hidden readings: on a map, or else as a ranked list."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.data.dataset import Dataset
from stsrgl.experiments.trust import Trust
from stsrgl.figures import graphs, theme
from stsrgl.figures.places import Places, located
from stsrgl.figures.theme import Spec
from stsrgl.problem import Array

_SCALE = [[0, "#f6e3a1"], [0.5, theme.ORANGE], [1, "#8f2a00"]]
_MOST_LISTED = 200
_LINE_HEIGHT = 22


def sensor_errors(trust: Trust | None, dataset: Dataset) -> tuple[Array, str]:
    """(n,) errors on one scale, NaN where a sensor was not checked, and their unit."""
    sensors = dataset.values.columns.to_flat_index()
    if trust is None:
        return np.full(len(sensors), np.nan), ""
    errors = trust.by_sensor["error"]
    if trust.standardised:
        errors = errors / trust.cells.groupby("sensor", sort=False)["spread"].first()
    return errors.reindex(sensors).to_numpy(), trust.pooled_unit(dataset.unit)


def sensors_figure(
    dataset: Dataset, errors: Array, unit: str, chosen: int, height: int
) -> go.Figure:
    """Each sensor's `customdata` is its column number. A list takes the height that it needs."""
    sensors = dataset.values.columns
    labels = graphs.sensor_labels(sensors, dataset.nodes)
    said = [f"off by {error:.3g} {unit}" if error >= 0 else "not checked" for error in errors]
    hover = [
        f"{theme.escape(name)}<br>{theme.escape(text)}"
        for name, text in zip(labels, said, strict=True)
    ]
    marks = pd.DataFrame({"label": labels, "hover": hover, "error": errors})
    places = located(sensors, dataset.nodes)
    # Several variables at each site would hide one another on a map.
    if places and dataset.measurands()["variable"].nunique() == 1:
        return _map(marks, places, chosen).update_layout(height=height)
    return _ranking(marks, chosen)


def _clickable(marks: pd.DataFrame, **marker: object) -> Spec:
    return {
        "customdata": marks.index.tolist(),
        "hovertext": marks["hover"].tolist(),
        "hoverinfo": "text",
        "marker": marker,
        "unselected": {"marker": {"opacity": 1}},
        "showlegend": False,
    }


def _map(marks: pd.DataFrame, places: Places, chosen: int) -> go.Figure:
    def at(columns: Any) -> Spec:
        x, y = places.points[columns].T.tolist()
        return {"x": x, "y": y, "mode": "markers"}

    size = graphs.node_size(len(marks)) + 1
    checked, unchecked = marks.dropna().sort_values("error"), marks[marks["error"].isna()]
    dot = {"size": size, "line": {"width": 0.7, "color": theme.GREY}}
    bar = {"orientation": "h", "thickness": 8, "outlinewidth": 0, "y": 0, "yanchor": "top"}
    colours = {"color": checked["error"].tolist(), "colorscale": _SCALE, "colorbar": bar}
    ring = {"size": size + 9, "symbol": "circle-open", "color": theme.BLUE, "line": {"width": 2.5}}
    traces = [
        *graphs.map_traces(places),
        at(unchecked.index) | _clickable(unchecked, color=theme.GRID, **dot),
        at(checked.index) | _clickable(checked, **colours, **dot),
        at([chosen]) | _clickable(marks.loc[[chosen]], **ring),
    ]
    figure = theme.styled(**graphs.plane_layout(places), dragmode="pan")
    # Otherwise each change of the chart's size zooms further out.
    figure.update_xaxes(constrain="domain").update_yaxes(constrain="domain", constraintoward="top")
    return figure.add_traces([go.Scatter(trace) for trace in traces])


def _ranking(marks: pd.DataFrame, chosen: int) -> go.Figure:
    worst = marks.sort_values("error", ascending=False, kind="stable").head(_MOST_LISTED)
    short = [theme.escape(name if len(name) <= 26 else name[:25] + "…") for name in worst["label"]]
    ticks = [
        theme.coloured(name, theme.BLUE) if column == chosen else name
        for column, name in zip(worst.index, short, strict=True)
    ]
    lengths, lines = worst["error"].fillna(0).tolist(), list(range(len(worst)))
    bars = go.Bar(
        _clickable(worst, color=lengths, colorscale=_SCALE),
        x=lengths,
        y=lines,
        orientation="h",
        text=[f"{error:.3g}" if error >= 0 else "" for error in worst["error"]],
        textposition="outside",
        constraintext="none",
    )
    figure = theme.styled(
        height=_LINE_HEIGHT * len(worst) + 16,
        margin={"t": 4, "b": 4},
        xaxis={"visible": False, "range": [0, 1.35 * (max(lengths) or 1)], "fixedrange": True},
        yaxis={"tickvals": lines, "ticktext": ticks, "range": [len(worst) - 0.5, -0.5]},
    )
    return figure.update_yaxes(showgrid=False, fixedrange=True).add_trace(bars)
