"""One look for every figure: Okabe and Ito's colour-blind safe hues, on light or dark pages."""

import html
from typing import Any

import plotly.graph_objects as go

BLUE = "#2a86c8"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
PINK = "#cc79a7"
SKY = "#56b4e9"
OLIVE = "#a89c1c"
GREY = "#838b97"
PALETTE = (BLUE, ORANGE, GREEN, PINK, VERMILION, SKY, OLIVE, GREY)

POSITIVE, NEGATIVE = BLUE, VERMILION
READING, FILL, TRUTH = GREY, BLUE, ORANGE
CLEAR = "rgba(0,0,0,0)"


def translucent(colour: str, opacity: float) -> str:
    """A "#rrggbb" colour that lets the page show through, whichever theme it has."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


GRID = translucent(GREY, 0.18)
DIVERGING = [[0, NEGATIVE], [0.5, translucent(GREY, 0.08)], [1, POSITIVE]]
SEQUENTIAL = "Viridis"

# The logo and the cloud button would lead off the machine.
CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}

_AXIS = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True}
_TEMPLATE = go.layout.Template(layout={"xaxis": _AXIS, "yaxis": _AXIS})


def escape(text: object) -> str:
    """Text that Plotly shows as typed, in a title, a legend, a tick or a hover label."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def styled(figure: go.Figure | None = None, **layout: Any) -> go.Figure:
    """Give a figure, or a new empty one, the shared look. `layout` goes on top."""
    figure = go.Figure(layout={"template": _TEMPLATE}) if figure is None else figure
    figure.layout.template = _TEMPLATE
    figure.update_layout(
        colorway=PALETTE,
        paper_bgcolor=CLEAR,
        plot_bgcolor=CLEAR,
        font={"family": '"Source Sans", system-ui, sans-serif', "size": 13},
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": CLEAR},
        modebar={"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE},
    )
    return figure.update_layout(**layout)
