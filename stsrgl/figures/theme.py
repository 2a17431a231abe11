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

_AXIS = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True, "ticks": ""}
AXES = {"xaxis": _AXIS, "yaxis": _AXIS}
LOOK = {
    "colorway": PALETTE,
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
    "font": {"family": '"Source Sans", system-ui, sans-serif', "size": 13},
    "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": CLEAR},
    "modebar": {"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE},
}

# A trace or a layout as plain dictionaries, which are far quicker to build than Plotly's objects.
Spec = dict[str, Any]


def escape(text: object) -> str:
    """Text that Plotly shows as typed, in a title, a legend, a tick or a hover label."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def coloured(text: str, colour: str) -> str:
    """A word in its trace's colour, which spares a legend."""
    return f"<span style='color:{colour}'><b>{text}</b></span>"


def styled(figure: go.Figure | None = None, **layout: Any) -> go.Figure:
    """Give a figure, or a new empty one, the shared look. `layout` goes on top."""
    template = {"layout": AXES}
    figure = go.Figure(layout={"template": template}) if figure is None else figure
    figure.layout.template = template
    return figure.update_layout(LOOK).update_layout(**layout)


def stacked(rows: int, gap: float) -> list[tuple[str, str, list[float]]]:
    """For panels that share the x axis, from the top: the y axis's id, its key and its domain."""
    height = (1 - gap * (rows - 1)) / rows
    suffixes = ["", *map(str, range(2, rows + 1))]
    tops = [1 - row * (height + gap) for row in range(rows)]
    return [
        (f"y{suffix}", f"yaxis{suffix}", [max(top - height, 0), top])
        for suffix, top in zip(suffixes, tops, strict=True)
    ]


def panel_title(text: str, top: float) -> Spec:
    """An annotation above the left end of a stacked panel."""
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "font": {"size": 12}, "borderpad": 0, **place}
