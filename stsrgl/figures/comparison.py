"""Scores of several methods: curves with error bands, bars, and their fills."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from stsrgl.experiments.comparison import Experiment, summarise
from stsrgl.experiments.comparison.experiment import PARAMETER_LABELS
from stsrgl.experiments.comparison.tasks import MEASURES
from stsrgl.figures import theme

_COLUMNS = 2
_LOGARITHMIC = {"steps_per_sensor", "alpha0", "alpha1", "tau", "seconds"}
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star")
_DASHES = ("solid", "dash", "dot")
_LEGEND_BELOW = {"yref": "container", "y": 0, "yanchor": "bottom"}  # clear of the panels' titles


@dataclass(frozen=True, eq=False)
class Panel:
    """One measure of one experiment, from the rows that have finished."""

    experiment: Experiment
    table: pd.DataFrame
    measure: str
    title: str = ""


def scores_figure(panels: Sequence[Panel], row_height: int = 400) -> go.Figure:
    """Means with one standard error either side: curves for a sweep or a trace, else bars."""
    columns = min(_COLUMNS, len(panels))
    rows = -(-len(panels) // columns)
    height = rows * row_height + 80
    figure = make_subplots(
        rows,
        columns,
        subplot_titles=[theme.escape(panel.title) for panel in panels],
        vertical_spacing=110 / height,
        horizontal_spacing=0.12,
    ).update_annotations(font_size=14)
    labels = list(
        dict.fromkeys(each.label for panel in panels for each in panel.experiment.entries)
    )
    for number, panel in enumerate(panels):
        cell = {"row": number // columns + 1, "col": number % columns + 1}
        draw = _curves if panel.experiment.parameter or panel.experiment.trace else _bars
        draw(figure, panel, labels, cell)
    figure.update_xaxes(title_standoff=6)
    named: set[str] = set()
    for trace in figure.select_traces({"showlegend": True}):
        trace.showlegend = trace.name not in named
        named.add(trace.name)
    legend = _LEGEND_BELOW if any(panel.title for panel in panels) else {}
    return theme.styled(figure, height=height, legend=legend, uirevision="scores")


def fills_figure(
    truth: pd.Series, readings: pd.Series, fills: Mapping[str, pd.Series]
) -> go.Figure:
    """One sensor, once per method: the filled series over the readings and the hidden truth."""
    height = 160 * len(fills) + 90
    # One above the other, so that the same gap lines up and the titles fit a phone.
    figure = make_subplots(
        len(fills),
        shared_xaxes="all",
        shared_yaxes="all",
        subplot_titles=[theme.escape(label) for label in fills],
        vertical_spacing=40 / height,
    ).update_annotations(font_size=14)
    gap = readings.isna()
    for number, filled in enumerate(fills.values()):
        layers: dict[str, tuple[pd.Series, dict[str, Any]]] = {
            "Series as filled": (filled, {"line": {"color": theme.READING, "width": 1}}),
            "Fill": (filled[gap], {"marker": {"color": theme.FILL, "size": 6}}),
            "Hidden truth": (truth[gap], {"marker": {"color": theme.TRUTH, "symbol": "x"}}),
        }
        for name, (series, style) in layers.items():
            trace = go.Scatter(style, x=series.index, y=series, name=name, legendgroup=name)
            trace.update(mode="lines" if "line" in style else "markers", showlegend=number == 0)
            figure.add_trace(trace, number + 1, 1)
    return theme.styled(figure, height=height, legend=_LEGEND_BELOW)


def _curves(figure: go.Figure, panel: Panel, labels: list[str], cell: dict[str, int]) -> None:
    along = panel.experiment.parameter or "seconds"
    if panel.experiment.trace:
        summary = panel.table.assign(**{f"{panel.measure}_se": np.nan})
    else:
        summary = summarise(panel.table, ("method", along))
    for label, rows in summary.groupby("method", sort=False):
        number = labels.index(label)
        lap, hue = divmod(number, len(theme.PALETTE))
        x, mean = rows[along].to_numpy(), rows[panel.measure].to_numpy()
        shared = {"name": theme.escape(label), "legendgroup": str(number)}
        error = rows[f"{panel.measure}_se"].to_numpy()
        if (known := np.isfinite(error)).any():
            band = go.Scatter(
                x=[*x[known], *x[known][::-1]],
                y=[*(mean + error)[known], *(mean - error)[known][::-1]],
                mode="none",
                fill="toself",
                fillcolor=theme.translucent(theme.PALETTE[hue], 0.14),
                hoverinfo="skip",
                showlegend=False,
            )
            figure.add_trace(band.update(shared), **cell)
        curve = go.Scatter(
            x=x.tolist(),
            y=mean.tolist(),
            mode="lines+markers",
            line={"color": theme.PALETTE[hue], "dash": _DASHES[lap % len(_DASHES)], "width": 2},
            marker={"symbol": _SYMBOLS[number % len(_SYMBOLS)], "size": 7},
            hovertemplate="%{x:.3g}: %{y:.3g}",
            showlegend=True,
        )
        figure.add_trace(curve.update(shared), **cell)
    title = MEASURES[along].label if along in MEASURES else PARAMETER_LABELS.get(along, along)
    figure.update_xaxes(title=title, **_scale(along, summary), **cell)
    figure.update_yaxes(
        title=MEASURES[panel.measure].directed_label, **_scale(panel.measure, summary), **cell
    )


def _bars(figure: go.Figure, panel: Panel, labels: list[str], cell: dict[str, int]) -> None:
    summary = summarise(panel.table)
    hues = [labels.index(label) % len(theme.PALETTE) for label in summary["method"]]
    bars = go.Bar(
        x=summary[panel.measure],
        y=[theme.escape(label) for label in summary["method"]],
        error_x={"array": summary[f"{panel.measure}_se"].fillna(0), "thickness": 1},
        orientation="h",
        marker_color=[theme.PALETTE[hue] for hue in hues],
        hovertemplate="%{y}: %{x:.3g}<extra></extra>",
        showlegend=False,
    )
    figure.add_trace(bars, **cell)
    figure.update_xaxes(title=MEASURES[panel.measure].directed_label, **cell)
    figure.update_yaxes(autorange="reversed", showticklabels=cell["col"] == 1, **cell)


def _scale(name: str, summary: pd.DataFrame) -> dict[str, Any]:
    if name not in _LOGARITHMIC or (summary[name] <= 0).any():
        return {}
    wide = summary[name].max() > 30 * summary[name].min()
    return {"type": "log", "dtick": 1 if wide else "D2", "tickformat": "~g"}
