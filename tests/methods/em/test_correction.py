import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl
from stsrgl.data.damage import Damage, damage


@pytest.fixture(scope="module")
def plant():
    """Hourly sensors that depend on two drivers, but not linearly."""
    rng, steps = np.random.default_rng(0), 2600
    a, b = (pd.Series(rng.normal(size=steps)).ewm(alpha=0.4).mean() * 2 for _ in range(2))
    values = {"a": a, "b": b, "square": a**2, "product": a * b, "kink": abs(a - b)}
    truth = pd.DataFrame(values) + 0.05 * rng.normal(size=(steps, 5)) - 3
    return damage(truth.set_axis(pd.date_range("2022", periods=steps, freq="h")), Damage(0.85, 0))


@pytest.fixture(scope="module")
def stream(plant):
    return list(stsrgl.stream(plant.table))


@pytest.fixture(scope="module")
def corrected(stream):
    return stream[-1]


def test_it_is_chosen_where_it_pays_and_leaves_the_graphs_alone(made, plant, corrected):
    linear = stsrgl.fit(plant.table, settings=corrected.settings, correction=False)
    errors = [made.error(each.filled, plant.truth, plant.table) for each in (corrected, linear)]
    assert errors[0] < 0.8 * errors[1]
    assert_frame_equal(corrected.uncorrected, linear.filled, atol=1e-5)
    assert_frame_equal(corrected.edges, linear.edges)
    assert_frame_equal(corrected.arrows, linear.arrows)


def test_it_is_skipped_on_a_linear_table(made):
    assert not stsrgl.fit(made.holes(made.dated(made.weather(2000, 8)))).settings.correction


def test_the_linear_fill_is_on_show_while_the_trees_grow(stream):
    waiting = [each for each in stream[:-1] if each.snapshot.stage == "Correcting the fills"]
    assert len(waiting) > 3
    assert_frame_equal(waiting[0].filled, stream[-1].uncorrected, atol=1e-5)
    assert (np.diff([each.snapshot.progress for each in stream]) >= 0).all()


def test_intervals_and_draws_are_centred_on_the_corrected_fills(made, plant, corrected):
    for level in (0.5, 0.9):
        assert made.coverage(corrected, plant.truth, level) == pytest.approx(level, abs=0.05)
    above = np.array(corrected.draws(5)) > corrected.filled.to_numpy()
    assert above[:, plant.hidden].mean() == pytest.approx(0.5, abs=0.02)
    assert made.coverage(corrected, corrected.draws(1)[0]) == pytest.approx(0.9, abs=0.03)


def test_settings_units_and_column_order_give_the_same_result(plant, corrected):
    factor = np.array([1e-3, 7, 1e4, 0.2, 3])
    other = stsrgl.fit((plant.table * factor).iloc[:, ::-1], settings=corrected.settings)
    assert_frame_equal(other.filled.iloc[:, ::-1] / factor, corrected.filled, rtol=1e-9)
    assert_frame_equal(
        other.interval()[1].iloc[:, ::-1] / factor, corrected.interval()[1], rtol=1e-9
    )


def test_a_saved_run_corrects_new_rows(made, plant, corrected, tmp_path):
    stsrgl.save(corrected, tmp_path / "run")
    loaded = stsrgl.load(tmp_path / "run")
    assert_frame_equal(loaded.interval()[0], corrected.interval()[0], check_exact=True)
    truth = plant.truth.iloc[::-1].set_axis(plant.truth.index + pd.Timedelta(days=365)).iloc[:600]
    new = made.holes(truth)
    applied = loaded.apply(new)
    assert_frame_equal(applied.filled, corrected.apply(new).filled, check_exact=True)
    assert made.error(applied.filled, truth, new) < 0.85 * made.error(
        applied.uncorrected, truth, new
    )


def test_a_forecast_is_left_to_the_linear_model(corrected):
    linear = stsrgl.fit(corrected.table, settings=corrected.settings, correction=False)
    assert_frame_equal(corrected.forecast(5).values, linear.forecast(5).values)


@pytest.mark.parametrize("gauges, steps", [(8, 1500), (1, 6000)])
def test_rain_keeps_its_dry_days_and_its_total(made, gauges, steps):
    truth = made.dated(np.maximum(made.weather(steps, gauges, 0.3, 0.85) - 0.4, 0) ** 1.5)
    table = made.outages(truth, 0.2)
    fit, hidden = stsrgl.fit(table), table.isna().to_numpy()
    true = truth.to_numpy()[hidden]
    for values in (fit.filled.to_numpy()[hidden], np.array(fit.draws(6))[:, hidden]):
        assert values.min() == 0
        assert (values == 0).mean() == pytest.approx((true == 0).mean(), abs=0.05)
        assert values.mean() == pytest.approx(true.mean(), rel=0.08 if gauges > 1 else 0.15)
    assert 0.85 < made.coverage(fit, truth) < 0.95


def test_the_sun_stays_down_at_night_through_a_blackout(made):
    hours = np.arange(24 * 200)[:, None]
    height = -np.cos(hours * np.pi / 12) - 0.4 * np.cos(hours * np.pi / 4380)
    truth = made.dated(800 * height.clip(0) / (1 + np.exp(made.weather(4800, 2, 0.95))), "h")
    table = made.holes(truth, 0.03).mask(np.broadcast_to(hours % 500 >= 452, truth.shape))
    fit = stsrgl.fit(table)
    night = np.broadcast_to(height < -0.15, truth.shape)
    assert fit.filled.to_numpy()[night].max() == 0
    assert fit.filled.sum().sum() == pytest.approx(truth.sum().sum(), rel=0.03)
    assert (fit.forecast(48).values.between_time("23:00", "01:00") == 0).all(axis=None)


def test_clusters_keep_rain_dry(made):
    truth = made.dated(np.maximum(made.weather(200, 30, 0.3, 0.85) - 0.4, 0))
    fit = stsrgl.fit(made.holes(truth), cluster_size=20)
    assert len(fit.snapshot.model.parts) > 1
    assert (fit.filled == 0).mean(axis=None) == pytest.approx(
        (truth == 0).mean(axis=None), abs=0.01
    )


def test_trees_that_learned_with_dates_fill_rows_without(made):
    table = made.holes(made.dated(np.maximum(made.weather(300, 4, 0.3), 0)))
    assert stsrgl.fit(table).apply(table.to_numpy()[:50]).filled.notna().all(axis=None)
