"""Any mixture of quantities, in a table of any small size, gives sound results."""

import numpy as np
import pandas as pd
import pytest

import stsrgl

pytestmark = pytest.mark.filterwarnings("error")

KINDS = [
    lambda z: z,
    lambda z: np.exp(z),
    lambda z: np.maximum(z - 0.5, 0).round(1),
    lambda z: np.floor(np.exp(z)),
    lambda z: 1.0 * (z > 0),
    lambda z: np.exp(z).cumsum(),
    lambda z: np.maximum(z, 0).cumsum().round() % 40,
    lambda z: 100 - np.abs(z).cumsum(),
    lambda z: 50 * z % 360,
    lambda z: np.minimum(90 + 10 * z, 100),
    lambda z: np.clip(50 + 80 * z, 0, 100),
    lambda z: np.where(z > 1.2, -9999, z),
    lambda z: np.arange(len(z)) * 0.5,
]


def mixture(made):
    rng = made.rng
    steps, sensors = rng.choice([3, 12, 40, 150, 300]), rng.integers(1, 7)
    columns = [KINDS[rng.integers(len(KINDS))](z) for z in made.weather(steps, sensors).T]
    columns += [columns[0] * rng.choice([1, -2.5])] * (rng.random() < 0.4)
    table = made.dated(np.transpose(columns), rng.choice(["h", "D"]))
    table = table.mask(rng.random(table.shape) < rng.choice([0.1, 0.1, 0.5, 0.97], len(columns)))
    table.iloc[0, 0] = columns[0][0]
    return table if rng.random() < 0.7 else table.reset_index(drop=True)


@pytest.mark.parametrize("made", range(25), indirect=True)
def test_every_answer_is_finite_and_within_its_bounds(made, tmp_path):
    table = mixture(made)
    stsrgl.save(stsrgl.fit(table), tmp_path / "run")
    model = stsrgl.load(tmp_path / "run")
    dead = table.mask(np.arange(table.shape[1]) == np.ones(table.shape) * 1)
    for fit in (model, model.apply(dead), model.apply(table.iloc[:1])):
        known = fit.quantities.drop(index=model.empty)
        ahead, gaps = fit.forecast(3), fit.table.isna()[known.index]
        for part in (fit.filled, *fit.interval(), *fit.draws(1), ahead.values, ahead.upper):
            values = part[known.index]
            assert np.isfinite(values).all(axis=None)
            values = values.where(gaps.reindex(values.index, fill_value=True))
            assert not (values.lt(known.lower) | values.gt(known.upper)).any(axis=None)
        lower, upper = (each[known.index[known.kind != "angle"]] for each in fit.interval())
        assert (lower <= upper + 1e-6).all(axis=None)
        assert isinstance(fit.edges, pd.DataFrame) and fit.surprise.shape == fit.table.shape
    for sensor in table.columns[model.scaling.modelled]:
        assert np.isfinite(model.influence(1, sensor)).all(axis=None)
