"""The lessons' own figures, drawn to be read from the back of a room."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial.distance import pdist, squareform

from stsrgl.experiments.lessons.setup import Outcome
from stsrgl.experiments.lessons.smoothness import NODES, RAMP, Pair, Signal
from stsrgl.figures import graphs, theme
from stsrgl.figures.edges import FALSE, FOUND, MISSED, STROKES, marked_edges
from stsrgl.figures.places import Places
from stsrgl.figures.theme import Spec
from stsrgl.problem import Array

_FONT = 16
_SIGNED = [[0, theme.ORANGE], [0.5, "#e4e7eb"], [1, theme.SKY]]


def enlarged(figure: go.Figure, height: int) -> go.Figure:
    """One of the shared figures in larger type."""
    return figure.update_layout(height=height, font_size=_FONT - 2, legend_font_size=_FONT - 2)


def enlarged_network(figure: go.Figure, names: Sequence[str], height: int) -> go.Figure:
    """A shared graph figure with heavier links, short labels, and its count underneath."""
    for links in figure.select_traces(lambda trace: trace.name in ("positive", "negative")):
        links.line.width *= 1.3
        if links.mode == "markers":
            links.marker.size = np.multiply(links.marker.size, 1.6)
    dots = figure.data[-1]
    dots.update(text=[theme.escape(name) for name in names], cliponaxis=False)
    if "text" in dots.mode:
        # Each label goes on the side that faces away from the nearest other node.
        points = np.column_stack([dots.x, dots.y])
        nearest = squareform(pdist(points)).argsort(axis=1)[:, 1]
        sides = np.where(points[nearest, 1] > points[:, 1], "bottom center", "top center")
        small = height < 300
        dots.update(textposition=sides, textfont_size=12 if small else _FONT)
        dots.marker.size = 11 if small else 16
    else:  # room for the arrows that bow outwards
        for axis in (figure.layout.xaxis, figure.layout.yaxis):
            axis.range = np.add(axis.range, 0.05 * np.ptp(axis.range) * np.array([-1, 1]))
    figure.update_annotations(yanchor="top", font_size=_FONT - 2)
    return enlarged(figure, height).update_layout(margin={"b": 22})


def ring(count: int) -> Places:
    angle = 2 * np.pi * np.arange(count) / count
    return Places(np.column_stack([np.sin(angle), np.cos(angle)]))


def with_arrow(figure: go.Figure, ends: Array, label: str) -> None:
    """Pick out one arrow, from the first of two points to the second."""
    path = _bowed(ends[:1], ends[1:])[:-1]
    head = {"symbol": "arrow", "angleref": "previous", "standoff": 7, "size": [0] * 6 + [22]}
    figure.add_scatter(
        **_xy(path),
        mode="lines+markers+text",
        line={"color": theme.PINK, "width": 5, "shape": "spline"},
        marker={**head, "opacity": 1, "line": {"width": 0}},
        text=["", "", "", f"<b>{label}</b>"],
        textposition="top center",
        textfont={"size": _FONT + 2, "color": theme.PINK},
        hoverinfo="skip",
        showlegend=False,
    )


def signal_figure(edges: Sequence[Pair], signal: Signal) -> go.Figure:
    """A value on each node, and each edge as thick as its share of the roughness."""
    points = ring(NODES).points
    figure = _figure(290, **graphs.plane_layout(Places(1.15 * points)))
    for pair, cost in zip(edges, signal.costs, strict=True):
        line = {"color": theme.GREY, "width": 1.5 + 0.8 * cost}
        hover = {"hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(**_xy(points[list(pair)]), mode="lines", line=line, **hover)
    limit = 1.2 * RAMP.max()
    colours = {"color": signal.values, "colorscale": _SIGNED, "cmin": -limit, "cmax": limit}
    figure.add_scatter(
        **_xy(points),
        mode="markers+text",
        marker={"size": 42, "line": {"width": 0}, **colours},
        text=[f"{value:z.1f}".replace("-", "−") for value in signal.values],
        textfont={"color": "#111"},
    )
    figure.add_scatter(**_xy(1.4 * points), mode="text", text=list(range(1, NODES + 1)))
    return figure.update_layout(
        showlegend=False, hovermode=False, xaxis_range=[-1.5, 1.5], yaxis_range=[-1.3, 1.55]
    )


def marked_figure(
    outcome: Outcome, places: Places, height: int, every: bool = False, frame: Places | None = None
) -> go.Figure:
    """Learned edges against the true ones: `every` non-zero weight, or those that scores count."""
    learned = outcome.weights if every else outcome.clear_weights
    edges = marked_edges(learned, outcome.true_weights, directed=False)
    figure = _figure(height, **graphs.plane_layout(frame or places))
    for number in (FALSE, MISSED, FOUND):
        batch, stroke = edges[edges.stroke == number], STROKES[number]
        if not len(batch):
            continue
        ends = places.points[batch.source], places.points[batch.target]
        crowded = len(batch) > 60
        figure.add_scatter(
            **_xy(_bowed(*ends) if number == FALSE else _bowed(*ends, bend=0)),
            mode="lines",
            line={"color": stroke.colour, "width": 1.3 if crowded else 2.4, "dash": stroke.dash},
            opacity=0.65 if crowded else 0.9,
            name=f"{len(batch)} {stroke.name}",
            hoverinfo="skip",
        )
    dots = graphs.node_traces(outcome.dataset.values.columns, None, places)
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "traceorder": "reversed"}
    figure.add_traces([go.Scatter(dot, cliponaxis=False) for dot in dots])
    return figure.update_layout(legend={**legend, "font": {"size": _FONT - 1}}, margin={"b": 28})


def curves_figure(
    curves: Mapping[str, pd.Series],
    x_title: str,
    height: int,
    *,
    at: float | None = None,
    log_x: bool = False,
    level: tuple[str, float] | None = None,
) -> go.Figure:
    """Named curves, with a line at the chosen x and a named level to compare with."""
    figure = _figure(height, showlegend=len(curves) > 1, hovermode="x")
    for (name, curve), dash in zip(curves.items(), ("solid", "dash", "dot"), strict=False):
        figure.add_scatter(
            x=curve.index,
            y=curve,
            name=name,
            mode="lines+markers" if len(curve) < 15 else "lines",
            line={"width": 3, "dash": dash},
            marker={"size": 8},
            hovertemplate="%{y:.4~g}",
        )
    guide = {"line_color": theme.GREY, "line_width": 1.5}
    if at is not None:
        figure.add_vline(at, **guide)
    if level:
        label = {"annotation_text": level[0], "annotation_position": "top right"}
        figure.add_hline(level[1], line_dash="dot", **label, **guide)
    scale = {"type": "log", "dtick": 1, "tickformat": "~g"} if log_x else {}
    figure.update_xaxes(title={"text": x_title, "standoff": 4}, showgrid=False, **scale)
    return figure.update_layout(margin={"t": 30 if len(curves) > 1 else 8})


def bars_figure(values: Mapping[str, float], chosen: str, height: int) -> go.Figure:
    """Labelled bars, with one picked out."""
    bars = go.Bar(
        y=list(values),
        x=list(values.values()),
        orientation="h",
        marker_color=[theme.BLUE if name == chosen else theme.GREY for name in values],
        texttemplate="%{x:.2f}",
        textposition="outside",
        hoverinfo="skip",
    )
    axes = {
        "xaxis": {"visible": False, "range": [0, 1.25 * max(values.values())]},
        "yaxis": {"autorange": "reversed", "ticklabelstandoff": 6},
    }
    return _figure(height, margin={"t": 8}, **axes).add_trace(bars)


def staircase_figure(objectives: Sequence[float], at: int, height: int) -> go.Figure:
    """The objective after every block update, with each drop in its block's colour."""
    values = np.asarray(objectives)
    figure = _figure(height, margin={"t": 30}, hovermode="closest")
    for block, (name, colour) in enumerate(
        [("X", theme.BLUE), ("A", theme.ORANGE), ("w", theme.GREEN)]
    ):
        after = np.arange(block + 1, len(values), 3)
        figure.add_bar(
            x=after,
            y=values[after - 1] - values[after],
            base=values[after],
            name=name,
            marker={"color": colour, "line": {"color": colour, "width": 1.5}},
            marker_opacity=np.where(after <= at, 1.0, 0.4),
            width=0.8,
            hovertemplate=f"{name} brings it to %{{base:,.0f}}<extra></extra>",
        )
    ring = {"symbol": "circle-open", "size": 14, "color": theme.PINK, "line": {"width": 3}}
    line = {"color": theme.translucent(theme.GREY, 0.6), "width": 1.5}
    figure.add_scatter(y=values, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    figure.add_scatter(x=[at], y=[values[at]], mode="markers", marker=ring, showlegend=False)
    figure.update_xaxes(title={"text": "block updates", "standoff": 4}, showgrid=False)
    return figure.update_layout(barmode="overlay")


def stations_figure(points: Array, truth: Array, names: Sequence[str], height: int) -> go.Figure:
    """Stations at `points`, coloured from west to east and sized from south to north."""
    northing = (truth[:, 1] - truth[:, 1].min()) / np.ptp(truth[:, 1])
    marker = {"color": truth[:, 0], "colorscale": "Portland", "size": 5 + 7 * northing}
    return _figure(height, **graphs.plane_layout(Places(points))).add_scatter(
        **_xy(points),
        mode="markers",
        marker={**marker, "opacity": 0.9, "line": {"width": 0}},
        text=[theme.escape(name) for name in names],
        hoverinfo="text",
    )


def rose_figure(shares: Array, height: int) -> go.Figure:
    """Shares by compass sector, clockwise from north, with the eastern half picked out."""
    width = 360 / len(shares)
    bearings = width * (np.arange(len(shares)) + 0.5)
    petals = go.Barpolar(
        r=np.nan_to_num(shares),
        theta=bearings,
        width=width,
        marker={"color": np.where(bearings < 180, theme.BLUE, theme.GREY), "line": {"width": 0}},
        hovertemplate="%{r:.0%}<extra></extra>",
    )
    lines = {"gridcolor": theme.GRID, "linecolor": theme.GRID}
    compass = {"tickvals": [0, 90, 180, 270], "ticktext": ["N", "E", "S", "W"], **lines}
    polar = {
        "bgcolor": theme.CLEAR,
        "angularaxis": {"direction": "clockwise", "rotation": 90, "ticks": "", **compass},
        "radialaxis": {"showticklabels": False, "ticks": "", "showline": False, **lines},
    }
    return _figure(height, polar=polar, margin=dict.fromkeys("lrtb", 26)).add_trace(petals)


def _figure(height: int, **layout: object) -> go.Figure:
    axis = {"tickfont": {"size": _FONT - 2}, "title": {"font": {"size": _FONT - 1}}}
    figure = theme.styled(height=height, font_size=_FONT, legend_font_size=_FONT - 1)
    return figure.update_layout(xaxis=axis, yaxis=axis).update_layout(**layout)


def _bowed(start: Array, end: Array, bend: float = graphs.BEND) -> Array:
    """Arcs, so that an edge does not hide behind others along the same row of nodes."""
    along = np.append(np.linspace(0, 1, 7), np.nan)[:, None, None]
    left = (end - start)[:, ::-1] * [-1, 1]
    # Towards the middle, where there is room.
    inward = ((np.mean([start, end], axis=(0, 1)) - (start + end) / 2) * left).sum(axis=1) >= 0
    left = left * np.where(inward, 1, -1)[:, None]
    path = start + along * (end - start) + 4 * bend * along * (1 - along) * left
    return path.swapaxes(0, 1).reshape(-1, 2)


def _xy(points: Array) -> Spec:
    return {"x": points[:, 0], "y": points[:, 1]}
