import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.experiments.summaries import summarize


def months(table, **options):
    summary = summarize(stsrgl.fit(table, "interpolation"), **options)
    return summary[summary["kind"] == "month"].set_index("period")


def ramp(index):
    return pd.DataFrame({"a": np.arange(len(index), dtype=float)}, index)


def test_means_and_days_over_match_pandas_on_hourly_data_across_a_clock_change():
    index = pd.date_range("2024-02-01", "2024-04-30 23:00", freq="h", tz="Europe/Berlin")
    table = pd.DataFrame({"a": np.random.default_rng(0).normal(size=len(index))}, index)
    found, days = months(table, limit=0.1), table["a"].resample("D").mean()
    np.testing.assert_allclose(found["mean"], table["a"].resample("MS").mean())
    assert found["days_over"].tolist() == (days > 0.1).resample("MS").sum().tolist()
    assert found["days_counted"].tolist() == [29, 31, 30]
    assert not found["partial"].any()


def test_a_day_at_the_limit_is_not_over_it():
    table = pd.DataFrame({"a": 0.1}, pd.date_range("2024-01-01", periods=48, freq="h"))
    assert months(table.assign(b=range(48)), limit=0.1)["days_over"].tolist() == [0, 2]


@pytest.mark.parametrize(
    ("index", "partial"),
    [
        (pd.date_range("2024-01-02", "2024-03-30"), [True, False, True]),
        (pd.bdate_range("2024-06-03", "2024-08-30"), [False, False, False]),
        (pd.period_range("2024-01-01", "2024-03-15", freq="D"), [False, False, True]),
    ],
)
def test_periods_that_the_table_begins_or_ends_inside_are_partial(index, partial):
    assert months(ramp(index))["partial"].tolist() == partial


def test_a_gap_past_the_longest_is_left_out_and_marks_its_month():
    table = ramp(pd.date_range("2024-01-01", "2024-02-29"))
    table.iloc[[*range(2, 5), *range(40, 44)]] = np.nan
    found = months(table, max_gap=3, limit=-1)
    assert found[["fills", "partial", "days_over"]].values.tolist() == [[3, 0, 31], [0, 1, 25]]
    assert found["mean"].tolist() == pytest.approx([15, table["2024-02":]["a"].mean()])


def test_a_day_with_a_few_hours_is_not_counted():
    table = ramp(pd.date_range("2024-01-01 20:00", "2024-01-04 23:00", freq="h"))
    assert months(table, limit=-1)["days_over"].tolist() == [3]


def test_monthly_rows_give_years_and_count_steps():
    table = ramp(pd.date_range("2020-01-01", periods=18, freq="MS")).assign(dead=np.nan)
    found = summarize(stsrgl.fit(table, "interpolation"), limit=9.5).set_index("sensor")
    expected = [["2020", 5.5, 2, False], ["2021", 14.5, 6, True], ["all", 8.5, 8, False]]
    assert found.loc["a", ["period", "mean", "steps_over", "partial"]].values.tolist() == expected
    assert found.loc["dead", ["mean", "steps_over"]].isna().all(axis=None)


def test_intervals_hold_the_true_means_and_counts_and_close_where_nothing_is_missing():
    rng, index = np.random.default_rng(0), pd.date_range("2023-01-01", "2024-12-31")
    truth = pd.DataFrame(rng.normal(size=(len(index), 6)) + rng.normal(size=(len(index), 1)), index)
    gaps = (rng.random(truth.shape) < 0.4) & (np.arange(6) > 0)
    found = summarize(stsrgl.fit(truth.mask(gaps), "em"), limit=1.5)
    found = found[found["kind"] == "month"].assign(
        true_mean=truth.resample("MS").mean().T.stack().to_numpy(),
        true_days=(truth > 1.5).resample("MS").sum().T.stack().to_numpy(),
    )
    whole, gappy = found[found["sensor"] == 0], found[found["sensor"] > 0]
    assert whole["mean_lower"].equals(whole["mean"]) and whole["mean_upper"].equals(whole["mean"])
    assert 0.8 < gappy["true_mean"].between(gappy["mean_lower"], gappy["mean_upper"]).mean() < 0.98
    assert gappy.eval("days_over_lower <= true_days <= days_over_upper").mean() > 0.85
    assert gappy["days_over"].sum() == pytest.approx(gappy["true_days"].sum(), rel=0.07)


def test_the_interval_of_a_rarely_read_sensor_allows_for_its_unknown_level():
    truth = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 20)))
    truth += np.random.default_rng(1).normal(size=(400, 1))
    gaps = np.outer(np.arange(400) % 8 > 0, np.arange(20) >= 5)
    found = summarize(stsrgl.fit(truth.mask(gaps), "em")).iloc[5:]
    # Estimating the mean of 400 unit errors from 50 of them.
    expected = 2 * 1.645 * np.sqrt(1 / 50 - 1 / 400)
    assert (found["mean_upper"] - found["mean_lower"]).mean() == pytest.approx(expected, rel=0.35)


def test_one_reading_does_not_make_a_sensors_mean_certain():
    index = pd.date_range("2024-01-01", periods=60)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), index, ["a", "b"])
    table = table.assign(lone=[0.01] + [np.nan] * 59, steady=[np.nan] + [5.0] * 59)
    found = summarize(stsrgl.fit(table, "em"), limit=1).set_index("sensor")
    bounds = ["mean_lower", "mean_upper", "days_over_lower", "days_over_upper"]
    assert (found.loc["lone", "mean_upper"] - found.loc["lone", "mean_lower"] > 2).all()
    assert found.loc[["a", "steady"], bounds].notna().all(axis=None)
