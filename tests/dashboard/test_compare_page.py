import pytest
from streamlit.testing.v1 import AppTest

from stsrgl.dashboard.state import VisitorState
from stsrgl.data.samples import app_folder
from stsrgl.data.synthetic import Synthetic
from stsrgl.scene import NO_DAMAGE, Scene


def opened(scene, task, methods, view="Side by side"):
    app = AppTest.from_file(app_folder() / "pages" / "compare.py", default_timeout=60)
    chosen = {"compare.task": [task], f"compare.methods.{task}": methods, "compare.view": [view]}
    app.session_state["navigated"] = True
    app.session_state["visitor"] = VisitorState(scene, choices=chosen)
    return settled(app)


def settled(app):
    app.run()
    for job in app.session_state["jobs"].values() if "jobs" in app.session_state else ():
        job.wait(60)
    assert not app.run().exception
    return app


def test_a_method_that_fails_shows_its_reason_beside_the_others_scores():
    app = opened(Scene(rows=(0, 2), damage=NO_DAMAGE), "directed", ["var", "bsum-a"])
    assert "time steps" in app.warning[0].value
    assert list(app.dataframe[0].value["method"]) == ["STSRGL A-sub"]


def test_changing_one_method_by_hand_does_not_refit_the_others():
    app = opened(Scene("synthetic", Synthetic(sensors=9, steps=60)), "undirected", ["cgl", "ngl"])
    before = app.dataframe[0].value.set_index("method")
    app.toggle("compare.by_hand.cgl").set_value(True)
    settled(app).select_slider("compare.cgl.alpha").set_value(0.7)
    after = settled(app).dataframe[0].value.set_index("method")
    assert after.loc["CGL", "settings"] == "alpha=0.7"
    assert after.loc["NGL", "seconds"] == before.loc["NGL", "seconds"]


def test_undamaged_data_says_why_fills_have_no_score():
    app = opened(Scene(rows=(0, 30), damage=NO_DAMAGE), "fill", ["interpolation"])
    assert any("No reading is hidden" in caption.value for caption in app.caption)


@pytest.mark.parametrize(
    ("parameter", "message"), [("tau", "has the setting tau"), ("steps_per_sensor", None)]
)
def test_a_sweep_runs_or_says_why_not(parameter, message):
    app = opened(Scene("pm10_germany_2003", rows=(0, 70)), "fill", ["interpolation"], "Sweep")
    app.selectbox("compare.vary").set_value(parameter).run()
    next(button for button in app.button if button.label == "Run sweep").click().run()
    if message:
        assert message in app.error[0].value
    else:
        assert list(settled(app).dataframe[0].value[parameter]) == [0.1, 0.3, 1, 1.32]


def test_the_settings_column_tells_what_a_method_chose_by_itself():
    app = opened(
        Scene("synthetic", Synthetic(sensors=9, steps=60)), "fill", ["interpolation", "em"]
    )
    chosen, plain = sorted(app.dataframe[0].value["settings"])
    assert chosen.startswith("Chose ")
    assert "noise=" in chosen
    assert plain == "Defaults"
