"""Open a file, see how it was read and correct that, and see where the gaps are."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.data import decisions, preview, quantities, uploaders
from stsrgl.dashboard.page import page, page_link
from stsrgl.dashboard.text import plain
from stsrgl.errors import InputError
from stsrgl.scene import SAVED

TABS = {
    "Gaps": preview.gap_charts,
    "Table": preview.table,
    "Sensors": preview.sensors,
    "Quantities": quantities.panel,
}

INTRO = "Open your own file, check how it was read, and see where its gaps are."

with page("Data", INTRO, heading=False):
    uploaders.file_fields()
    with st.sidebar:
        picker.data_picker()
    with st.container():
        uploaders.open_files()

    outcome = state.read_files()
    if isinstance(outcome, InputError):
        decisions.refusal(outcome)
        decisions.all_options(None)
    else:
        dataset = state.dataset()
        preview.overview(dataset)
        quantities.summary(dataset)
        views, side = st.columns([2, 1], gap="medium") if outcome else (st.container(), None)
        with views:
            tabs = st.tabs(list(TABS), key="data.tab", on_change="rerun")
            for tab, panel in zip(tabs, TABS.values(), strict=True):
                if tab.open:
                    with tab:
                        panel(dataset)
        if outcome and side:
            with side.container(border=True, gap="xsmall"):
                st.markdown("**How it was read**")
                decisions.decision_list(outcome)
            decisions.all_options(outcome)
        if state.scene().source == SAVED:
            st.info("This is a saved run. Results shows its fills and checks, with no refit.")
            for decision in state.opened_run().run.decisions:
                st.caption(plain(decision))
        with st.sidebar:
            page_link("results", "Fill the gaps and download →")
            page_link("explore", "Explore the graphs →")
        if dataset.credit:
            st.caption(plain(dataset.credit))
