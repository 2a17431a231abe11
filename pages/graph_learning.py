"""Graph learning: the book's methods, on points and on tables."""

import streamlit as st

from stsrgl.dashboard import address, widgets
from stsrgl.dashboard.graph_learning.examples import TABLE, choose_example
from stsrgl.dashboard.graph_learning.views import one_method, two_penalties
from stsrgl.dashboard.page import name_data, page

VIEWS = {"One method": one_method, "ℓ1 against reweighted ℓ1": two_penalties}

with page(
    "Graph learning",
    "Who belongs with whom? No method is told the groups in the colours.",
    linked=False,
):
    left, right = st.columns([3, 2])
    with right:
        view = widgets.choice("View", "learning.view", VIEWS)
    with left:
        example = choose_example()

    heat_map = st.sidebar.toggle("Draw as a heat map", key="learning.heat", persist_state="session")
    name_data(example.dataset)
    with st.container():
        if example.kind == TABLE:
            address.write()
    VIEWS[view](example, heat_map)
