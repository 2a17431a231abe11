import numpy as np
import pytest

import stsrgl
from stsrgl.methods.em import calibration


def test_intervals_for_means_hold_across_long_gaps(made):
    held = []
    for _ in range(3):
        slow = 0.25 * made.weather(800, 50, 0.99, 0)
        truth = made.dated(made.weather(800, 50, 0.5, 0.9) + slow, "h")
        table = truth.mask((np.arange(800)[:, None] - made.rng.integers(700, size=50)) // 100 == 0)
        fit = stsrgl.fit(table, correction=False)
        for each in (fit, stsrgl.fit(table, settings=fit.settings, drift=0)):
            means = stsrgl.summarize(each).query("kind == 'all'").set_index("sensor")
            held.append(truth.mean().between(means.mean_lower, means.mean_upper).mean())
    assert 0.83 <= np.mean(held[::2]) <= 0.97
    assert np.mean(held[1::2]) < 0.8


@pytest.mark.parametrize("swing", [3, 6])
def test_the_night_is_not_claimed_by_sensors_that_are_read_by_day(made, swing):
    hours = np.arange(24 * 40)[:, None]
    truth = made.dated(
        14 + swing * np.cos((hours - 13) * np.pi / 12) + made.weather(960, 3, 0.95), "h"
    )
    fit = stsrgl.fit(truth.where(np.broadcast_to(abs(hours % 24 - 12.5) < 5, truth.shape)))
    means = stsrgl.summarize(fit).query("kind == 'all'").set_index("sensor")
    assert truth.mean().between(means.mean_lower, means.mean_upper).all()
    assert made.coverage(fit, truth) > 0.85


def test_a_network_that_is_never_read_twice_in_a_row_gets_wider_intervals(made):
    truth = stsrgl.sample("us_stations_2025").values.iloc[:, 1::4]
    assert made.coverage(stsrgl.fit(truth.iloc[::3].reindex(truth.index)), truth) > 0.8


def test_intervals_are_not_too_wide_where_the_race_overfits(made, shared, monkeypatch):
    """The race sees fewer readings than the final fit, which near-collinear data feels."""
    truth = stsrgl.read(shared / "data/us_temperature/values.csv").values.iloc[:300]
    tables = [made.holes(truth, 0.3) for _ in range(3)]
    held = np.mean([made.coverage(stsrgl.fit(each), truth) for each in tables])
    monkeypatch.setattr(calibration, "_USUAL_SCALE", np.inf)
    unshrunk = np.mean([made.coverage(stsrgl.fit(each), truth) for each in tables])
    assert 0.85 < held < min(0.95, unshrunk - 0.01)


def test_a_sensor_with_one_short_record_does_not_run_away(made, shared):
    truth = stsrgl.read(shared / "data/molene_temperature/values.csv").values
    truth, hours = truth.loc[:, truth.count() > 600], np.arange(len(truth))[:, None]
    first = np.where(
        np.arange(truth.shape[1]) % 5 != 1, -1, made.rng.integers(600, size=truth.shape[1])
    )
    table = truth.where((first < 0) | ((hours - first) // 120 == 0))
    errors = (stsrgl.fit(table, daily=2, power=0.5, correction=False).filled - truth).abs()
    assert (errors.mean() / truth.std()).max() < 0.7


def test_new_rows_that_are_stormier_than_the_fitted_ones_get_wider_intervals(made):
    fit = stsrgl.fit(made.holes(made.dated(made.weather(600, 10))), spells=True)
    storm = made.dated(2.5 * made.weather(300, 10)).shift(2000, freq="D")
    assert made.coverage(fit.apply(made.holes(storm)), storm) > 0.8
