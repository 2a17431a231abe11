"""Residual autocorrelation, and edge stability."""

import plotly.graph_objects as go

from stsrgl.experiments.bootstrap import STABLE, Stability
from stsrgl.experiments.diagnostics import Whiteness
from stsrgl.figures import theme
from stsrgl.figures.trust import HEIGHT

_MOST_LINKS = 3000


def autocorrelation_figure(whiteness: Whiteness) -> go.Figure:
    """The median sensor's autocorrelation at each lag, and the range of the middle 80%."""
    low, middle, high = whiteness.autocorrelation.quantile([0.1, 0.5, 0.9], axis=1).to_numpy()
    figure = theme.styled(
        height=HEIGHT,
        showlegend=True,
        xaxis={"title": "Lag (steps)", "dtick": 1, "showgrid": False},
        yaxis={"title": "Autocorrelation", "zeroline": True, "zerolinecolor": theme.GREY},
    )
    return figure.add_scatter(
        x=whiteness.autocorrelation.index,
        y=middle,
        error_y={"array": high - middle, "arrayminus": middle - low, "thickness": 1.5},
        mode="markers",
        marker={"color": theme.BLUE, "size": 9},
        name="Median sensor, and the middle 80%",
        hovertemplate="lag %{x}: %{y:.2f}<extra></extra>",
    )


def stability_figure(stability: Stability) -> go.Figure:
    """A point per edge and arrow, at most the strongest few thousand of each."""
    figure = theme.styled(
        height=HEIGHT,
        showlegend=True,
        xaxis={"title": "Size of the weight", "type": "log", "dtick": 1},
        yaxis={"title": "Share of refits with it", "tickformat": ".0%", "range": [-0.04, 1.04]},
    )
    figure.add_hline(y=STABLE, line={"color": theme.GREY, "dash": "dot", "width": 1})
    looks = {"edges": ("and", theme.BLUE, "circle"), "arrows": ("→", theme.ORANGE, "triangle-up")}
    for name, every in stability.between_sensors.items():
        links = every.sort_values("weight", key=abs).tail(_MOST_LINKS)
        joint, colour, symbol = looks[name]
        pairs = links[["source", "target"]].to_numpy()
        figure.add_scatter(
            x=links["weight"].abs(),
            y=links["stability"],
            text=[theme.escape(f"{source} {joint} {target}") for source, target in pairs],
            name=name.capitalize(),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 6, "opacity": 0.55},
            hovertemplate="%{text}: %{y:.0%}<extra></extra>",
        )
    return figure
