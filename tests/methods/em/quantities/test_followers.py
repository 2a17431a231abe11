import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import stsrgl


@pytest.mark.parametrize("slope, offset", [(1, 0), (1.8, 32), (-2, 0)])
def test_a_copy_is_filled_exactly_where_the_other_was_read(made, network, slope, offset):
    truth = network.assign(copy=slope * network.t03 + offset)
    table = made.holes(truth, 0.25)
    fit = stsrgl.fit(table)
    known = table[["t03", "copy"]].notna().any(axis=1)
    gaps = table.isna().to_numpy() & np.outer(known, truth.columns.isin(["t03", "copy"]))
    for each in (fit.filled, *fit.interval(), *fit.draws(1)):
        np.testing.assert_allclose(each.to_numpy()[gaps], truth.to_numpy()[gaps], atol=1e-9)
    lower, upper = fit.interval()
    assert (lower <= upper + 1e-9).all(axis=None)
    assert np.sign(fit.undirected.edges["t03", "copy"]["weight"]) == np.sign(slope)
    assert_frame_equal(stsrgl.fit(table.iloc[:, ::-1]).filled[truth.columns], fit.filled)


def test_a_copy_that_parts_from_its_original_is_no_longer_certain(made, network):
    truth = network.assign(copy=network.t03)
    truth.iloc[400:, -1] += 2 + made.rng.normal(size=200)
    new = made.holes(truth.iloc[400:].shift(365, "D"))
    applied = stsrgl.fit(truth.iloc[:400].assign(copy=made.holes(network.t03))).apply(new)
    copy = (
        truth.iloc[400:].shift(365, "D").where(np.broadcast_to(truth.columns == "copy", new.shape))
    )
    assert made.coverage(applied, copy) > 0.8


def test_a_gauge_that_reported_ten_wet_days_gets_its_neighbours_total(made):
    truth = made.dated(np.maximum(made.weather(900, 7, 0.3, 0.9) - 0.4, 0) ** 1.5)
    table = truth.copy()
    table.iloc[np.setdiff1d(np.arange(900), np.flatnonzero(truth[0] > 0.3)[:10]), 0] = np.nan
    filled = stsrgl.fit(table).filled[0]
    assert filled.sum() == pytest.approx(truth[0].sum(), rel=0.25)
    assert (filled == 0).mean() == pytest.approx((truth[0] == 0).mean(), abs=0.05)


def test_a_few_dry_days_do_not_make_a_desert(made):
    truth = made.dated(np.maximum(made.weather(600, 5, 0.3, 0.9) - 0.4, 0))
    table = truth.copy()
    table.iloc[np.setdiff1d(np.arange(600), np.flatnonzero(truth[0] == 0)[:6]), 0] = np.nan
    assert stsrgl.fit(table).filled[0].sum() == pytest.approx(truth[0].sum(), rel=0.25)


@pytest.mark.parametrize("days", [1, 8, 40])
def test_a_thermometer_read_only_in_summer_has_its_neighbours_winter(made, days):
    season = 10 - 12 * np.cos(2 * np.pi * np.arange(365)[:, None] / 365)
    truth = made.dated(season + 3 * made.weather(365, 8, 0.7, 0.9))
    table = truth.copy()
    table.iloc[np.r_[:180, 180 + days : 365], 0] = np.nan
    fit = stsrgl.fit(table)
    assert made.error(fit.filled, truth, table) < 3
    assert made.coverage(fit, truth) > 0.8


def test_atlantas_barely_read_gauges_get_their_neighbours_yearly_rain(shared):
    table = stsrgl.read(shared / "data/raw/noaa_cdo_daily_atlanta_rain.csv", variable="PRCP").values
    yearly = 365 * stsrgl.fit(table).filled.mean()[table.count() <= 10]
    assert yearly.between(43, 83).tolist() == [True] * 3
