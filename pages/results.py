"""The filled table: its series, its faults, the checks on it, and the downloads."""

import streamlit as st

from stsrgl.dashboard import picker, state
from stsrgl.dashboard.data.uploaders import saved_run_field
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.page import name_data, page
from stsrgl.dashboard.results import controls, faults, panels, work
from stsrgl.dashboard.results.downloads import downloads
from stsrgl.dashboard.results.series import filled_series

TABS = {
    "Series": filled_series,
    "Faults": None,  # needs no fit, so that the review goes on during a refill
    "Error": panels.errors,
    "Means and limits": panels.means,
    "Model checks": panels.diagnostics,
    "Edge stability": panels.stability,
    "Download": downloads,
}

with page("Results", heading=False):
    with st.sidebar:
        picker.data_picker()
        controls.export_fields()
        with sentences():
            controls.companions_switch()
        controls.settings_in_force()
        saved_run_field()

    name_data(state.dataset(), "as it is, without Explore's added damage")
    options = controls.export_options()
    with st.container(key="results-verdict"):
        run = work.fitted_run()
        checks = work.start_checks(run, options) if run else None
        if checks:
            panels.headline(checks)
    tabs = st.tabs(list(TABS), key="results.tab", on_change="rerun")
    for tab, panel in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, sentences():
                if panel is None:
                    faults.review(run, options.max_gap)
                elif checks:
                    panel(checks)
                else:
                    st.caption("This appears once the table has been fitted.")
