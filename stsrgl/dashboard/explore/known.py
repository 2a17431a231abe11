"""The sidebar's controls for what a visitor already knows of the links."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.link_rules import DISTANCE, LISTS, without_rules
from stsrgl.dashboard.widgets import control, controls
from stsrgl.data.dataset import Dataset
from stsrgl.known_links import KnownLinks, places_in


def known_links() -> None:
    settings, store = state.scene().settings, picker.setter("settings")
    st.caption(
        "Click a link to forbid or require it. For a new one, shift-click its second sensor."
    )
    controls(f"scene.{settings.method}", settings, store, LISTS)
    width, unit = _width(state.dataset())
    if width or getattr(settings, DISTANCE):
        declared = settings.declarations()[DISTANCE]
        fitted = replace(declared, label=declared.label + unit, span=(0.0, width or 1.0))
        control(
            f"scene.{DISTANCE}.{width}",
            fitted,
            getattr(settings, DISTANCE),
            partial(store, DISTANCE),
        )
    st.button(
        "Lift every rule",
        on_click=lambda: state.change(settings=without_rules(state.scene().settings)),
        disabled=settings == without_rules(settings),
        width="stretch",
    )


def _width(dataset: Dataset) -> tuple[float, str]:
    """Roughly how far apart the furthest sensors are, or 0 without coordinates, and the unit."""
    places = list(places_in(dataset.nodes).values())
    if not places:
        return 0.0, ""
    points = KnownLinks.of([""] * len(places), places, "", "", 0).places
    width = float(f"{np.linalg.norm(np.ptp(points, axis=0)):.2g}")
    return width, ", km" if len(places[0]) == 2 else ""
