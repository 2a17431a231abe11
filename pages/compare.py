"""Compare: several methods on the same data, once or along a sweep."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.compare import choices, known_graph, linked
from stsrgl.dashboard.compare.side_by_side import side_by_side
from stsrgl.dashboard.compare.sweep import sweep
from stsrgl.dashboard.page import name_data, page

VIEWS = {"Side by side": side_by_side, "Sweep": sweep}

with page("Compare", "Every method gets the same damaged data and the same chance at tuning."):
    left, right = st.columns([3, 2])
    with left:
        task = choices.task()
    with right:
        view = linked.one_of(
            st.segmented_control, "View", "view", "Side by side", options=list(VIEWS), required=True
        )

    with st.sidebar:
        picker.data_picker()
        with st.expander("Damage"):
            picker.damage_controls()
        known = known_graph.controls(task)

    name_data(state.dataset())
    VIEWS[view](choices.plan(task, known))
