"""Explore: data, damage, settings and the live fit on one screen."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.explore.controls import damage_section, method_section
from stsrgl.dashboard.explore.notes import headline, notes
from stsrgl.dashboard.live.runs import start_run
from stsrgl.dashboard.live.view import show_run
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.page import page

with page("Explore", heading=False):
    # The picture comes first, so that it does not wait for the controls to be drawn.
    run = None
    with sentences():
        run = start_run(state.scene(), "explore")
        headline(run)
        show_run(run)
        notes(run)

    with st.sidebar:
        picker.data_picker()
        damage_section()
        method_section(run)
