import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import stsrgl
from stsrgl.dashboard import binding, jobs
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import app_folder
from stsrgl.scene import NO_DAMAGE

SMALL = {"data": "synthetic", "graph.sensors": "8", "graph.steps": "120"}
WALK = np.random.default_rng(0).normal(size=(60, 4)).cumsum(axis=0)


def settled(app):
    for _ in range(3):  # choose, fit, show
        app.run()
        assert not app.exception
        for job in list(app.session_state["jobs"].values()):
            job.wait(120)
    return app


def explore(**query):
    app = AppTest.from_file(app_folder() / "app.py", default_timeout=120)
    app.query_params.update(query)
    return app


def film(app, slot):
    return app.session_state["jobs"][f"explore.{slot}"].latest


def own_data_script(dataset, fit):
    import streamlit as st

    from stsrgl.dashboard import state
    from stsrgl.dashboard.live.runs import start_run
    from stsrgl.dashboard.live.view import show_run

    if "scene" not in st.session_state:
        state.open_run(fit, dataset) if fit else state.set_upload(dataset)
    run = start_run(state.scene(), "view")
    show_run(run)
    st.session_state["fit"] = run.fit


def shown_for(values, fit=None):
    arguments = Dataset("mine.csv", values), fit
    return settled(AppTest.from_function(own_data_script, args=arguments, default_timeout=120))


def test_a_fixed_value_goes_on_top_of_the_methods_own_choices():
    app = settled(explore(**SMALL, alpha1="30"))
    chosen = film(app, "choose").fit.settings
    assert film(app, "fit").fit.settings == chosen.replace(alpha1=30)
    assert app.select_slider(key="scene.em.noise").value == chosen.noise


def test_a_moved_slider_gets_an_answer_after_the_choosing_was_stopped():
    app = explore(**SMALL, **{"graph.seed": "5"}).run()
    app.session_state["jobs"]["explore.choose"].cancel()
    app.select_slider(key="scene.em.alpha0").set_value(20.0)
    assert film(settled(app), "fit").fit.settings.alpha0 == 20


def test_a_closed_tab_cancels_its_unfinished_jobs():
    endless = {"method": "bsum", "tol": "0", "max_iter": "1000", "graph.steps": "3000"}
    running = explore(data="synthetic", **endless).run().session_state["jobs"]
    job = running["explore.fit"]
    jobs._abandon(running)
    assert (job.status, running) == ("cancelled", {})


def test_uploads_of_one_name_and_shape_are_never_shared():
    fits = [shown_for(pd.DataFrame(WALK + shift)).session_state["fit"] for shift in (0, 1000)]
    assert fits[1].filled.mean().mean() - fits[0].filled.mean().mean() == pytest.approx(1000, abs=1)


def test_an_opened_run_is_shown_without_refitting():
    values = pd.DataFrame(WALK).mask(WALK > 3)
    fit = stsrgl.fit(values)
    app = shown_for(values, fit)
    assert app.session_state["fit"] is fit
    assert app.session_state["scene"].damage == NO_DAMAGE


@pytest.mark.parametrize(
    "values",
    [
        pd.DataFrame(WALK[:, :1]),
        pd.DataFrame(WALK[:2]),
        pd.DataFrame(WALK, columns=list("abcd")).assign(a=np.nan, c=7.0),
        pd.DataFrame(WALK, pd.period_range("2020-01", periods=60, freq="M")),
    ],
    ids=["one sensor", "two rows", "empty and constant", "months"],
)
def test_an_awkward_table_is_drawn_without_an_error(values):
    app = shown_for(values)
    assert not app.error
    assert app.session_state["fit"].filled.shape == values.shape


def test_a_value_that_the_server_has_just_replaced_is_not_taken_for_a_move(monkeypatch):
    monkeypatch.setattr(binding, "_APPLIED_WITHIN_SECONDS", 1e9)
    app = settled(explore(**SMALL, method="bsum", max_iter="3"))
    next(button for button in app.button if button.label == "Reset the settings").click().run()
    for sent, kept in ((3, 200), (4, 4), (3, 3)):
        app.slider(key="scene.bsum.max_iter").set_value(sent).run()
        assert app.session_state["scene"].settings.max_iter == kept
        assert app.slider(key="scene.bsum.max_iter").value == kept


def test_a_method_can_be_given_a_columns_name():
    app = settled(explore(**SMALL, method="mds", drivers="s1"))
    [field] = [each for each in app.text_input if each.label == "Drivers"]
    assert field.value == "s1"
    field.set_value("s2=0.5")
    assert film(settled(app), "fit").fit.settings.drivers == "s2=0.5"


def test_one_sensor_is_counted_in_the_singular():
    app = settled(explore(**SMALL, sensor="s1"))
    assert any("1 sensor × 120 steps" in each.value for each in app.markdown)
