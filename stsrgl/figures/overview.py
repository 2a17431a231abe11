"""A whole fit in one figure: its graphs side by side, over some of its series."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from stsrgl.data.dataset import Dataset
from stsrgl.data.measured import measured
from stsrgl.errors import InputError
from stsrgl.figures import graphs, theme
from stsrgl.figures.filled import Filled, most_filled
from stsrgl.figures.places import place
from stsrgl.result import Fit
from stsrgl.storage import SavedRun
from stsrgl.variable_graphs import between_variables, of_variable, variables_in

_EXAMPLES = 3
_GRAPHS_HEIGHT = 440
_HEADING = 30  # pixels above and below the graphs


def graph_figures(
    fit: Fit, nodes: pd.DataFrame, variable: str | None = None
) -> dict[str, go.Figure]:
    """The graphs that the method learns, by title, with each sensor in one place.

    Over several variables, they show the links between those, or else one `variable`'s sensors.
    """
    figures, places, known = {}, None, measured(fit.on_grid.table)
    between = variable is None and bool(variables_in(known))
    which = (
        "Which variable" if between else f"{variable}: which sensor" if variable else "Which sensor"
    )
    nodes = pd.DataFrame() if between else nodes

    def seen(matrix: pd.DataFrame, laplacian: bool) -> pd.DataFrame:
        if between:
            return between_variables(matrix, known, laplacian=laplacian)
        return of_variable(matrix, known, variable, laplacian=laplacian) if variable else matrix

    if fit.snapshot.has_edges:
        edges = seen(fit.laplacian, True)
        places = place(edges, nodes)
        figures[f"{which}s move together"] = graphs.undirected_figure(edges, nodes, places=places)
    if fit.snapshot.has_arrows:
        arrows = seen(fit.transition, False)
        figures[f"{which} leads which"] = graphs.directed_figure(arrows, nodes, places=places)
    return figures


def overview_figure(fit: Fit, sensors: Any, dataset: Dataset | None, level: float) -> go.Figure:
    """The arguments are those of `Fit.plot`."""
    if not isinstance(dataset, Dataset | None):
        raise InputError("dataset must come from stsrgl.sample() or stsrgl.read().dataset.")
    dataset, fit = SavedRun.of(fit, dataset).dataset, fit.on_grid
    columns = most_filled(fit, _EXAMPLES) if sensors is None else _columns(fit, sensors)
    figure = theme.styled(height=_HEADING + 6)
    if columns and "signal" in fit.method.outputs:
        band = fit.interval(level) if fit.method.posterior else None
        figure = Filled(fit, dataset, band, level).figure(columns)
    if networks := graph_figures(fit, dataset.nodes):
        _put_above(figure, networks, first_axis=len(columns) + 2)
    # An exported file has no page behind it to show through.
    return figure.update_layout(paper_bgcolor="white")


def _columns(fit: Fit, sensors: Hashable | Sequence[Hashable]) -> list[int]:
    places = {sensor: column for column, sensor in enumerate(fit.table.columns)}
    several = pd.api.types.is_list_like(sensors) and not isinstance(sensors, tuple)
    listed = list(sensors) if several else [sensors]  # type: ignore[arg-type]
    if unknown := [sensor for sensor in listed if sensor not in places]:
        raise InputError(f"The table has no sensor {unknown[0]!r}.")
    return [places[sensor] for sensor in listed]


def _put_above(figure: go.Figure, networks: dict[str, go.Figure], first_axis: int) -> None:
    """Squeeze what the figure has into its lower part, and give each network axes above that."""
    height = figure.layout.height + _GRAPHS_HEIGHT
    lower = (figure.layout.height - 2 * _HEADING) / height if figure.data else 0
    floor = lower + 2 * _HEADING / height * bool(figure.data)
    figure.for_each_yaxis(lambda y: y.domain and y.update(domain=[lower * v for v in y.domain]))
    figure.for_each_annotation(lambda title: title.update(y=lower * title.y))
    figure.update_layout(height=height, legend={"y": lower})
    for number, (title, network) in enumerate(networks.items()):
        axis, left = first_axis + number, number / len(networks)
        across = {"domain": [left, left + 0.97 / len(networks)], "anchor": f"y{axis}"}
        up = {"domain": [floor, 1], "anchor": f"x{axis}", "scaleanchor": f"x{axis}"}
        figure.layout[f"xaxis{axis}"] = network.layout.xaxis.update(across)
        figure.layout[f"yaxis{axis}"] = network.layout.yaxis.update(up)
        network.update_traces(xaxis=f"x{axis}", yaxis=f"y{axis}", showlegend=False)
        figure.add_traces(network.data)
        heading = f"<b>{title}</b>: {network.layout.annotations[0].text}"
        figure.add_annotation(theme.panel_title(heading, 1) | {"x": left, "xanchor": "left"})
