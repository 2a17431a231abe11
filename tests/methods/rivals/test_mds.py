import numpy as np
import pandas as pd
import pytest

import stsrgl


@pytest.fixture(scope="module")
def tower():
    """Hourly weather, and a flux that saturates with light. `twin` fails when the flux does."""
    rng, steps = np.random.default_rng(0), 24 * 60
    sun = np.sin(np.arange(steps) / 24 * 2 * np.pi).clip(0) * rng.uniform(100, 800, steps)
    weather = {"Rg": sun, "VPD": rng.uniform(0, 20, steps), "Tair": rng.normal(15, 3, steps)}
    truth = pd.DataFrame(weather, pd.date_range("2020-05-01", periods=steps, freq="h"))
    truth["flux"] = -20 * sun / (sun + 200) + rng.normal(0, 0.3, steps)
    truth["twin"] = truth["flux"] + rng.normal(0, 0.01, steps)
    table = truth.copy()
    table.iloc[700:820, 3:] = np.nan
    return truth, table


def test_a_fill_is_the_mean_of_the_alike_readings_within_a_week(tower):
    table = tower[1]
    filled, checked = stsrgl.fit(table, "mds").filled["flux"], 0
    for time, now in table[table["flux"].isna()].iterrows():
        near = table.loc[time - pd.Timedelta(days=7) : time + pd.Timedelta(days=7)].dropna()
        limits = pd.Series({"Rg": np.clip(now["Rg"], 20, 50), "VPD": 5, "Tair": 2.5})
        alike = near[((near - now)[limits.index].abs() < limits).all(axis=1)]
        if len(alike) > 1:
            assert filled[time] == pytest.approx(alike["flux"].mean())
            checked += 1
    assert checked > 60


def test_with_no_driver_it_takes_the_same_hours_of_the_days_around(tower):
    table = tower[0].copy()
    table.iloc[499:502] = np.nan
    expected = table["flux"].iloc[[475, 476, 477, 523, 524, 525]].mean()
    assert stsrgl.fit(table, "mds").filled["flux"].iloc[500] == pytest.approx(expected)


def test_named_drivers_stand_in_for_the_usual_names(tower):
    table = tower[1]
    renamed = table.rename(columns={"VPD": "dryness", "Tair": "T = air"})
    named = stsrgl.fit(renamed, "mds", drivers="Rg=50, dryness=5, T = air=2.5")
    np.testing.assert_array_equal(named.filled, stsrgl.fit(table, "mds").filled)


def test_without_names_it_finds_a_driver_that_is_there_in_the_gap(tower):
    truth, table = tower
    filled = stsrgl.fit(table.set_axis(list("abcde"), axis=1), "mds").filled
    errors = (filled["d"] - truth["flux"]).abs()[table["flux"].isna()]
    assert errors.mean() < 0.6  # the same hours of other days give 1.0


@pytest.mark.parametrize(("drivers", "cause"), [("sun", "names 'sun'"), ("Rg=x", "above zero")])
def test_a_faulty_driver_gets_its_cause(tower, drivers, cause):
    with pytest.raises(stsrgl.InputError, match=cause):
        stsrgl.fit(tower[1], "mds", drivers=drivers)


def test_it_has_its_known_error_on_a_real_towers_five_day_gaps(shared):
    path = shared / "data" / "hard" / "flux_tharandt" / "values.csv"
    truth = pd.read_csv(path, index_col=0, parse_dates=True)
    errors = []
    for turn in range(5):  # which hides every reading once
        hidden = np.arange(len(truth)) // 240 % 5 == turn
        filled = stsrgl.fit(truth.assign(NEE=truth["NEE"].mask(hidden)), "mds").filled
        errors.append((filled - truth)["NEE"][hidden].abs())
    assert pd.concat(errors).mean() == pytest.approx(2.2, abs=0.2)
