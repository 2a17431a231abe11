import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.dataset import Dataset


def everything(fit):
    gaps = fit.table.isna()
    parts = [part[gaps] for part in (fit.filled, *fit.interval(0.99), *fit.draws(3))]
    ahead = fit.forecast(10)
    return pd.concat([*parts, ahead.values, ahead.lower, ahead.upper])


def test_each_kind_is_told_from_its_readings(made):
    z = made.weather(500, 8, shared=0).T
    table = pd.DataFrame(
        {
            "unbounded": z[0],
            "bounded": np.exp(z[1]),
            "intermittent": np.maximum(z[2], 0),
            "count": made.rng.poisson(np.exp(z[3] - 1)),
            "on-off": np.where(z[4] > 0, 230, 5),
            "meter": np.exp(z[5]).cumsum(),
            "angle": 60 * z[6] % 360,
        }
    )
    found = stsrgl.fit(made.holes(table.set_axis(range(7), axis=1))).quantities
    assert list(found.kind) == list(table.columns)
    assert found.reason.str.endswith(".").all()


@pytest.mark.parametrize("name, level", [("a", 88), ("RH", 70)])
def test_humidity_stays_under_100(made, name, level):
    values = 12 * made.weather(500, 3) + level
    values = np.minimum(values, 100 if name == "a" else 95.5 + made.rng.random(values.shape))
    fit = stsrgl.fit(made.outages(made.dated(values, "h", [f"{name}_{k}" for k in range(3)])))
    assert (fit.quantities.upper == 100).all()
    assert everything(fit).max(axis=None) == 100


def test_on_or_off_is_on_or_off(made):
    truth = made.dated(np.where(made.weather(900, 4, 0.9, 0.9) > 0.3, 1.0, 0.0), "h")
    table = made.outages(truth)
    fit = stsrgl.fit(table)
    assert set(everything(fit).stack().dropna()) == {0, 1}
    assert made.error(fit.filled, truth, table) < made.error(table.ffill(), truth, table)


def test_a_skewed_flux_that_is_often_negative_has_no_floor(made):
    truth = made.dated(30 * np.exp(made.weather(1500, 4)) - 10, "h")
    table = made.holes(truth)
    fit = stsrgl.fit(table)
    assert 0.1 < (truth < 0).mean(axis=None) < 0.2
    assert fit.nonnegative == []
    assert made.coverage(fit, truth.where(truth < 0)) > 0.7


def test_new_readings_overrule_an_inferred_floor(made):
    season = 6 - 12 * np.cos(2 * np.pi * np.arange(365)[:, None] / 365)
    truth = made.dated(season + 2.5 * made.weather(365, 6, 0.7, 0.9))
    model = stsrgl.fit(truth.iloc[150:230])
    december = made.holes(truth.iloc[335:], 0.25)
    december[5] = np.nan
    applied = model.apply(december)
    assert (len(model.nonnegative), applied.nonnegative) == (6, [])
    assert (
        made.error(
            applied.filled,
            truth.iloc[335:],
            december.iloc[:, :5].reindex(columns=range(6), fill_value=0),
        )
        < 2
    )
    assert applied.filled[5].mean() < 0


def test_a_unit_says_what_the_readings_cannot(made):
    table = made.holes(made.dated(20 + made.weather(100, 3)))
    assert len(stsrgl.fit(table).nonnegative) == 3
    assert stsrgl.fit(Dataset("Summer", table.copy(), unit="°C").values).nonnegative == []


def test_a_given_quantity_overrules_and_is_kept(made, tmp_path):
    table = made.outages(made.dated(5 + made.weather(300, 3), names=["ph", "b", "c"]))
    fit = stsrgl.fit(table, quantities={"ph": (4.5, 5.5), "b": "unbounded"})
    stsrgl.save(fit, tmp_path / "run")
    loaded = stsrgl.load(tmp_path / "run")
    assert table.attrs == {}
    for each in (fit, loaded, loaded.apply(table.iloc[:200]), stsrgl.fit(loaded.table)):
        assert everything(each).ph.agg(["min", "max"]).tolist() == [4.5, 5.5]
        assert each.nonnegative == ["c"]


@pytest.mark.parametrize(
    "quantities, message",
    [
        ({"x": "angle"}, "no such sensor"),
        ({0: "wet"}, "not 'wet'"),
        ({0: (3, 1)}, "bounds such as"),
    ],
)
def test_a_bad_quantity_is_refused(quantities, message):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(np.eye(3), quantities=quantities)


@pytest.mark.parametrize("kind", ["angle", "meter", "on-off", "count", "intermittent", "percent"])
def test_any_kind_can_be_given_to_any_sensor(made, kind):
    table = made.holes(made.dated(3 * made.weather(80, 2)))
    fit = stsrgl.fit(table, quantities={0: kind})
    assert np.isfinite(everything(fit).stack().dropna()).all()
    assert fit.filled.notna().all(axis=None)


@pytest.mark.parametrize("spread, lowest", [(25, 0), (90, 0), (40, -180)])
def test_a_direction_is_filled_round_the_circle(made, spread, lowest):
    truth = made.dated(np.round(spread * made.weather(1000, 3, 0.9, 0.8)) % 360 + lowest, "h")
    table = made.outages(truth)
    fit, turned = stsrgl.fit(table), np.radians(table)
    sine, cosine = (f(turned).interpolate(limit_direction="both") for f in (np.sin, np.cos))
    ours, line = (
        made.error((each - truth + 180) % 360, 180, table)
        for each in (fit.filled, np.degrees(np.arctan2(sine, cosine)))
    )
    assert ours < line
    assert everything(fit).stack().dropna().between(lowest, lowest + 360).all()
    lower, upper = fit.interval()
    inside = ((truth - lower) % 360 <= (upper - lower) % 360).to_numpy()
    assert inside[table.isna().to_numpy()].mean() == pytest.approx(0.9, abs=0.07)
