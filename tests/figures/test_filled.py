import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.trust import Trust
from stsrgl.fault_rows import Span
from stsrgl.figures.filled import Filled, most_filled
from stsrgl.figures.sensor_errors import sensor_errors, sensors_figure


def drawn(table, rows=None, faults=None, **shown):
    fit = stsrgl.fit(table, "interpolation", faults=faults)
    figure = Filled(fit, Dataset("", table), **shown).figure([0], rows)
    return {trace.name: trace for trace in figure.data}


def covers(band, x, y):
    """Whether a point is inside the band's polygons, by counting the level sides above it."""
    xs, ys = np.asarray(band.x), np.asarray(band.y)
    across = ((xs[:-1] < x) != (xs[1:] < x)) & (ys[:-1] == ys[1:])
    return (across & (ys[:-1] > y)).sum() % 2 == 1


@pytest.fixture
def long_table():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 2)), columns=["a", "b"])
    table.loc[[777, 150_001], "a"] = np.nan
    table.loc[[31_337, 90_000], "a"] = 50, -50
    return table


def test_thinning_keeps_every_lone_gap_peak_and_fault(long_table):
    accepted = pd.DataFrame({"sensor": ["a"], "start": [60_001], "end": [60_001]})
    suspects = [Span(0, 120_003, 120_003, "spike", 1.0), Span(1, 5, 5, "spike", 1.0)]
    traces = drawn(long_table, faults=accepted, suspects=suspects)
    assert len(traces["signal"].x) < 3000
    assert list(traces["fill"].x) == list(traces["gap"].x) == [777, 60_001, 150_001]
    assert {50, -50} <= set(traces["reading"].y)
    assert list(traces["replaced reading"].y) == [long_table.loc[60_001, "a"]]
    assert list(traces["suspect reading"].x) == [120_003]


def test_a_short_range_has_every_row(long_table):
    assert list(drawn(long_table, range(700, 900))["signal"].x) == list(range(700, 900))


def test_a_gap_that_is_too_long_has_no_fill_and_no_band():
    table = pd.DataFrame({"a": [1, np.nan, 3, np.nan, np.nan, 2, 4], "b": range(7)})
    band = table.fillna(0) * 0 + 1.5, table.fillna(0) * 0 + 2.5
    traces = drawn(table, band=band, max_gap=1)
    np.testing.assert_array_equal(traces["fill"].y, [2, np.nan, np.nan])
    assert [x for x in range(1, 6) if covers(traces["90% band"], x, 2)] == [1]


def test_an_interval_through_north_covers_both_ends_of_the_compass():
    table = pd.DataFrame({"a": [355, np.nan, 5, np.nan, 180], "b": range(5)})
    lower, upper = table.copy(), table.copy()
    lower.loc[[1, 3], "a"], upper.loc[[1, 3], "a"] = [340, 60], [20, 120]
    band = drawn(table, band=(lower, upper))["90% band"]
    assert [y for y in (10, 90, 180, 350) if covers(band, 1, y)] == [10, 350]
    assert [y for y in (10, 90, 180, 350) if covers(band, 3, y)] == [90]


def test_the_first_sensor_on_show_has_the_most_gaps_but_is_not_empty():
    table = pd.DataFrame({"a": [1, 2, 3, 5], "b": np.nan, "c": [1, np.nan, np.nan, 2]})
    assert most_filled(stsrgl.fit(table, "interpolation"), 2) == [2, 0]


def test_sensors_of_unlike_size_are_ranked_by_error_in_their_own_spread():
    table = pd.DataFrame(0.0, range(3), ["big", "unchecked", "small"])
    dataset = Dataset("", table, pd.DataFrame({"name": ["<b>Big"]}, ["big"]), "m")
    cells = {"sensor": ["big", "small"], "spread": [1000, 1], "fill": [100, 0.5]}
    trust = Trust(pd.DataFrame(cells).assign(truth=0.0, interpolation=0.0), {}, 0.9)
    errors, unit = sensor_errors(trust, dataset)
    np.testing.assert_allclose(errors, [0.1, np.nan, 0.5])
    figure = sensors_figure(dataset, errors, unit, 1, 300)
    assert (unit, list(figure.data[0].customdata)) == ("standard deviations", [2, 0, 1])
    assert figure.layout.yaxis.ticktext[1] == "&lt;b&gt;Big (big)"
