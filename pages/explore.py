"""Explore: data, damage, settings and the live fit on one screen."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.page import page

with page("Explore", heading=False):
    with st.sidebar:
        picker.data_picker()
        picker.damage_controls()
    state.write_link()
    st.dataframe(state.damaged().table)
