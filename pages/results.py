"""Can I trust this? The checks on a fit of the undamaged table, and the downloads."""

import streamlit as st

from stsrgl.dashboard import picker
from stsrgl.dashboard.page import page, sentences
from stsrgl.dashboard.results import controls, panels, work
from stsrgl.dashboard.results.downloads import downloads
from stsrgl.dashboard.results.source import run_opener

TABS = {
    "Error": panels.errors,
    "Means and limits": panels.means,
    "Model checks": panels.diagnostics,
    "Edge stability": panels.stability,
    "Download": downloads,
}

with page("Results", "Your table as it is, with no added damage: can its fills be trusted?"):
    with st.sidebar:
        picker.data_picker()
        options = controls.export_options()
        controls.settings_in_force()
        run_opener()

    if run := work.fitted_run():
        checks = work.start_checks(run, options)
        with st.container():
            panels.headline(checks)
        tabs = st.tabs(list(TABS), key="results.tab", on_change="rerun")
        for tab, panel in zip(tabs, TABS.values(), strict=True):
            if tab.open:
                with tab, sentences():
                    panel(checks)
