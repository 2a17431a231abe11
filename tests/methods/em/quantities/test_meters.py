import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.methods.em.quantities.meters import accumulated

GAP = np.nan


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("use", [np.exp, lambda z: np.maximum(z, 0)], ids=["steady", "idle"])
def test_a_meter_never_runs_backwards(made, side, use):
    truth = made.dated(5000 + side * use(0.5 * made.weather(400, 5, 0.5, 0.6)).cumsum(axis=0))
    table = made.outages(truth)
    fit = stsrgl.fit(table)
    ahead = fit.forecast(20)
    for each in (
        pd.concat([fit.filled, ahead.values]),
        *fit.interval(),
        ahead.lower,
        *fit.draws(2),
    ):
        assert (side * each.diff()).min(axis=None) >= -1e-9
    line = table.interpolate(limit_direction="both")
    assert made.error(fit.filled, truth, table) < made.error(line, truth, table)
    assert made.coverage(fit, truth) > 0.8


def test_a_forecast_goes_on_at_the_mean_rate(made):
    truth = made.dated(np.exp(made.weather(560, 12, 0.2, 0)).cumsum(axis=0))
    ahead, future = stsrgl.fit(made.holes(truth.iloc[:500])).forecast(60), truth.iloc[500:]
    rise = ahead.values.iloc[-1] - truth.iloc[499]
    assert rise.mean() == pytest.approx(60 * np.exp(0.5), rel=0.1)
    assert ((ahead.lower <= future) & (future <= ahead.upper)).mean(axis=None) > 0.8


@pytest.mark.parametrize(
    "readings, steps, expected",
    [
        ([GAP, 10, GAP, GAP, 22, GAP], [9, 2, 1, 2, 3, 4], [8, 10, 12, 16, 22, 26]),
        ([10, GAP, 14], [0, 0, 0], [10, 12, 14]),
        ([90, GAP, 1], [0, 3, 3], [90, 93, 1]),
    ],
    ids=["joined at both ends", "no steps to go by", "reset"],
)
def test_steps_are_shared_out_between_the_readings(readings, steps, expected):
    np.testing.assert_allclose(accumulated(np.array(steps, float), np.array(readings), 0), expected)


def test_the_reference_meter_rises_after_its_last_reading(shared):
    table = stsrgl.read(shared / "cases" / "meter_trailing_gap.csv").values
    assert stsrgl.fit(table).filled.iloc[-1, 0] == pytest.approx(6204.5, abs=1.5)
