import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.methods.em.clock import Clock
from stsrgl.methods.em.cycles import evident_terms, shortest_period

DAY = np.arange(365.0)[:, None]


def terms(table):
    standardised = ((table - table.mean()) / table.std()).to_numpy("float32")
    return evident_terms(standardised, Clock.of(table.index))


def test_a_curve_must_beat_a_wandering_level(made):
    walks = [terms(made.dated(made.rng.normal(size=(335, 4)).cumsum(axis=0))) for _ in range(10)]
    assert sum(each["trend"] or each["yearly"] > 0 for each in walks) <= 2
    noise = made.weather(365, 4, 0.5)
    line, season = (
        terms(made.dated(DAY / 50 + noise)),
        terms(made.dated(4 * np.cos(DAY / 58) + noise)),
    )
    assert (line["trend"], line["yearly"], season["trend"], season["yearly"]) == (True, 0, False, 2)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("slope", [0.1, -0.03])
def test_a_trend_goes_on_past_both_ends(made, slope, dated):
    truth = made.dated(slope * DAY + 0.5 * made.weather(365, 3, 0.3))
    truth = truth if dated else truth.reset_index(drop=True)
    table = made.holes(truth.iloc[:335], 0.1)
    table.iloc[:30] = np.nan
    fit = stsrgl.fit(table)
    ahead, future = fit.forecast(30), truth.iloc[335:]
    assert (ahead.values - future).abs().mean(axis=None) < 0.55
    assert (fit.filled - truth).iloc[:30].abs().mean(axis=None) < 0.55
    assert ((ahead.lower <= future) & (future <= ahead.upper)).mean(axis=None) > 0.85


def test_the_intervals_of_a_random_walk_widen_enough(made):
    held, errors = [], []
    for sensors in (40, 20, 10, 10, 5, 5):  # each walk is one trial
        truth = made.dated(made.rng.normal(size=(395, sensors)).cumsum(axis=0))
        ahead, future = stsrgl.fit(truth.iloc[:335]).forecast(60), truth.iloc[335:]
        held += list(((ahead.lower <= future) & (future <= ahead.upper)).mean())
        errors.append(
            [(future - each).abs().sum(axis=None) for each in (ahead.values, truth.iloc[334])]
        )
    assert np.mean(held) > 0.85
    ours, last_value = np.sum(errors, axis=0)
    assert ours < 1.3 * last_value


def test_a_trend_that_ended_is_not_forced_on_later_rows(made):
    days = np.arange(900.0)[:, None]
    truth = made.dated(np.minimum(days, 200) / 10 + made.weather(900, 3, 0.3))
    model, new = stsrgl.fit(truth.iloc[:200]), made.outages(truth.iloc[700:], 0.3)
    assert model.settings.trend
    assert made.error(model.apply(new).filled, truth.iloc[700:], new) < 1.5


def test_the_reference_trend_starts_where_it_should(shared):
    table = stsrgl.read(shared / "cases" / "trend_leading_gap.csv").values
    np.testing.assert_allclose(stsrgl.fit(table).filled.iloc[:3, 0], [50, 52, 53], atol=0.6)


def test_a_period_is_found_without_dates(made):
    noise, clock = made.weather(1500, 3), Clock.of(pd.RangeIndex(1500))
    pulses = 3.0 * (np.arange(1500)[:, None] % 37 < 5)
    assert shortest_period(noise + pulses, clock) == 37
    assert shortest_period(noise, clock) == 0
