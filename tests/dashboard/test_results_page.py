from dataclasses import replace

from streamlit.testing.v1 import AppTest

from stsrgl.dashboard.state import VisitorState
from stsrgl.data.synthetic import Synthetic
from stsrgl.scene import Scene
from tests.dashboard.test_explore_page import settled


def checks_script():
    import streamlit as st

    from stsrgl.dashboard.results import work
    from stsrgl.export.results import ExportOptions

    if run := work.fitted_run():
        st.session_state["fit"] = work.start_checks(run, ExportOptions()).results.run.fit


def test_another_share_of_false_links_changes_the_links_and_starts_no_job():
    app = AppTest.from_function(checks_script, default_timeout=120)
    visitor = VisitorState(Scene("synthetic", Synthetic(sensors=12, steps=100)))
    app.session_state["visitor"] = visitor
    jobs, fit = dict(settled(app).session_state["jobs"]), app.session_state["fit"]

    visitor.scene = replace(visitor.scene, settings=fit.requested.replace(false_share=0.5))
    loose = app.run().session_state["fit"]
    assert app.session_state["jobs"] == jobs
    assert loose.requested == visitor.scene.settings
    assert len(loose.edges) == len(fit.with_false_share(0.5).edges) > len(fit.edges)
