import numpy as np
import pandas as pd

import stsrgl
from stsrgl.experiments.linear import stream_linear
from stsrgl.methods.em import pipeline


def test_the_graphs_are_those_of_the_whole_fit_and_no_tree_is_grown(monkeypatch):
    rng = np.random.default_rng(0)
    weather = rng.normal(size=(300, 1)) + rng.normal(0, 0.5, (300, 5))
    rain = pd.DataFrame(np.maximum(weather, 0)).mask(rng.random(weather.shape) < 0.1)
    whole = stsrgl.fit(rain, correction=True)

    def no_trees(*arguments):
        raise AssertionError("the correction was started")
        yield

    monkeypatch.setattr(pipeline, "learned_correction", no_trees)
    *_, linear = stream_linear(rain, whole.settings)
    assert len(whole.edges)
    pd.testing.assert_frame_equal(linear.edges, whole.edges)
    pd.testing.assert_frame_equal(linear.arrows, whole.arrows)
