import numpy as np
import pandas as pd
import pytest

from stsrgl.data.damage import Damage, damage
from stsrgl.gap_runs import runs_of
from stsrgl.holdout import gap_shaped

TRUTH = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 30)) * np.arange(1, 31))
INTACT = Damage(sampling_rate=1.0, noise_variance=0.0)


def test_really_missing_cells_never_count_as_hidden():
    truth = TRUTH.mask(TRUTH > 20)
    damaged = damage(truth, Damage(0.5))
    assert not damaged.hidden[truth.isna()].any()
    np.testing.assert_array_equal(damaged.table.isna(), damaged.hidden | truth.isna())


def test_rates_and_noise_are_as_asked():
    damaged = damage(TRUTH, Damage(0.7, 0.25))
    assert damaged.hidden.mean() == pytest.approx(0.3, abs=0.01)
    assert np.nanvar((damaged.table - TRUTH) / TRUTH.std()) == pytest.approx(0.25, abs=0.01)
    assert set(damage(TRUTH, Damage(0.7), equal_rows=True).hidden.sum(axis=1)) == {9}


def test_outages_blackouts_and_deaths_have_their_shapes():
    outages = damage(TRUTH, INTACT.replace(outages=0.3)).hidden
    assert outages.mean() == pytest.approx(0.3, abs=0.03)
    assert np.median(runs_of(outages)[2]) > 10
    blackout = damage(TRUTH, INTACT.replace(blackouts=1, gap_length=12)).hidden
    assert blackout.all(axis=1).sum() == blackout.any(axis=1).sum() == 12
    _, first, length = runs_of(damage(TRUTH, INTACT.replace(deaths=2)).hidden)
    assert list(first + length) == [1000, 1000]


@pytest.mark.parametrize(
    "recipe",
    [Damage(0.8), *(INTACT.replace(outages=share, gap_length=30) for share in (0.2, 0.001))],
)
def test_held_out_readings_look_like_the_real_gaps(recipe):
    gaps = damage(TRUTH, recipe).hidden
    hidden = gap_shaped(~gaps, 0.1, np.random.default_rng(0))
    assert not (hidden & gaps).any()
    assert hidden.sum() / (~gaps).sum() == pytest.approx(0.1, abs=0.015)
    assert runs_of(hidden)[2].mean() == pytest.approx(runs_of(gaps)[2].mean(), rel=0.35)


def test_holding_out_leaves_every_sensor_some_readings():
    observed = np.random.default_rng(0).random((200, 20)) < np.linspace(0.01, 0.9, 20)
    left = (observed & ~gap_shaped(observed, 0.3, np.random.default_rng(0))).sum(axis=0)
    assert (left >= np.minimum(observed.sum(axis=0), 5)).all()
