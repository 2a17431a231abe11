"""Figures that several lessons share, drawn to be read from the back of a room."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial.distance import pdist, squareform

from stsrgl.figures import graphs, theme
from stsrgl.figures.edges import FALSE, FOUND, MISSED, STROKES, marked_edges
from stsrgl.figures.places import Places, place
from stsrgl.figures.series import series_figure
from stsrgl.figures.theme import Spec
from stsrgl.lessons.demo import Demo
from stsrgl.problem import Array

Titled = tuple[str, go.Figure]
FONT = 16


def places_of(demo: Demo) -> Places:
    return place(demo.fit.laplacian, demo.dataset.nodes)


def arrows_panel(demo: Demo, places: Places, height: int, per_node: int | None = 2) -> Titled:
    transition, nodes = demo.fit.transition, demo.dataset.nodes
    figure = graphs.directed_figure(transition, nodes, places=places, per_node=per_node)
    return "**Who leads whom**: the arrows of $A$", _enlarged_network(figure, demo, height)


def both_graphs(
    demo: Demo, height: int, places: Places | None = None, every: bool = False
) -> tuple[Titled, Titled]:
    """Each node's strongest links, or `every` one."""
    places, nodes = places or places_of(demo), demo.dataset.nodes
    to_edges, to_arrows = (None, None) if every else (3, 2)
    figure = graphs.undirected_figure(demo.fit.laplacian, nodes, places=places, per_node=to_edges)
    edges = "**Moving together**: the edges of $L$", _enlarged_network(figure, demo, height)
    return edges, arrows_panel(demo, places, height, to_arrows)


def series_of(demo: Demo, sensor: Hashable, rows: tuple[int, int], height: int) -> go.Figure:
    """One sensor's readings and fills, from the first of `rows` to the last."""
    figure = series_figure(demo.fit, [sensor], demo.damaged.truth)
    span = demo.dataset.values.index[list(rows)]
    shown = pd.concat([demo.damaged.truth[sensor], demo.fit.table[sensor]], axis=1)
    shown = shown.assign(signal=demo.fit.denoised[sensor]).iloc[rows[0] : rows[1] + 1]
    low, high = np.nanmin(shown), np.nanmax(shown)
    figure.update_yaxes(range=[low - 0.15 * (high - low), high + 0.15 * (high - low)])
    figure.update_traces(marker_size=7, selector={"mode": "markers"})
    figure.update_traces(line_width=2, selector={"name": "signal"})
    figure.update_traces(showlegend=False, selector={"fill": "toself"})
    figure.layout.annotations = ()
    dates = "%b %-d" if isinstance(span, pd.DatetimeIndex) else ""
    figure.update_layout(
        xaxis={"range": list(span), "nticks": 5, "tickformat": dates}, margin={"t": 30}
    )
    return _enlarged(figure, height).update_layout(legend={"x": 0, "xanchor": "left"})


def marked_figure(
    demo: Demo, places: Places, height: int, every: bool = False, frame: Places | None = None
) -> go.Figure:
    """Learned edges against the true ones: `every` non-zero weight, or those that scores count."""
    learned = demo.weights if every else demo.clear_weights
    edges = marked_edges(learned, demo.true_weights, directed=False)
    figure = blank(height, **graphs.plane_layout(frame or places))
    for number in (FALSE, MISSED, FOUND):
        batch, stroke = edges[edges.stroke == number], STROKES[number]
        if not len(batch):
            continue
        ends = places.points[batch.source], places.points[batch.target]
        crowded = len(batch) > 60
        figure.add_scatter(
            **xy(bowed(*ends) if number == FALSE else bowed(*ends, bend=0)),
            mode="lines",
            line={"color": stroke.colour, "width": 1.3 if crowded else 2.4, "dash": stroke.dash},
            opacity=0.65 if crowded else 0.9,
            name=f"{len(batch)} {stroke.name}",
            hoverinfo="skip",
        )
    dots = graphs.node_traces(demo.dataset.values.columns, None, places)
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "traceorder": "reversed"}
    figure.add_traces([go.Scatter(dot, cliponaxis=False) for dot in dots])
    return figure.update_layout(legend={**legend, "font": {"size": FONT - 1}}, margin={"b": 28})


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
    figure = blank(height, showlegend=len(curves) > 1, hovermode="x")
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


def blank(height: int, **layout: object) -> go.Figure:
    axis = {"tickfont": {"size": FONT - 2}, "title": {"font": {"size": FONT - 1}}}
    figure = theme.styled(height=height, font_size=FONT, legend_font_size=FONT - 1)
    return figure.update_layout(xaxis=axis, yaxis=axis).update_layout(**layout)


def bowed(start: Array, end: Array, bend: float = graphs.BEND) -> Array:
    """Arcs, so that an edge does not hide behind others along the same row of nodes."""
    along = np.append(np.linspace(0, 1, 7), np.nan)[:, None, None]
    left = (end - start)[:, ::-1] * [-1, 1]
    # Towards the middle, where there is room.
    inward = ((np.mean([start, end], axis=(0, 1)) - (start + end) / 2) * left).sum(axis=1) >= 0
    left = left * np.where(inward, 1, -1)[:, None]
    path = start + along * (end - start) + 4 * bend * along * (1 - along) * left
    return path.swapaxes(0, 1).reshape(-1, 2)


def xy(points: Array) -> Spec:
    return {"x": points[:, 0], "y": points[:, 1]}


def _enlarged(figure: go.Figure, height: int) -> go.Figure:
    """One of the shared figures in larger type."""
    return figure.update_layout(height=height, font_size=FONT - 2, legend_font_size=FONT - 2)


def _enlarged_network(figure: go.Figure, demo: Demo, height: int) -> go.Figure:
    """A shared graph figure with heavier links, short labels, and its count underneath."""
    for links in figure.select_traces(lambda trace: trace.name in ("positive", "negative")):
        links.line.width *= 1.3
        if links.mode == "markers":
            links.marker.size = np.multiply(links.marker.size, 1.6)
    dots = figure.data[-1]
    names = graphs.sensor_names(demo.dataset.values.columns, demo.dataset.nodes)
    dots.update(text=[theme.escape(name) for name in names], cliponaxis=False)
    if "text" in dots.mode:
        # Each label goes on the side that faces away from the nearest other node.
        points = np.column_stack([dots.x, dots.y])
        nearest = squareform(pdist(points)).argsort(axis=1)[:, 1]
        sides = np.where(points[nearest, 1] > points[:, 1], "bottom center", "top center")
        small = height < 300
        dots.update(textposition=sides, textfont_size=12 if small else FONT)
        dots.marker.size = 11 if small else 16
    else:  # room for the arrows that bow outwards
        for axis in (figure.layout.xaxis, figure.layout.yaxis):
            axis.range = np.add(axis.range, 0.05 * np.ptp(axis.range) * np.array([-1, 1]))
    figure.update_annotations(yanchor="top", font_size=FONT - 2)
    return _enlarged(figure, height).update_layout(margin={"b": 22})
