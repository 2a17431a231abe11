"""Checks, scores and summaries keep to what each sensor measures."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import circmean

import stsrgl
from stsrgl.data.damage import Damage, Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments import scores
from stsrgl.export.wording import how_summarized
from stsrgl.figures.series import Series, series_spec
from stsrgl.figures.summaries import period_figure
from stsrgl.scene import Scene
from stsrgl.sensor_kinds import SensorKinds, in_words

DAYS = pd.date_range("2024-01-01", "2024-08-31")


def station():
    rng, steps = np.random.default_rng(0), len(DAYS)
    veer, warmth, wet = rng.normal(size=(3, steps))
    columns = {
        **{f"wind dir {k}": (25 * veer + rng.normal(0, 8, steps)) % 360 for k in (1, 2)},
        **{f"temp {k}": 5 + 4 * warmth + rng.normal(size=steps) for k in (1, 2)},
        "rain": np.maximum(wet - 0.5, 0) ** 2,
        "meter": 1000 + rng.gamma(4, size=steps).cumsum(),
    }
    return pd.DataFrame(columns, DAYS)


TRUTH = station()
GAPPY = TRUTH.mask(np.random.default_rng(1).random(TRUTH.shape) < 0.2).assign(
    still=3.0, dead=np.nan
)
GAPPY.iloc[40:46, 2] = -9999


def short_way(angles):
    return np.abs((angles + 180) % 360 - 180)


@pytest.fixture(scope="module")
def fit():
    return stsrgl.fit(GAPPY)


@pytest.fixture(scope="module")
def summary(fit):
    return stsrgl.summarize(fit)


def months(summary, sensor):
    return summary[(summary["sensor"] == sensor) & (summary["kind"] == "month")]


def test_every_sensor_has_a_quantity_and_it_is_known_before_the_fit(fit):
    kinds = ["angle"] * 2 + ["unbounded"] * 2 + ["intermittent", "meter", "constant", "empty"]
    assert fit.quantities["kind"].tolist() == kinds
    pd.testing.assert_frame_equal(SensorKinds.of(GAPPY).quantities, fit.quantities)


def test_like_sensors_share_a_line_although_their_figures_differ():
    wet = np.arange(100)[:, None] >= 50 + np.arange(20)
    gauges = pd.DataFrame(wet * np.random.default_rng(0).gamma(1, size=wet.shape))
    assert in_words(SensorKinds.of(gauges).quantities, 5) == [
        '"0", "1", "2" and 17 more: intermittent, 0 or more. 50 to 69% of its readings are 0.'
    ]


def test_an_angles_mean_is_circular_and_its_interval_passes_north(summary):
    rows = months(summary, "wind dir 1")
    true = TRUTH["wind dir 1"].resample("MS").apply(circmean, high=360).to_numpy()
    assert short_way(rows["mean"] - true).max() < 5
    assert rows[["mean", "mean_lower", "mean_upper"]].stack().between(0, 360).all()
    assert ((rows["mean_upper"] - rows["mean_lower"]) % 360 < 15).all()
    assert rows["total"].isna().all()
    north = rows.assign(mean=1.0, mean_lower=358.0, mean_upper=3.0)
    bars = period_figure(north, "mean", "").data[0].error_y
    assert (set(bars.array), set(bars.arrayminus)) == ({2}, {3})


def test_codes_stay_out_of_the_means_and_the_caption_says_so(summary):
    rows = months(summary, "temp 1")
    np.testing.assert_allclose(rows["mean"], TRUTH["temp 1"].resample("MS").mean(), atol=0.5)
    assert rows["set_aside"].tolist() == [0, 6, 0, 0, 0, 0, 0, 0]
    assert "while the downloaded table keeps them" in how_summarized(summary, 0.9)


def test_a_total_is_the_sum_and_for_a_meter_the_rise(summary):
    rain = months(summary, "rain")
    np.testing.assert_allclose(
        rain["total"], rain["mean"] * DAYS.month.value_counts().sort_index().to_numpy()
    )
    assert (rain["total_lower"].to_numpy() >= GAPPY["rain"].resample("MS").sum() - 1e-9).all()
    rises = TRUTH["meter"].diff().resample("MS").sum()
    np.testing.assert_allclose(months(summary, "meter")["total"], rises, rtol=0.08)


def test_a_meter_that_is_reset_goes_on_counting():
    meter = pd.DataFrame({"meter": np.arange(100.0) % 60 + 1})
    assert stsrgl.summarize(stsrgl.fit(meter, "interpolation"))["total"].item() == 99


def test_the_doubt_about_a_rarely_read_gauge_takes_no_rain_away():
    rng = np.random.default_rng(2)
    rain = np.maximum(rng.normal(size=(len(DAYS), 1)) + rng.normal(-1, 0.5, (len(DAYS), 3)), 0)
    table = pd.DataFrame(rain, DAYS)
    table.iloc[40:, 0] = np.nan
    rows = months(stsrgl.summarize(stsrgl.fit(table), limit=-1e-9), 0)
    assert rows["days_over_lower"].equals(rows["days_counted"].astype(float))
    assert (rows["total_lower"] >= 0).all()


def test_interpolation_and_errors_go_the_short_way_round():
    truth = pd.DataFrame({"wind dir": [340.0, 350, 5, 10, 20]})
    damaged = Damaged.hiding(truth, np.isin(np.arange(5), [1, 2])[:, None])
    line = scores.interpolated(damaged.table)
    assert short_way(line["wind dir"] - [340, 350, 0, 10, 20]).max() < 1e-9
    assert scores.hidden_error(damaged, truth * 0 + 355) == 7.5


def test_the_check_scores_angles_on_the_circle_and_never_scores_a_code():
    table = GAPPY.copy()
    table.iloc[::9, 3] = -9999
    trust = stsrgl.check_trust(table)
    assert trust.cells["truth"].min() > -20
    assert trust.by_sensor.loc["temp 2", "interpolation"] < 8
    wind = trust.by_sensor.loc[["wind dir 1", "wind dir 2"]]
    assert wind["error"].max() < 20 and wind["interpolation"].max() < 40
    assert wind["coverage"].mean() > 0.75


def test_a_band_that_passes_north_covers_both_ends_and_not_the_middle():
    readings = np.array([5.0, np.nan, 355])
    panel = Series("wind", readings, readings, np.zeros(3), (np.full(3, 350.0), np.full(3, 10.0)))
    traces, _ = series_spec(pd.RangeIndex(3), [panel], [np.arange(3)], "")
    band = next(trace for trace in traces if trace["name"] == "90% band")
    points = np.column_stack([band["x"], band["y"]])
    parts = [part[~np.isnan(part[:, 1])] for part in np.array_split(points, 2)]
    heights = [part[:, 1] for part in parts]
    assert [any(h.min() <= y <= h.max() for h in heights) for y in (5, 180, 355)] == [1, 0, 1]


def test_given_quantities_and_units_survive_a_subset_damage_and_another_process():
    whole = Dataset("Probes", TRUTH.iloc[:60, 2:5].abs().set_axis([*"abc"], axis=1), unit="°C")
    scene = Scene(rows=(5, 60), sensors=("a", "b"), damage=Damage(), quantities=(("a", "-5..40"),))
    damaged = scene.scenario(scene.subset(whole)).draw(0).damaged
    quantities = stsrgl.fit(pickle.loads(pickle.dumps(damaged.table))).quantities
    assert quantities.loc["a"].tolist() == ["bounded", -5, 40, "Set by you."]
    assert "temperature" in quantities.loc["b", "reason"]
    assert SensorKinds.of(whole.values).quantities.loc["a", "kind"] == "unbounded"


def two_variables():
    table = TRUTH[["temp 1", "temp 2"]].set_axis(["Quay/pm", "Quay/no2"], axis=1) + 20
    nodes = pd.DataFrame({"site": "Quay", "variable": ["pm", "no2"], "unit": ["µg", "ppb"]})
    return Dataset("Air", table, nodes.set_axis(table.columns)).values


def test_limits_are_per_variable():
    table = two_variables()
    fit = stsrgl.fit(table, "interpolation")
    rows = stsrgl.summarize(fit, limit={"no2": 27}).query("kind == 'all'")
    np.testing.assert_array_equal(rows["days_over"], [np.nan, (table["Quay/no2"] > 27).sum()])
    with pytest.raises(stsrgl.InputError, match="which the limit is for, such as pm=27"):
        stsrgl.summarize(fit, limit=27)
    with pytest.raises(stsrgl.InputError, match="no variable or sensor"):
        stsrgl.summarize(fit, limit={"ozone": 27})


def test_errors_in_different_units_are_not_pooled_although_they_are_of_a_size():
    trust = stsrgl.check_trust(two_variables(), stsrgl.configure("interpolation"))
    assert "standard deviations" in trust.verdict()
    np.testing.assert_allclose(trust.by_variable["error"], trust.by_sensor["error"])
    assert [" µg, " in line for line in trust.variable_verdicts()] == [True, False]
