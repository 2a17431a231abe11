from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import stsrgl
from stsrgl.dashboard import jobs
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import app_folder
from stsrgl.experiments.linear import is_correcting
from stsrgl.methods.em import pipeline, selection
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


def slider(sliders, label):
    return next(each for each in sliders if each.label.startswith(label))


def film(app, slot):
    return app.session_state["jobs"][f"explore.{slot}"].latest


def own_data_script(dataset, fit):
    import streamlit as st

    from stsrgl.dashboard import state
    from stsrgl.dashboard.live.runs import start_run
    from stsrgl.dashboard.live.view import show_run
    from stsrgl.dashboard.own_files import OwnFiles
    from stsrgl.data.reading import Reading, Upload
    from stsrgl.storage import SavedRun

    if "visitor" not in st.session_state:
        if fit:
            state.open_run("mine.stsrgl", SavedRun.of(fit, dataset))
        else:
            files = OwnFiles((Upload(dataset.name, b""),))
            files._outcome = Reading(dataset, (), files.options)
            state.open_files(files)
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
    assert slider(app.select_slider, "Noise").value == chosen.noise


def test_a_knock_out_is_fitted_at_the_settings_chosen_without_it():
    link = {"data": "pm10_germany_2003", "rows": "0-60", "sensor": ["DESH001", "DENI063"]}
    whole = film(settled(explore(**link)), "choose").fit
    knocked = film(settled(explore(**link, out="DESH001~5-50")), "fit").fit
    assert knocked.settings == whole.settings
    assert knocked.table["DESH001"].iloc[5:50].isna().all()


def test_a_moved_slider_gets_an_answer_after_the_choosing_was_stopped():
    app = explore(**SMALL, **{"graph.seed": "5"}).run()
    app.session_state["jobs"]["explore.choose"].cancel()
    slider(app.select_slider, "Edge penalty").set_value(20.0)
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
    assert app.session_state["visitor"].scene.damage == NO_DAMAGE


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


def test_a_value_that_the_server_sets_gets_a_new_input_on_which_every_move_counts():
    app = settled(explore(**SMALL, method="bsum", max_iter="3"))
    old = slider(app.slider, "Iteration limit").id
    next(button for button in app.button if button.label == "Reset the settings").click().run()
    assert slider(app.slider, "Iteration limit").value == 200
    assert slider(app.slider, "Iteration limit").id != old
    for sent in (3, 4, 3):
        slider(app.slider, "Iteration limit").set_value(sent).run()
        assert app.session_state["visitor"].scene.settings.max_iter == sent


def test_a_method_can_be_given_a_columns_name():
    app = settled(explore(**SMALL, method="mds", drivers="s1"))
    [field] = [each for each in app.text_input if each.label == "Drivers"]
    assert field.value == "s1"
    field.set_value("s2=0.5")
    assert film(settled(app), "fit").fit.settings.drivers == "s2=0.5"


def test_one_sensor_is_counted_in_the_singular():
    app = settled(explore(**SMALL, sensor="s1"))
    assert any("1 sensor × 120 steps" in each.value for each in app.markdown)


def test_a_fixed_value_is_fitted_without_waiting_for_the_automatic_fits_correction(monkeypatch):
    def endless(*arguments):
        while True:
            yield

    monkeypatch.setattr(selection, "pays", lambda *arguments: True)
    monkeypatch.setattr(pipeline, "learned_correction", endless)
    app = explore(**SMALL, **{"graph.seed": "11"}, alpha1="30", correction="false").run()
    running = app.session_state["jobs"]
    if choosing := running.get("explore.choose"):
        choosing.wait(120, until=lambda now: now.items and is_correcting(now.items[-1].fit))
    assert film(settled(app), "fit").fit.settings.alpha1 == 30
    assert "explore.choose" not in running


def test_the_longest_link_spans_the_map_and_rules_stay_with_their_data():
    app = explore(data="pm25_lombardy_2019", rows="0-60", forbid="600 -- 609")
    app.session_state["section Links that you know"] = True
    longest = slider(settled(app).slider, "Longest link, km")
    assert 150 < longest.max < 400
    longest.set_value(20.0)
    app.session_state["section Links that you know"] = True
    edges, nodes = film(settled(app), "fit").fit.edges, stsrgl.sample("pm25_lombardy_2019").nodes
    north = [edges[end].map(nodes["latitude"]) for end in ("source", "target")]
    assert len(edges) and 111 * (north[0] - north[1]).abs().max() <= 20

    next(each for each in app.selectbox if each.label == "Data").set_value(
        "pm10_germany_2003"
    ).run()
    assert app.session_state["visitor"].scene.settings == stsrgl.configure()


def test_a_rule_about_an_absent_sensor_is_dropped_from_a_link_with_a_notice():
    app = settled(explore(**SMALL, forbid="s1 -- s2; s1 -> nobody"))
    assert film(app, "fit").fit.settings.forbid == "s1 -- s2"
    assert "this table lacks" in app.warning[0].value


def test_an_opened_run_is_not_refitted_for_another_share_of_false_links():
    values = pd.DataFrame(WALK).mask(WALK > 3)
    fit = stsrgl.fit(values)
    app = shown_for(values, fit)
    visitor = app.session_state["visitor"]
    visitor.scene = replace(visitor.scene, settings=fit.requested.replace(false_share=0.4))
    assert settled(app).session_state["fit"] is fit
