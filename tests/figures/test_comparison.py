import numpy as np
import pandas as pd

from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.comparison import Entry, Experiment, Scenario
from stsrgl.figures.comparison import Panel, fills_figure, scores_figure


def test_a_band_spans_one_standard_error_where_there_are_several_runs():
    methods = [Entry("interpolation", label="<b>m</b>")]
    sweep = Experiment(Scenario(Synthetic()), methods, "fill", "sampling_rate", [0.2, 0.5, 0.8], 2)
    rows = {"sampling_rate": [0.2, 0.2, 0.5, 0.5, 0.8], "mae": [1.0, 3, 4, 8, 9]}
    table = pd.DataFrame({"method": "<b>m</b>", **rows, "error": ""})
    band, curve = scores_figure([Panel(sweep, table, "mae")]).data
    assert (curve.x, curve.y) == ((0.2, 0.5, 0.8), (2, 6, 9))
    assert (band.x, band.y) == ((0.2, 0.5, 0.5, 0.2), (3, 8, 4, 1))
    assert curve.name == "&lt;b&gt;m&lt;/b&gt;"


def test_fills_and_truth_are_marked_only_in_the_gaps():
    truth, readings = pd.Series([1.0, 2, 3]), pd.Series([1, np.nan, 3])
    _, fill, hidden = fills_figure(truth, readings, {"m": readings.fillna(7)}).data
    assert (list(fill.x), list(fill.y), list(hidden.y)) == ([1], [7], [2])


def test_only_the_lowest_panel_has_time_labels_so_none_meets_a_title():
    series = pd.Series([1.0, 2, 3])
    axes = fills_figure(series, series, dict.fromkeys("abc", series)).select_xaxes()
    assert [axis.showticklabels is not False for axis in axes] == [False, False, True]
