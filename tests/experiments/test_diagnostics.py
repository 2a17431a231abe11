import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import acf

import stsrgl
from stsrgl.experiments.diagnostics import (
    Diagnostics,
    Whiteness,
    diagnose,
    spectral_radius,
    whiteness,
)


def test_the_radius_of_two_lags_is_the_largest_root_of_their_polynomial():
    transitions = np.array([np.diag([0.5, 1.1]), np.diag([0.3, -0.5])])
    roots = np.r_[np.roots([1, -0.5, -0.3]), np.roots([1, -1.1, 0.5])]
    assert spectral_radius(transitions) == pytest.approx(np.abs(roots).max())


def test_the_radius_of_a_large_triangular_matrix_is_on_its_diagonal():
    diagonal = np.r_[-1.2, np.linspace(0, 0.9, 1599)]
    matrix = np.diag(diagonal) + np.diag(np.full(1599, 0.01), 1)
    assert spectral_radius(matrix[None]) == pytest.approx(1.2, rel=1e-4)


def test_a_radius_of_one_is_called_unstable():
    assert "A is not stable" in Diagnostics(1.0, None, None, 3).stability_verdict()
    assert "halves in about 7 steps" in Diagnostics(0.9, None, None, 3).stability_verdict()


def test_without_gaps_whiteness_agrees_with_statsmodels():
    series = np.random.default_rng(0).normal(size=20_000)
    found = whiteness(pd.DataFrame(series))
    np.testing.assert_allclose(found.autocorrelation[0], acf(series, nlags=10)[1:], atol=1e-4)
    expected = acorr_ljungbox(series, lags=[10])["lb_pvalue"].item()
    assert found.p_values[0] == pytest.approx(expected, abs=0.02)


def test_gaps_and_bursts_do_not_make_white_noise_fail_but_memory_does():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 600)) * np.repeat(rng.choice([1, 5], size=(20, 600)), 20, axis=0)
    gaps = rng.random(noise.shape) < 0.3
    white = whiteness(pd.DataFrame(noise).mask(gaps))
    assert 0.02 < (white.p_values < 0.05).mean() < 0.08
    coloured = whiteness(pd.DataFrame(lfilter([1], [1, -0.4], noise, axis=0)).mask(gaps))
    assert "not white" in coloured.verdict()


@pytest.mark.parametrize(("failures", "white"), [(0, True), (3, True), (4, False)])
def test_residuals_are_white_while_chance_explains_the_failures(failures, white):
    # Of 20 sensors, 3 or more fail with chance 0.075, and 4 or more with chance 0.016.
    p_values = pd.Series([0.01] * failures + [0.5] * (20 - failures))
    assert Whiteness(pd.DataFrame(), p_values).white == white


def test_too_few_residuals_give_no_verdict():
    assert "too few" in whiteness(pd.DataFrame({"a": [1.0, -1.0, 2.0]})).verdict()


def test_a_planted_fault_heads_the_suspicious_readings():
    table = stsrgl.sample("us_stations_2025").values.iloc[:150, :12].copy()
    table.iloc[70, 3] += 20
    worst = diagnose(stsrgl.fit(table, "em")).suspicious.iloc[0]
    assert (worst["time"], worst["sensor"]) == (table.index[70], table.columns[3])
    assert worst["z_score"] > 0 and worst["reading"] == table.iloc[70, 3]
