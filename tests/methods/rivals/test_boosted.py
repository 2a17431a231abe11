import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.methods.rivals.boosted import features
from stsrgl.methods.rivals.by_sensor import explained_variance


def test_the_features_match_a_series_worked_by_hand():
    own = np.r_[np.nan, 5, np.full(48, np.nan), 7, np.nan]
    found = features(own, np.arange(52.0)[:, None] * 10, np.array([0, 49, 51]))
    expected = [
        [0, np.nan, np.nan, 5, 1, 0, 0, 0, 0],
        [490, 5, 48, 7, 1, 1, 1, 49, 49],
        [510, 7, 1, np.nan, np.nan, 3, 3, 51, 51],
    ]
    np.testing.assert_array_equal(found, expected)


def test_sensors_are_ranked_by_their_pairwise_correlations(gappy):
    expected = pd.DataFrame(gappy).corr().to_numpy() ** 2 - np.eye(gappy.shape[1])
    np.testing.assert_allclose(explained_variance(gappy), expected, atol=1e-12)


def test_it_learns_a_bend_and_a_daily_shape_that_no_line_can():
    rng = np.random.default_rng(0)
    driver, noon = rng.normal(size=2000), np.arange(2000) % 24 == 12
    truth = pd.DataFrame({"driver": driver, "answer": np.abs(driver) + 3 * noon})
    hidden = rng.random(2000) < 0.1
    table = truth.assign(answer=truth["answer"].mask(hidden))
    errors = (stsrgl.fit(table, "lightgbm").filled - truth)["answer"][hidden].abs()
    assert errors.mean() < 0.15  # a constant is off by 0.6


@pytest.mark.parametrize(("kind", "quoted"), [("points", 14.77), ("outages", 18.31)])
def test_it_matches_an_independent_version_on_chickenpox(shared, kind, quoted):
    folder = shared / "data" / "chickenpox_hungary"
    truth = pd.read_csv(folder / "values.csv", index_col=0).to_numpy(float)
    hidden = np.load(folder / "hidden.npz")[kind]
    filled = stsrgl.fit(np.where(hidden, np.nan, truth), "lightgbm").filled.to_numpy()
    assert np.abs(filled - truth)[hidden].mean() == pytest.approx(quoted, rel=0.05)
