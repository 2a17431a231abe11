import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.intake.timeline import following_labels


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(60, 1)).cumsum(axis=0) + np.eye(60, 3)
    frame = pd.DataFrame(values, pd.date_range("2020-01-01", periods=60), list("abc"))
    frame.iloc[10:14, 1] = np.nan
    return frame


def test_the_input_is_never_modified(table):
    array = table.to_numpy(copy=True)
    fit = stsrgl.fit(array)
    np.testing.assert_array_equal(array, table)
    array[:] = 0
    np.testing.assert_array_equal(fit.table, table)


def test_nullable_masked_and_series_inputs_are_tables_too(table):
    expected = stsrgl.fit(table.to_numpy(), "interpolation").filled
    masked = np.ma.array(table.fillna(-1).to_numpy(), mask=table.isna())
    for form in (table.astype("Float64"), masked, table.to_numpy().tolist()):
        np.testing.assert_array_equal(stsrgl.fit(form, "interpolation").filled, expected)
    assert stsrgl.fit(table.b).filled.b.notna().all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.replace(t.c.iloc[40], np.inf), "'a' is infinite at 2020-02-10"),
        (lambda t: t.assign(site="roof"), "'site' has 'roof'"),
        (lambda t: t.reset_index(), "Make the time column the index"),
        (lambda t: t.iloc[::-1], "oldest to newest"),
        (lambda t: t.set_axis(list("aab"), axis=1), "Two columns are named 'a'"),
        (lambda t: t * np.nan, "no readings"),
        (lambda t: t.iloc[:0], "empty"),
        (lambda t: "readings.csv", "stsrgl.read"),
        (lambda t: np.zeros((2, 2, 2)), "one row per time step"),
        (lambda t: np.zeros((2, 10_001)), "limit is 10,000"),
    ],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(table, spoil, message):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(spoil(table))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"noise": -1}, "noise must be a number from"),
        ({"noise": np.nan}, "noise must be a number from"),
        ({"lags": 1.5}, "whole number"),
        ({"lags": True}, "whole number"),
        ({"structure": "tree"}, "one of laplacian, signed"),
        ({"tau": 1}, "no setting 'tau'"),
        ({"method": "magic"}, "no method 'magic'"),
        ({"settings": {"lags": 1}}, "fit.settings"),
        ({"graph": np.ones((3, 3))}, "learns its own graph"),
    ],
)
def test_a_bad_setting_gets_a_sentence(table, settings, message):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(table, **settings)


def test_asking_a_method_for_more_names_one_that_can(table):
    with pytest.raises(stsrgl.InputError, match='"em"'):
        stsrgl.fit(table, "bsum").interval()
    with pytest.raises(stsrgl.InputError, match='"em"'):
        _ = stsrgl.fit(table, "bsum-l").filled


def test_graphs_carry_the_matrices(table):
    fit = stsrgl.fit(table, "bsum", alpha1=0.1)
    assert fit.undirected["a"]["b"]["weight"] == -fit.laplacian.loc["a", "b"]
    for source, target, weight in fit.directed.edges(data="weight"):
        assert weight == fit.transition.loc[target, source]
    assert fit.directed.number_of_edges() == np.count_nonzero(fit.transition) > 3


@pytest.mark.parametrize(
    ("index", "following"),
    [
        (pd.to_datetime(["2020-01-01", "2020-02-01", "2020-03-01"]), pd.Timestamp("2020-04-01")),
        (pd.bdate_range(end="2020-01-10", periods=8), pd.Timestamp("2020-01-13")),
        (pd.period_range("2020Q1", periods=3, freq="Q"), pd.Period("2020Q4")),
        (pd.Index([10, 20, 30]), 40),
    ],
)
def test_a_forecast_keeps_the_tables_calendar(index, following):
    assert following_labels(index, 1)[0] == following


def test_a_fit_imports_none_of_the_slow_libraries():
    program = "import sys, stsrgl; stsrgl.fit([[1, 2], [2, 1], [3, 5]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"streamlit", "sklearn", "statsmodels", "plotly", "networkx"} & set(loaded)


def test_one_fit_computing_a_table_does_not_block_another():
    table = np.random.default_rng(0).normal(size=(30, 3))
    slow, quick = (stsrgl.fit(table, "interpolation") for _ in range(2))
    entered, released = threading.Event(), threading.Event()

    class Held(tuple):
        def __iter__(self):
            entered.set()
            assert released.wait(20)
            return super().__iter__()

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lambda: replace(slow, trace=Held(slow.trace)).history)
        entered.wait(20)
        assert len(quick.history) == 1
        released.set()
        waiting.result()
