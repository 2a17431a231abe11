import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_intervals_hold_their_share_of_hidden_readings(fit, damaged, level):
    lower, upper = fit.interval(level)
    inside = ((lower <= damaged.truth) & (damaged.truth <= upper)).to_numpy()
    assert inside[damaged.hidden].mean() == pytest.approx(level, abs=0.05)


def test_intervals_are_wider_deep_inside_a_gap(fit, network):
    table = network.copy()
    table.iloc[100:131, 3] = table.iloc[300:331] = np.nan
    lower, upper = fit.apply(table).interval()
    width = (upper - lower).iloc[:, 3]
    assert width.iloc[315] > width.iloc[115] > 1.1 * width.iloc[100] > width.iloc[50]


def test_draws_keep_the_readings_and_agree_with_the_intervals(fit, damaged):
    draws = np.array(fit.draws(20))
    lower, upper = (bound.to_numpy() for bound in fit.interval(0.8))
    seen = damaged.table.notna().to_numpy()
    assert (draws[:, seen] == damaged.table.to_numpy()[seen]).all()
    assert ((lower <= draws) & (draws <= upper))[:, ~seen].mean() == pytest.approx(0.8, abs=0.02)
    np.testing.assert_array_equal(fit.draws(1)[0], draws[0])
    assert not fit.draws(1, seed=1)[0].equals(fit.draws(1)[0])


def test_a_forecast_continues_the_index_and_widens(fit):
    ahead = fit.forecast(24)
    assert ahead.values.index[0] == fit.table.index[-1] + pd.Timedelta(hours=1)
    width = (ahead.upper - ahead.lower).mean(axis=1)
    assert width.iloc[-1] > 1.3 * width.iloc[0]


def test_one_step_forecasts_beat_the_mean(fit, network):
    ends = range(500, 600, 5)
    ahead = pd.concat(fit.apply(network.iloc[end - 30 : end]).forecast().values for end in ends)
    truth = network.loc[ahead.index]
    assert (ahead - truth).abs().sum().sum() < 0.7 * (network.mean() - truth).abs().sum().sum()


@pytest.mark.parametrize("error", [6.0, 40.0, -9999.0])
def test_a_contradicted_reading_is_the_most_surprising_and_does_little_harm(network, error):
    table = network.copy()
    table.iloc[200, 5] += error
    table.iloc[200, 6] = np.nan
    fit = stsrgl.fit(table)
    assert fit.surprise.abs().stack().idxmax() == (table.index[200], "t05")
    assert fit.filled.iloc[200, 5] == table.iloc[200, 5]
    assert fit.filled.iloc[200, 6] == pytest.approx(network.iloc[200, 6], abs=1.5)


def test_ordinary_readings_have_standard_scores_and_white_residuals(fit):
    assert np.nanstd(fit.surprise) == pytest.approx(1, abs=0.15)
    assert fit.residuals.apply(pd.Series.autocorr).abs().mean() < 0.08


def test_influence_is_the_change_in_a_fill_per_change_in_a_reading(fit):
    plain = stsrgl.fit(fit.table, settings=fit.settings, heavy_tails=False, spells=False, power=1)
    row = int(fit.table["t04"].isna().to_numpy()[50:].argmax()) + 50
    weights = plain.influence(row, "t04").stack()
    cell = weights.abs().idxmax()
    nudged = fit.table.copy()
    nudged.loc[cell] += fit.table[cell[1]].std(ddof=0)
    moved = (plain.apply(nudged).filled - plain.filled)["t04"].iloc[row]
    assert moved / fit.table["t04"].std(ddof=0) == pytest.approx(weights[cell], abs=0.01)


def test_a_model_fills_new_rows_in_any_column_order(network, damaged):
    model, new = stsrgl.fit(damaged.table.iloc[:450]), damaged.table.iloc[450:]
    filled = model.apply(new).filled
    assert_frame_equal(model.apply(new.iloc[:, ::-1]).filled, filled)
    error = (filled - network.iloc[450:]).abs().sum().sum()
    assert error < 0.6 * (new.interpolate() - network.iloc[450:]).abs().sum().sum()
    with pytest.raises(stsrgl.InputError, match="apart"):
        model.apply(new.iloc[::24])


def test_intervals_hold_where_sensors_are_read_every_third_or_sixth_day():
    truth = stsrgl.sample("us_stations_2025").values.iloc[:, ::2]
    skipped = np.arange(len(truth))[:, None] % np.resize([1, 3, 6], truth.shape[1]) > 0
    lower, upper = stsrgl.fit(truth.mask(skipped)).interval(0.9)
    inside = ((lower <= truth) & (truth <= upper)).to_numpy()
    assert inside[skipped & truth.notna().to_numpy()].mean() == pytest.approx(0.9, abs=0.05)
