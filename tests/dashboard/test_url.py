import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stsrgl.api import configure
from stsrgl.dashboard.url import from_query, to_query
from stsrgl.dashboard.widgets import slider_stops
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.methods.registry import METHODS
from stsrgl.scene import Scene

SOURCES = ("us_stations_2025", "synthetic", "upload")


def test_a_link_gives_back_the_scene():
    scene = Scene(
        "synthetic",
        Synthetic(family="knn", sensors=30, seed=123456),
        rows=(5, 90),
        sensors=("a,b", "c~d"),
        damage=Damage(sampling_rate=0.55, blackouts=2),
        knocked_out=(("c~d", 3, 9),),
        settings=configure("bsum", alpha1=1 / 3, standardize=False),
    )
    assert from_query(to_query(scene), SOURCES) == (scene, [])


@pytest.mark.parametrize("method", METHODS)
def test_the_end_of_every_slider_survives_a_link(method):
    defaults = configure(method)
    for name, setting in defaults.declarations().items():
        if setting.kind in (int, float):
            scene = Scene(settings=defaults.replace(**{name: slider_stops(setting)[-1]}))
            assert from_query(to_query(scene), SOURCES) == (scene, [])


@pytest.mark.parametrize(
    "key_value",
    [
        "data=../../etc",
        "method=magic",
        "alpha1=nan",
        "alpha1=-1",
        "rows=9-2",
        "out=x",
        "colour=red",
        "damage.sampling_rate=0",
        "graph.sensors=5000",
        "graph.steps=1000000",
        "max_iter=10000",
    ],
)
def test_nonsense_and_enormous_runs_fall_back_with_a_notice(key_value):
    key, value = key_value.split("=")
    scene, notices = from_query({key: [value], "damage.seed": ["7"]}, SOURCES)
    assert scene == Scene(damage=Damage(seed=7))
    assert len(notices) == 1


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(["data", "method", "rows", "out", "alpha0", "graph.steps", "damage.seed"]),
        st.lists(st.text() | st.text("0123456789-~.e²"), min_size=1, max_size=2),
    )
)
def test_any_query_gives_a_scene_that_a_link_can_hold(query):
    scene, _ = from_query(query, SOURCES)
    assert from_query(to_query(scene), SOURCES)[1] == []


def test_names_from_an_upload_stay_out_of_the_link():
    scene = Scene("upload", sensors=("ward 7",), knocked_out=(("ward 7", 0, 5),))
    assert to_query(scene) == {"data": ["upload"]}
