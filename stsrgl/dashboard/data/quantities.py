"""What each sensor is taken to measure, and the visitor's say in it."""

import pandas as pd
import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.export.wording import HOW_QUANTITIES_FOUND
from stsrgl.figures.graphs import sensor_labels
from stsrgl.phrases import counted
from stsrgl.quantity import CHOICES, Quantity
from stsrgl.sensor_kinds import SensorKinds, grouped

_INFERRED = "inferred"


def summary(dataset: Dataset) -> None:
    kinds = quantities_of(dataset)["kind"].value_counts()
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    st.caption(f"Sensors by quantity: {counts}. The Quantities tab says why, and can change it.")


def panel(dataset: Dataset) -> None:
    st.caption(HOW_QUANTITIES_FOUND)
    groups = grouped(quantities_of(dataset)).rename(columns=str.capitalize)
    st.table(groups.map(lambda cell: plain(str(cell))), hide_index=True)
    columns = dataset.values.columns
    labels = dict(zip(map(str, columns), sensor_labels(columns, dataset.nodes), strict=True))
    with st.form("data.quantity", border=False):
        left, middle, right = st.columns([3, 2, 1], vertical_alignment="bottom")
        sensors = left.multiselect("Overrule for", list(labels), format_func=labels.__getitem__)
        wish = middle.selectbox(
            "Quantity",
            [_INFERRED, *CHOICES],
            accept_new_options=True,
            help="Choose one, or type bounds such as 0..14. Either bound may be left out.",
        )
        asked = right.form_submit_button("Set", width="stretch")
    if asked:
        with sentences():
            _overrule(sensors, wish or _INFERRED)
    if given := state.scene().quantities:
        st.button(
            f"Undo your choices ({counted(len(given), 'sensor')})",
            icon=":material/undo:",
            type="tertiary",
            on_click=state.change,
            kwargs={"quantities": ()},
        )


def _overrule(sensors: list[str], wish: str) -> None:
    if not sensors:
        st.info("Choose the sensors first.")
        return
    given = {name: each for name, each in state.scene().quantities if name not in sensors}
    if wish != _INFERRED:
        Quantity.given(wish)
        given |= dict.fromkeys(sensors, wish)
    state.change(quantities=tuple(sorted(given.items())))
    st.rerun()


def quantities_of(dataset: Dataset) -> pd.DataFrame:
    run = state.saved_run()
    if run and run.fit.method.scales_itself:
        return run.fit.quantities
    floor = getattr(state.scene().settings, "floor", "by-sensor")
    return state.remembered(
        "data.quantities",
        (state.data_key(), floor),
        lambda: SensorKinds.of(dataset.values, floor).quantities,
    )
