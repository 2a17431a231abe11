"""Plotly figures that change in place.

`st.plotly_chart` makes a new chart whenever the figure changes: the page blinks, and holds the
old chart beside the new one until the script ends.
"""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from stsrgl.dashboard.live.component import renderer
from stsrgl.figures.theme import CONFIG


def chart(
    figure: go.Figure,
    key: str,
    *,
    toolbar: bool = True,
    on_click: Callable[[Any], None] | None = None,
    on_drag: Callable[[list[Any]], None] | None = None,
) -> None:
    """`on_click` gets a point's `customdata`, and `on_drag` the x range of a selected box.

    A figure without a height fills the one that a style sheet gives to its key.
    """
    config = CONFIG if toolbar else CONFIG | {"displayModeBar": False}
    listener, event = (on_click, "click") if on_click else (on_drag, on_drag and "selected")
    renderer("chart")(
        key=key,
        data={"figure": figure.to_json(), "config": config, "event": event},
        height=figure.layout.height or "stretch",
        on_chosen_change=lambda: listener and listener(st.session_state[key]["chosen"]["value"]),
    )
