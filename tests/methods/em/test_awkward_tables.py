import numpy as np
import pandas as pd
import pytest

import stsrgl

pytestmark = pytest.mark.filterwarnings("error")


def holes(values, share=0.2):
    table = pd.DataFrame(values)
    return table.mask(np.random.default_rng(5).random(table.shape) < share)


def blank(table, rows, columns=slice(None)):
    table = table.copy()
    table.iloc[rows, columns] = np.nan
    return table


AWKWARD = {
    "one column": lambda t: t.iloc[:, :1],
    "one row": lambda t: t.iloc[:1],
    "two rows": lambda t: t.iloc[:2],
    "fewer steps than sensors": lambda t: t.iloc[:7],
    "duplicates": lambda t: t.assign(twin=t.t00, triplet=t.t00),
    "constant": lambda t: t.assign(stuck=t.t00 * 0 + 3),
    "all constant": lambda t: t * 0 + 3,
    "one reading": lambda t: blank(t, slice(1, None), 0),
    "three readings": lambda t: blank(t, slice(4, None), 0),
    "blackouts": lambda t: blank(t, np.arange(len(t)) % 50 < 20),
    "gaps at both ends": lambda t: blank(blank(t, slice(30)), slice(-30, None)),
    "never together": lambda t: t.where(np.arange(len(t))[:, None] // 13 == np.arange(12)),
    "huge": lambda t: t * 1e200,
    "ramps": lambda t: holes(np.outer(np.arange(200.0), [1, 2, -3])),
    "steps": lambda t: holes(np.repeat([[0.0, 1], [1, 5]], 80, axis=0)),
    "mostly zero": lambda t: holes(np.random.default_rng(0).poisson(0.05, (300, 5))),
    "almost all missing": lambda t: holes(t, 0.95),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_the_result_is_sound(damaged, name):
    table = AWKWARD[name](damaged.table.iloc[:160]).dropna(axis=1, how="all")
    fit = stsrgl.fit(table)
    lower, upper = fit.interval()
    assert ((lower <= fit.denoised) & (fit.denoised <= upper)).all().all()
    reach = 3 * (table.max() - table.min()).max()
    for values in (fit.filled, fit.forecast(20).values):
        assert (values - table.mean()).abs().le(reach).all().all()
    for part in (lower, upper, fit.laplacian, fit.transition, *fit.draws(1)):
        assert np.isfinite(part.to_numpy()).all()


def test_a_twin_is_filled_from_its_twin(network):
    table = holes(network.assign(twin=network.t00))
    known = table.t00.isna() & table.twin.notna()
    assert (stsrgl.fit(table).filled.t00 - table.twin)[known].abs().mean() < 0.05


@pytest.mark.parametrize("readings", [6, 12, 30])
def test_a_nearly_empty_column_leans_on_its_neighbours(network, readings):
    kept = np.random.default_rng(readings).choice(600, readings, replace=False)
    table = blank(network, np.setdiff1d(np.arange(600), kept), 5)
    error = (stsrgl.fit(table).filled.t05 - network.t05).abs().mean()
    assert error < 0.7 * (table.t05.mean() - network.t05).abs().mean()


def test_a_lone_reading_gets_a_wide_interval_that_respects_the_floor(network):
    rain = (network - network.mean()).clip(lower=0).iloc[:200]
    lower, upper = stsrgl.fit(blank(rain, slice(1, None), 0)).interval()
    assert lower.t00.min() == 0
    assert upper.t00.mean() > rain.t01.quantile(0.8)
    assert rain.t00.between(lower.t00, upper.t00).mean() > 0.85


def test_an_empty_column_stays_empty_and_is_named(damaged):
    fit = stsrgl.fit(damaged.table.iloc[:100].assign(broken=np.nan))
    assert fit.filled.broken.isna().all()
    assert fit.empty == ["broken"]
    assert "broken" in fit.notes[0]


def test_concentrations_are_floored_and_warm_celsius_is_not(network):
    rng, weather = np.random.default_rng(0), network - network.mean()
    table = pd.DataFrame(
        {
            "cold": weather.t00,
            "warm": weather.t00 + 0.3 * rng.normal(size=600) - weather.t00.min() + 1,
            "dust": np.exp(weather.t06 / 2) + 0.15 * rng.normal(size=600),
            "rain": weather.t11.clip(lower=2) - 2,
        }
    )
    assert table.dust.min() < 0 < table.warm.min()
    gappy = blank(holes(table), slice(300, 340))
    fit = stsrgl.fit(gappy)
    assert fit.nonnegative == ["dust", "rain"]
    for part in (fit.filled, fit.interval(0.99)[0], *fit.draws(2)):
        assert part.where(gappy.isna())[fit.nonnegative].min().min() >= 0
    assert stsrgl.fit(gappy, settings=fit.settings, floor="none").nonnegative == []
    assert stsrgl.fit(gappy, settings=fit.settings, floor="all").denoised.min().min() >= 0


def test_draws_of_rare_counts_keep_their_mean():
    counts = holes(np.random.default_rng(0).poisson(0.08, (1500, 4)), 0.3)
    drawn = np.array(stsrgl.fit(counts).draws(10))[:, counts.isna()]
    assert drawn.mean() == pytest.approx(0.08, rel=0.5)
