"""A learned graph as a network or as a heat map."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.figures import theme
from stsrgl.figures.edges import STROKES, Edges, Stroke, edges_of
from stsrgl.figures.name_places import FONT_SIZE, placed_names
from stsrgl.figures.places import Places, place
from stsrgl.figures.theme import Spec
from stsrgl.phrases import counted, name_and_id
from stsrgl.problem import Array
from stsrgl.solvers.algebra import weights_of

BEND = 0.14  # how far an arrow bows to its left, as a share of its length
_MOST_NAMED = 12
_MOST_EDGES = 3000
_MOST_CELLS_ACROSS = 250


def undirected_figure(
    laplacian: pd.DataFrame,
    nodes: pd.DataFrame | None = None,
    *,
    places: Places | None = None,
    per_node: int | None = 3,
    height: int = 420,
) -> go.Figure:
    """Straight lines for each node's `per_node` strongest edges; None draws them all."""
    edges = edges_of(weights_of(laplacian.to_numpy()), directed=False)
    places = places or place(laplacian, nodes)
    dots = node_traces(laplacian.columns, nodes, places)
    return _network(edges, False, dots, places, per_node).update_layout(height=height)


def directed_figure(
    transition: pd.DataFrame,
    nodes: pd.DataFrame | None = None,
    *,
    places: Places | None = None,
    per_node: int | None = 2,
    height: int = 420,
) -> go.Figure:
    """Curved arrows from leader to follower. Without groups, node colour is self-dependence."""
    places = places or place(transition, nodes)
    dots = node_traces(transition.columns, nodes, places)
    if len(dots) == 1:
        dots[0]["marker"] |= {"color": np.diag(transition), **SELF_DEPENDENCE}
    edges = edges_of(transition.to_numpy(), directed=True)
    return _network(edges, True, dots, places, per_node).update_layout(height=height)


def matrix_figure(matrix: pd.DataFrame, *, laplacian: bool = False, height: int = 420) -> go.Figure:
    """A heat map of a transition matrix, or of a Laplacian's edge weights."""
    values, step = pooled(weights_of(matrix.to_numpy()) if laplacian else matrix.to_numpy())
    trace, layout = heat_map(matrix.columns[::step], directed=not laplacian)
    limit = colour_limit(values)
    heat = go.Heatmap(trace, z=values, zmin=-limit, zmax=limit)
    return theme.styled(height=height, **layout).add_trace(heat)


def heat_map(sensors: pd.Index, directed: bool) -> tuple[Spec, Spec]:
    """The trace and the layout of a sensor × sensor heat map, without its values."""
    names = [theme.escape(name) for name in sensors]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "colorscale": theme.DIVERGING,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hovertemplate": "%{x} " + ("→" if directed else "and") + " %{y}: %{z:.2~g}<extra></extra>",
    }
    axis = {
        "type": "category",
        "showgrid": False,
        "showticklabels": len(names) <= 20,
        "constrain": "domain",
    }
    rows = {**axis, "autorange": "reversed", "scaleanchor": "x"}
    return trace, {"margin": {"t": 8}, "xaxis": axis, "yaxis": rows}


