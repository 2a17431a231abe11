"""A fit in a notebook."""

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.dataset import Dataset

NAMES = ["<script>x</script>", "b & c", "d"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 1)) + 0.3 * rng.normal(size=(80, 3))
    table = pd.DataFrame(values, pd.date_range("2024", periods=80), NAMES)
    table.iloc[10:16, 2] = np.nan
    return table


@pytest.fixture(scope="module")
def fit(table):
    return stsrgl.fit(table.assign(**{"<img>": np.nan}))


def test_the_summary_has_the_size_links_and_notes_with_names_as_text(fit):
    html = fit._repr_html_()
    assert "80 steps × 4 sensors, from 2024-01-01 to 2024-03-20" in html
    assert "86 cells" in html and f"{len(fit.edges)} edges" in html
    assert "&lt;script&gt;" in html and "left empty: &lt;img&gt;" in html
    assert "<script" not in html and "<img" not in html


def test_the_plot_has_both_graphs_over_the_chosen_series(fit, table):
    nodes = pd.DataFrame({"name": ["Dock"], "x": [0]}, ["d"])
    figure = fit.plot("d", Dataset("", table, nodes, "°C"), level=0.8)
    titles = [each.text for each in figure.layout.annotations]
    assert titles[0] == "Dock (d), °C" and "move together" in titles[1] and "leads" in titles[2]
    traces = {trace.name: trace for trace in figure.data}
    np.testing.assert_array_equal(traces["fill"].y, fit.filled["d"].iloc[10:16])
    assert "80% band" in traces
    assert figure.layout.yaxis.domain[1] < figure.layout.yaxis3.domain[0]


@pytest.mark.parametrize(("method", "titles"), [("interpolation", 3), ("var", 1)])
def test_a_method_shows_what_it_estimates(table, method, titles):
    fit = stsrgl.fit(table.drop(table.index[40]), method)
    assert len(fit.plot().layout.annotations) == titles
    assert ("arrow" in fit._repr_html_()) == (method == "var")


def test_an_unknown_sensor_is_named(fit):
    with pytest.raises(stsrgl.InputError, match="no sensor 'e'"):
        fit.plot(["d", "e"])
