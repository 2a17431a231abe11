import json

import numpy as np
import pandas as pd

import stsrgl
from stsrgl.dashboard.live.signals import rows_between
from stsrgl.data.damage import Damaged
from stsrgl.figures.convergence import convergence_figure, convergence_spec
from stsrgl.figures.series import MOST_POINTS, rows_to_draw, series_figure


def test_a_long_series_is_thinned_without_losing_a_spike():
    values = np.random.default_rng(0).normal(size=100_003)
    values[[31_337, 77_777]], values[5000:9000] = (50, -50), np.nan
    rows = rows_to_draw(values, 0, len(values))
    assert len(rows) <= MOST_POINTS + 2
    assert {0, 31_337, 77_777, 100_002} <= set(rows)
    assert ((rows >= 5000) & (rows < 9000)).any()
    np.testing.assert_array_equal(rows_to_draw(values, 400, 900), np.arange(400, 900))


def test_hidden_and_really_missing_cells_are_drawn_apart():
    truth = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc"))
    truth.loc[4, "a"] = np.nan
    hidden = np.zeros(truth.shape, dtype=bool)
    hidden[10:12, 0] = True
    fit = stsrgl.fit(Damaged.hiding(truth, hidden).table, "bsum", max_iter=3)
    traces = {trace.name: trace for trace in series_figure(fit, ["a"], truth).data}
    assert list(traces["fill"].x) == [4, 10, 11]
    assert list(traces["fill"].y) == list(fit.filled.loc[[4, 10, 11], "a"])
    assert list(traces["truth"].y) == list(truth.loc[10:11, "a"])
    assert (set(traces["hidden"].x), set(traces["missing"].x)) == ({9.5, 11.5}, {3.5, 4.5})
    assert list(convergence_figure(fit).data[0].y) == list(fit.history["objective"])


def test_a_dragged_range_is_read_on_the_tables_own_clock():
    index = pd.date_range("2024-06-01", periods=48, freq="h", tz="Asia/Tokyo")
    assert rows_between(index, ["2024-06-01 05:30:00.25", "2024-06-01 02:10"]) == (3, 6)


def test_no_line_joins_the_objectives_of_two_stages():
    history = [{"iteration": k, "stage": stage, "objective": 1.0} for k, stage in enumerate("aab")]
    traces, _ = convergence_spec(history)
    np.testing.assert_array_equal(traces[0]["x"], [0, 1, np.nan, 2])


def test_dates_reach_plotly_as_text_which_no_time_zone_moves():
    table = pd.DataFrame({"a": [1, np.nan, 3], "b": [3, 1, 2]}, pd.date_range("2025", periods=3))
    figure = json.loads(series_figure(stsrgl.fit(table, "interpolation"), ["a"]).to_json())
    fill = next(trace for trace in figure["data"] if trace["name"] == "fill")
    assert [pd.Timestamp(each) for each in fill["x"]] == [table.index[1]]
