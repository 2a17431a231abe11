import numpy as np
import pytest

import stsrgl


@pytest.mark.parametrize("steps", [365, 1200])
def test_an_extreme_that_the_sensors_share_is_real(made, steps):
    values = 7 * np.exp(0.3 * made.weather(steps, 8))
    values[200:210] += 490 * np.exp(0.08 * made.rng.normal(size=(10, 8)))
    table = made.holes(made.dated(values), 0.1)
    table.iloc[203:207, 2] = np.nan
    fit = stsrgl.fit(table)
    assert not fit.set_aside.any(axis=None)
    np.testing.assert_allclose(fit.filled.iloc[203:207, 2], values[203:207, 2], rtol=0.3)


def test_a_flood_at_one_gauge_is_real_and_a_lone_spike_is_not(made):
    values = 5 + made.weather(1000, 2, shared=0)
    values[300:304, 0], values[600, 1] = [90, 400, 250, 80], 400
    aside = stsrgl.fit(made.holes(made.dated(values), 0.001)).set_aside
    assert np.argwhere(aside).tolist() == [[600, 1]]


@pytest.mark.parametrize("code, share", [(-9999, 0.04), (-9999, 0.6), (-5000, 0.1), (999.9, 0.1)])
def test_a_code_stays_out_of_the_model_however_frequent(made, code, share):
    truth = made.dated(20 + 3 * made.weather(400, 5))
    table, coded = made.holes(truth), made.rng.random(400) < share
    table.iloc[coded, 1:3] = code
    fit = stsrgl.fit(table)
    assert (fit.filled - truth).abs()[table.isna()].max(axis=None) < 6
    assert (fit.filled.iloc[coded, 1] == code).all()
    assert f"{2 * coded.sum()} readings such as {code:g}" in fit.notes[0]


def test_a_model_knows_a_code_among_three_new_rows(made):
    truth = made.dated(20 + 3 * made.weather(303, 4))
    new = truth.iloc[300:].copy()
    new.iloc[1, :2] = -9999, np.nan
    applied = stsrgl.fit(truth.iloc[:300]).apply(new)
    assert applied.filled.iloc[1, 1] == pytest.approx(truth.iloc[301, 1], abs=3)
    assert "-9999" in applied.notes[0]
