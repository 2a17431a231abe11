"""Can I trust this? The checks on a fit of the undamaged table, and the downloads."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.data.uploaders import saved_run_field
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.page import name_data, page
from stsrgl.dashboard.results import controls, panels, work
from stsrgl.dashboard.results.downloads import downloads

TABS = {
    "Error": panels.errors,
    "Means and limits": panels.means,
    "Model checks": panels.diagnostics,
    "Edge stability": panels.stability,
    "Download": downloads,
}

with page("Results", "Can the fills be trusted? Here the table is as it is, with no added damage."):
    with st.sidebar:
        picker.data_picker()
        controls.export_fields()
        controls.settings_in_force()
        saved_run_field()

    name_data(state.dataset())
    options = controls.export_options()
    if run := work.fitted_run():
        checks = work.start_checks(run, options)
        with st.container():
            panels.headline(checks)
        tabs = st.tabs(list(TABS), key="results.tab", on_change="rerun")
        for tab, panel in zip(tabs, TABS.values(), strict=True):
            if tab.open:
                with tab, sentences():
                    panel(checks)
