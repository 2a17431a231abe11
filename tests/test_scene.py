import numpy as np
import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.scene import NO_DAMAGE, Scene


def test_a_scenes_text_names_reach_columns_that_are_numbers():
    whole = Dataset("Numbered", pd.DataFrame(np.arange(30.0).reshape(10, 3), columns=[7, 8, 9]))
    scene = Scene(rows=(2, 8), sensors=("9", "7"), damage=NO_DAMAGE, knocked_out=(("7", 1, 3),))
    damaged = scene.scenario(scene.subset(whole)).draw(0).damaged
    pd.testing.assert_frame_equal(damaged.truth, whole.values.loc[2:7, [9, 7]])
    assert np.argwhere(damaged.hidden).tolist() == [[1, 1], [2, 1]]
