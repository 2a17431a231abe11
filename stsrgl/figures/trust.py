"""The fills against hidden readings."""

import numpy as np
import plotly.graph_objects as go

from stsrgl.experiments.trust import Trust
from stsrgl.figures import theme
from stsrgl.phrases import counted

HEIGHT = 320
_MOST_POINTS = 1500
_MOST_BARS = 120
_MOST_NAMES = 25
_RIVALS = {"error": ("Fills", theme.FILL), "interpolation": ("Interpolation", theme.ORANGE)}


def titled(text: str, unit: str) -> str:
    return theme.escape(f"{text} ({unit})" if unit else text)


def sensor_error_figure(trust: Trust, unit: str = "") -> go.Figure:
    """Each sensor's error beside interpolation's, from the best-filled sensor to the worst."""
    errors = trust.by_sensor.sort_values("error")
    names, place = [theme.escape(name) for name in errors.index], np.arange(len(errors))
    ticks = {"tickvals": place, "ticktext": [theme.escape(str(name)[:18]) for name in errors.index]}
    figure = theme.styled(
        height=HEIGHT,
        hovermode="x",
        xaxis={"showgrid": False}
        | (ticks if len(names) <= _MOST_NAMES else {"showticklabels": False, "title": "Sensors"}),
        yaxis={"title": titled("Mean absolute error", unit)}
        | ({"type": "log", "dtick": 1} if trust.standardised else {"rangemode": "tozero"}),
    )
    for (column, (name, colour)), symbol in zip(_RIVALS.items(), ("circle", "x"), strict=True):
        figure.add_scatter(
            x=place,
            y=errors[column],
            text=names,
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9 if len(names) <= 60 else 5},
            hovertemplate="%{text}: %{y:.3g}",
        )
    return figure


def gap_error_figure(trust: Trust, unit: str = "") -> go.Figure:
    errors = trust.by_gap_length
    lengths = [f"{length}<br>{counted(cells, 'cell')}" for length, cells in errors["cells"].items()]
    figure = theme.styled(
        height=HEIGHT,
        xaxis={"title": "Length of the gap (steps)", "type": "category"},
        yaxis={"title": titled("Mean absolute error", trust.pooled_unit(unit))},
    )
    for column, (name, colour) in _RIVALS.items():
        figure.add_bar(
            x=lengths, y=errors[column], name=name, marker_color=colour, hovertemplate="%{y:.3g}"
        )
    return figure


def fill_truth_figure(trust: Trust, unit: str = "") -> go.Figure:
    """A random sample of the hidden cells, the first few with their intervals."""
    every = trust.cells
    cells = every.sample(min(len(every), _MOST_POINTS), random_state=0)
    values = cells.filter(["truth", "fill", "lower", "upper"])
    if trust.standardised:
        centre = every.groupby("sensor", sort=False)["truth"].transform("mean")[cells.index]
        values = values.sub(centre, axis=0).div(cells["spread"], axis=0)
    unit, ends = trust.pooled_unit(unit), [values["truth"].min(), values["truth"].max()]
    figure = theme.styled(
        height=HEIGHT,
        xaxis={"title": titled("Hidden reading", unit)},
        yaxis={"title": titled("Fill", unit)},
    )
    _add_diagonal(figure, ends)
    groups = [("Fills", theme.FILL, "circle", np.ones(len(cells), bool))]
    if trust.bounds:
        # An angle's interval that passes through north is no single bar.
        barred = values[values["lower"] <= values["upper"]].iloc[:_MOST_BARS].assign(pause=np.nan)
        figure.add_scatter(
            x=barred["truth"].repeat(3),
            y=barred[["lower", "upper", "pause"]].to_numpy().ravel(),
            mode="lines",
            line={"color": theme.translucent(theme.GREY, 0.5), "width": 1},
            name="Some intervals",
            hoverinfo="skip",
        )
        inside = cells["inside"].to_numpy()
        groups = [("Held", theme.FILL, "circle", inside), ("Missed", theme.VERMILION, "x", ~inside)]
    for name, colour, symbol, members in groups:
        shown = cells[members]
        figure.add_scatter(
            x=values["truth"][members],
            y=values["fill"][members],
            text=[theme.escape(f"{s}, {t}") for s, t in shown[["sensor", "time"]].to_numpy()],
            name=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 5, "opacity": 0.6},
            hovertemplate="%{text}<br>reading %{x:.6~r}, fill %{y:.6~r}<extra></extra>",
        )
    return figure


def coverage_figure(trust: Trust) -> go.Figure:
    """Measured against promised coverage. Points under the diagonal are too confident."""
    share = {"tickformat": ".0%"}
    figure = theme.styled(
        height=HEIGHT,
        showlegend=False,
        xaxis={"title": "Level of the interval", **share},
        yaxis={"title": "Hidden readings inside", **share},
    )
    _add_diagonal(figure, [trust.coverage.index.min() - 0.05, 1.0])
    return figure.add_scatter(
        x=trust.coverage.index,
        y=trust.coverage,
        mode="lines+markers",
        marker={"color": theme.FILL, "size": 9},
        hovertemplate="%{x:.0%} interval held %{y:.1%}<extra></extra>",
    )


def _add_diagonal(figure: go.Figure, ends: list[float]) -> None:
    line = {"color": theme.GREY, "dash": "dot", "width": 1}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip", showlegend=False)
