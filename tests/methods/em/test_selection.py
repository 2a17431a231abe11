"""Each heat of the race has a kind of table on which it finds the better setting."""

import numpy as np
import pytest
from scipy.signal import lfilter

import stsrgl
from stsrgl.methods.em.selection import FIRST_GUESS


def echoes(made, lag):
    taps = {2: [1, -1.2, 0.7], 3: [1, -1.2, 0.9, -0.55]}[lag]
    return lfilter([1], taps, made.rng.normal(size=(700, 5)), axis=0)


def dense_links(made):
    return made.weather(250, 8, 0.3, 0) @ made.rng.normal(size=(8, 40)) + 0.1 * made.rng.normal(
        size=(250, 40)
    )


def dense_leads(made):
    rotation = np.linalg.qr(made.rng.normal(size=(25, 25)))[0]
    values = made.rng.normal(size=(500, 25))
    for step in range(1, 500):
        values[step] += 0.95 * rotation @ values[step - 1]
    return values


@pytest.mark.parametrize(
    "make, name, is_right",
    [
        (lambda made: echoes(made, 2), "lags", lambda lags: lags >= 2),
        (lambda made: echoes(made, 3), "lags", lambda lags: lags == 3),
        (dense_links, "diffuse_edges", lambda share: share > 0.5),
        (dense_links, "diffuse_arrows", lambda share: share > 0.4),
        (dense_leads, "diffuse_arrows", lambda share: share > 0),
        (
            lambda made: np.exp(0.3 * made.weather(600, 8, 0.9, 0.9)),
            "power",
            lambda power: power < 1,
        ),
    ],
    ids=["two lags", "three lags", "dense links", "their leads", "dense leads", "skew"],
)
def test_the_race_leaves_the_first_guess_where_another_setting_fills_better(
    made, make, name, is_right
):
    truth = made.dated(make(made))
    table = made.holes(truth)
    fit = stsrgl.fit(table, correction=False)
    unraced = stsrgl.fit(table, settings=fit.settings, **{name: FIRST_GUESS[name]})
    assert is_right(getattr(fit.settings, name))
    assert made.error(fit.filled, truth, table) < made.error(unraced.filled, truth, table)


def test_a_lower_arrow_penalty_wins_where_the_arrows_are_many(made):
    fit = stsrgl.fit(made.holes(made.dated(dense_leads(made))), diffuse_arrows=0, correction=False)
    assert fit.settings.alpha1 < FIRST_GUESS["alpha1"]


def test_volatility_is_dropped_where_one_sensors_jumps_are_not_the_others(shared):
    table = stsrgl.read(shared / "data/hard/italy_air/values.csv").values
    assert not stsrgl.fit(
        table.mask(np.random.default_rng(0).random(table.shape) < 0.2), correction=False
    ).settings.spells


def test_a_fit_remembers_which_settings_it_chose(damaged, tmp_path):
    stsrgl.save(stsrgl.fit(damaged.table, lags=2), tmp_path / "run")
    fit = stsrgl.load(tmp_path / "run")
    assert (fit.requested.lags, fit.requested.alpha1) == (2, None)
    assert fit.settings.alpha1 is not None
