"""The shared figures, as titled panels for a lesson."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.experiments.lessons.setup import Outcome
from stsrgl.figures import graphs
from stsrgl.figures.lessons import enlarged, enlarged_network
from stsrgl.figures.places import Places, place
from stsrgl.figures.series import series_figure

Panel = tuple[str, go.Figure]


def places_of(outcome: Outcome) -> Places:
    return place(outcome.fit.laplacian, outcome.dataset.nodes)


def edges_panel(outcome: Outcome, places: Places, height: int, per_node: int | None = 3) -> Panel:
    laplacian, nodes = outcome.fit.laplacian, outcome.dataset.nodes
    figure = graphs.undirected_figure(laplacian, nodes, places=places, per_node=per_node)
    return "**Moving together**: the edges of $L$", enlarged_network(
        figure, _names(outcome), height
    )


def arrows_panel(outcome: Outcome, places: Places, height: int, per_node: int | None = 2) -> Panel:
    transition, nodes = outcome.fit.transition, outcome.dataset.nodes
    figure = graphs.directed_figure(transition, nodes, places=places, per_node=per_node)
    return "**Who leads whom**: the arrows of $A$", enlarged_network(
        figure, _names(outcome), height
    )


def both_graphs(
    outcome: Outcome, height: int, places: Places | None = None, every: bool = False
) -> tuple[Panel, Panel]:
    """Each node's strongest links, or `every` one."""
    places = places or places_of(outcome)
    return (
        edges_panel(outcome, places, height, None if every else 3),
        arrows_panel(outcome, places, height, None if every else 2),
    )


def _names(outcome: Outcome) -> list[str]:
    return graphs.sensor_names(outcome.dataset.values.columns, outcome.dataset.nodes)


def series_of(outcome: Outcome, sensor: Hashable, rows: tuple[int, int], height: int) -> go.Figure:
    """One sensor's readings and fills, from the first of `rows` to the last."""
    figure = series_figure(outcome.fit, [sensor], outcome.damaged.truth)
    span = outcome.dataset.values.index[list(rows)]
    shown = pd.concat([outcome.damaged.truth[sensor], outcome.fit.table[sensor]], axis=1)
    shown = shown.assign(signal=outcome.fit.denoised[sensor]).iloc[rows[0] : rows[1] + 1]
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
    return enlarged(figure, height).update_layout(legend={"x": 0, "xanchor": "left"})
