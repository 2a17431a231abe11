import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl
from stsrgl.cli import main


@pytest.fixture(scope="module")
def model(hourly, fitted):
    return stsrgl.fit(hourly[:200], settings=fitted.settings)


@pytest.mark.parametrize("first", [190, 200, 203], ids=["overlap", "next", "after a pause"])
def test_rows_that_follow_are_filled_as_if_joined_to_the_fitted_ones(
    first, model, hourly, tmp_path
):
    joined = hourly.copy()
    joined.iloc[200:206] = np.nan
    applied, whole = model.apply(joined[first:]), model.apply(joined)
    stsrgl.save(applied, tmp_path / "run")
    for fit in (applied, stsrgl.load(tmp_path / "run")):
        assert_frame_equal(fit.filled, whole.filled[first:], check_freq=False)
        assert_frame_equal(fit.interval()[1], whole.interval()[1][first:], check_freq=False)


def test_one_empty_row_after_the_fitted_ones_is_the_forecast(model, hourly):
    filled = model.apply(hourly[200:201] * np.nan).filled
    assert_frame_equal(filled, model.forecast().values, check_freq=False)


def test_a_forecast_is_the_same_however_long_the_table_before_it(model, hourly):
    index = pd.date_range(hourly.index[0], periods=20 * len(hourly), freq="h")
    long = pd.concat([hourly] * 20).set_axis(index)
    whole, end = (model.apply(rows).forecast(5) for rows in (long, long[-400:]))
    for part in ("values", "lower", "upper"):
        assert_frame_equal(getattr(whole, part), getattr(end, part))


def test_a_forecast_starts_from_the_last_reading_of_a_meter_that_fell_silent():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"meter": rng.uniform(1, 2, 900).cumsum(), "other": rng.normal(size=900)})
    table.loc[500:, "meter"] = np.nan
    ahead = stsrgl.fit(table).forecast().values["meter"].iloc[0]
    assert ahead == pytest.approx(table["meter"].max() + 1.5 * 401, rel=0.05)


@pytest.mark.parametrize("index", [lambda n: [f"r{k}" for k in range(n)], pd.RangeIndex])
def test_a_forecast_carries_a_trend_on_under_any_labels(index):
    line = np.arange(600)[:, None] / 10 + np.random.default_rng(0).normal(size=(600, 2))
    ahead = stsrgl.fit(pd.DataFrame(line, index(600)), trend=True).forecast(20).values
    np.testing.assert_allclose(ahead.iloc[-1], 61.9, atol=1.5)


@pytest.mark.parametrize(
    "days", [["2023-06-02", "2023-06-05"], ["2023-06-01", "2023-06-02", "2023-06-05"]]
)
def test_a_few_rows_take_the_models_calendar(days, hourly):
    shares = hourly[:60].set_axis(pd.bdate_range("2023-01-02", periods=60))
    applied = stsrgl.fit(shares).apply(shares[: len(days)].set_axis(pd.to_datetime(days)))
    assert list(applied.on_grid.table.index) == list(pd.to_datetime(days))


def test_a_new_station_is_named_and_left_as_it_is(model, hourly):
    new = hourly[200:].assign(roof=[1.0, np.nan] * 20)
    applied = model.apply(new)
    assert applied.filled.roof.equals(new.roof) and not applied.empty
    assert "New to the model, so left as given: roof." in applied.notes
    assert_frame_equal(applied.filled[list("abc")], model.apply(hourly[200:]).filled)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.to_numpy()[:, :2], "3 sensors and these rows have 2 columns"),
        (lambda t: t.add_prefix("x"), "none of these sensors"),
        (lambda t: t + 273.15, "model's units"),
        (lambda t: t * 1000, "model's units"),
        (lambda t: t / 1000, "model's units"),
        (lambda t: t[::6], "06:00:00 apart"),
    ],
)
def test_rows_that_do_not_suit_the_model_are_refused(spoil, message, model, hourly):
    with pytest.raises(stsrgl.InputError, match=message):
        model.apply(spoil(hourly[200:]))


def test_one_sensor_in_another_unit_is_named(model, hourly):
    new = hourly[200:]
    assert not model.apply(new).notes
    assert 'of "b" are unlike' in model.apply(new.assign(b=1.8 * new.b + 32)).notes[0]


def test_the_command_reports_a_dead_sensors_fills_as_fills(model, hourly, tmp_path, capsys):
    run, new, out = (str(tmp_path / name) for name in ("run.stsrgl", "new.csv", "out.csv"))
    stsrgl.save(model, run)
    hourly[200:].assign(b=np.nan, roof=[1.0, 2, 3, np.nan] * 10).to_csv(new)
    assert main(["fill", new, "--model", run, "--intervals", out]) == 0
    fills = pd.read_csv(out)
    assert list(fills.sensor) == ["b"] * 40 and (fills.lower < fills.upper).all()
    said = capsys.readouterr().err
    assert "Filled 40 of 160 cells" in said and "left as given: roof" in said
    assert "filled throughout: b" in said