def pooled(matrix: Array) -> tuple[Array, int]:
    """A matrix small enough to draw, with each block's largest entry, and the block size."""
    step = -(-len(matrix) // _MOST_CELLS_ACROSS)
    starts = np.arange(0, len(matrix), step)
    high, low = (
        extreme.reduceat(extreme.reduceat(matrix, starts, axis=0), starts, axis=1)
        for extreme in (np.maximum, np.minimum)
    )
    return np.where(high >= -low, high, low), step


def colour_limit(matrix: Array) -> float:
    """The size at which a heat map saturates, so that a few large entries do not fade the rest."""
    sizes = np.abs(matrix[~np.eye(len(matrix), dtype=bool)])
    return float(np.quantile(sizes[sizes > 0], 0.97)) if sizes.any() else 1.0


SELF_DEPENDENCE = {
    "colorscale": [[0, theme.VERMILION], [0.5, "#aab1bb"], [1, "#00684c"]],
    "cmin": -1,
    "cmax": 1,
}


def sensor_names(sensors: pd.Index, nodes: pd.DataFrame | None) -> list[str]:
    """Each sensor's name, or its id where it has none. Not yet escaped."""
    if nodes is None or "name" not in nodes:
        return [str(sensor) for sensor in sensors]
    names = nodes["name"].reindex(sensors)
    return [str(name if pd.notna(name) else sensor) for sensor, name in names.items()]


def sensor_labels(sensors: pd.Index, nodes: pd.DataFrame | None) -> list[str]:
    """Each sensor's name with its id."""
    named = zip(sensor_names(sensors, nodes), map(str, sensors), strict=True)
    return [name_and_id(*each) for each in named]


def node_size(count: int) -> float:
    return float(np.clip(78 / np.sqrt(count), 3, 16))


def node_traces(sensors: pd.Index, nodes: pd.DataFrame | None, places: Places) -> list[Spec]:
    """One trace of dots per group. `customdata` has each dot's column number."""
    labels = np.array([theme.escape(label) for label in sensor_labels(sensors, nodes)])
    groups = pd.Series("", sensors)
    if nodes is not None and "group" in nodes:
        groups = nodes["group"].reindex(sensors).astype(object).fillna("other").astype(str)
    names = groups.unique()
    if len(names) > 2 * len(theme.PALETTE):
        groups, names = pd.Series("", sensors), [""]
    printed, sides = _printed_names(sensor_names(sensors, nodes), places)
    traces = []
    for number, name in enumerate(names):
        members = np.flatnonzero(groups == name)
        lap, hue = divmod(number, len(theme.PALETTE))
        marker = {
            "size": node_size(len(sensors)),
            "color": theme.PALETTE[hue] if len(names) > 1 else theme.GREY,
            "symbol": ("circle", "diamond")[lap],
            "line": {"width": 0.7, "color": "rgba(255,255,255,0.5)"},
        }
        traces.append(
            {
                "x": places.points[members, 0].tolist(),
                "y": places.points[members, 1].tolist(),
                "customdata": members.tolist(),
                "hovertext": labels[members].tolist(),
                "mode": "markers+text" if any(printed[members]) else "markers",
                "text": printed[members].tolist(),
                "textposition": sides[members].tolist(),
                "textfont": {"size": FONT_SIZE},
                "hoverinfo": "text",
                "marker": marker,
                "name": theme.escape(name),
                "showlegend": len(names) > 1,
            }
        )
    return traces


def _printed_names(names: list[str], places: Places) -> tuple[Array, Array]:
    """What is printed beside each dot, and on which side. The rest show under the pointer."""
    sides: list[str | None] = [None] * len(names)
    if len(names) <= _MOST_NAMED:
        low, high = _bounds(places)
        offsets = places.points - (low + high) / 2
        names, sides = placed_names(names, offsets, high - low, node_size(len(names)))
    printed = [theme.escape(name) if side else "" for name, side in zip(names, sides, strict=True)]
    return np.array(printed), np.array([side or "top center" for side in sides])


def _bounds(places: Places) -> tuple[Array, Array]:
    """The plane's corners, with room for names where they are printed."""
    low, high = places.points.min(axis=0), places.points.max(axis=0)
    margin = (0.04 if len(places.points) > _MOST_NAMED else 0.15) * ((high - low).max() or 1)
    return low - margin, high + margin


def map_traces(places: Places) -> list[Spec]:
    return [
        {
            "x": line[:, 0].astype(np.float32),
            "y": line[:, 1].astype(np.float32),
            "mode": "lines",
            "line": {"width": 0.6, "color": theme.translucent(theme.GREY, 0.4)},
            "fill": "toself" if layer == "land" else "none",
            "fillcolor": theme.translucent(theme.GREY, 0.08),
            "hoverinfo": "skip",
            "showlegend": False,
        }
        for layer, line in places.outlines.items()
    ]


def _stroke_trace(stroke: Stroke) -> Spec:
    """An empty trace in one stroke."""
    colour = theme.translucent(stroke.colour, stroke.opacity)
    return {
        "mode": "lines",
        "line": {"color": colour, "width": stroke.width, "dash": stroke.dash},
        "name": stroke.name,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def plane_layout(places: Places) -> Spec:
    """Hidden axes of equal scale around the nodes."""
    x, y = np.column_stack(_bounds(places)).tolist()
    return {
        "xaxis": {"visible": False, "range": x},
        "yaxis": {"visible": False, "range": y, "scaleanchor": "x"},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"y": 1, "yanchor": "top", "orientation": "v", "font": {"size": 12}},
        "hovermode": "closest",
    }


def _network(
    edges: Edges, directed: bool, dots: list[Spec], places: Places, per_node: int | None
) -> go.Figure:
    shown = (edges if per_node is None else edges[edges.rank <= per_node])[:_MOST_EDGES]
    traces = map_traces(places)
    for number in np.unique(shown.stroke):
        batch, stroke = shown[shown.stroke == number], STROKES[number]
        start, end = (places.points[ends] @ [1, 1j] for ends in (batch.source, batch.target))
        along = np.append(np.linspace(0, 1, 7 if directed else 2), np.nan)
        bow = 4j * BEND * directed * along * (1 - along)
        path = start[:, None] + (end - start)[:, None] * (along + bow)
        traces.append(_stroke_trace(stroke) | _coordinates(path))
        if directed:
            traces.append(_arrowheads(path[:, -3:-1], stroke, len(places.points)))
    total = counted(len(edges), "arrow" if directed else "edge")
    count = f"{len(shown):,} strongest of " * (len(shown) < len(edges)) + total
    if (shown.weight < 0).any():
        count += "; dashed ones are negative"
    corner = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "showarrow": False}
    figure = theme.styled(**plane_layout(places), annotations=[{"text": count, **corner}])
    if len(dots) > 1:
        figure.update_layout(margin={"t": 28}, legend={"yanchor": "bottom", "orientation": "h"})
    return figure.add_traces([go.Scatter(trace) for trace in traces + dots])


def _coordinates(path: Array) -> Spec:
    return {"x": path.real.ravel().astype(np.float32), "y": path.imag.ravel().astype(np.float32)}


def _arrowheads(last_stretch: Array, stroke: Stroke, nodes: int) -> Spec:
    marker = {
        "symbol": "arrow",
        "angleref": "previous",
        "standoff": node_size(nodes) / 2,
        "size": np.tile([0, 5 + 1.5 * stroke.width], len(last_stretch)),
        "color": stroke.colour,
        "opacity": stroke.opacity,
        "line": {"width": 0},
    }
    return (
        _stroke_trace(stroke) | _coordinates(last_stretch) | {"mode": "markers", "marker": marker}
    )
