"""A LightGBM model per sensor, as a practitioner would write it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stsrgl.gap_runs import nearest_known_rows
from stsrgl.holdout import gap_shaped
from stsrgl.methods.rivals.by_sensor import explained_variance, sensor_by_sensor
from stsrgl.methods.rivals.inputs import accepted
from stsrgl.problem import Array, Method, Problem, Snapshot
from stsrgl.settings import Settings, setting

_CYCLES = np.array([24, 48, 96, 168])  # a day by hours, halves and quarters, and a week by hours
_HIDDEN_SHARE = 0.2  # a tenth gives too few examples on tables of a few hundred rows
# One thread, like every job of a comparison, which also makes the result repeatable.
_TRAINING = {"objective": "l1", "num_threads": 1, "force_col_wise": True, "verbosity": -1}


@dataclass(frozen=True)
class BoostedSettings(Settings):
    trees: int = setting(
        150, "Trees", "Boosting rounds for each sensor.", low=1, high=5_000, span=(10, 500)
    )
    neighbours: int = setting(
        20,
        "Neighbours",
        "How many of the most correlated sensors each model sees.",
        low=0,
        high=200,
        span=(0, 40),
    )
    masks: int = setting(
        8,
        "Masks",
        "How often a fifth of the readings are hidden, to make examples.",
        low=1,
        high=50,
        span=(1, 20),
    )


def features(own: Array, others: Array, rows: Array) -> Array:
    """A row for each of `rows`, from a sensor's (T,) readings and its neighbours' (T, k)."""
    columns = []
    for nearest in nearest_known_rows(~np.isnan(own)[:, None]):
        at = nearest[rows, 0]
        pair = [own.take(at, mode="clip"), np.abs(at - rows)]
        columns += [np.where((at >= 0) & (at < len(own)), each, np.nan) for each in pair]
    return np.column_stack([others[rows], *columns, rows[:, None] % _CYCLES])


def _run(problem: Problem, settings: BoostedSettings) -> Iterator[Snapshot]:
    readings = accepted(problem, sensors=1_000, cells=5_000_000)
    import lightgbm  # slow to import

    masks, related = _masks(readings, settings.masks), explained_variance(readings)

    def fills(sensor: int) -> Array:
        ranked = np.argsort(-related[sensor], kind="stable")
        near = ranked[ranked != sensor][: settings.neighbours]
        own, others = readings[:, sensor], readings[:, near]
        gaps = np.flatnonzero(np.isnan(own))
        examples, answers = [], []
        for mask in masks:
            rows = np.flatnonzero(mask[:, sensor])
            visible = np.where(mask[:, sensor], np.nan, own)
            examples.append(features(visible, np.where(mask[:, near], np.nan, others), rows))
            answers.append(own[rows])
        if sum(map(len, answers)) < 2:
            return np.full(len(gaps), np.nan)
        data = lightgbm.Dataset(np.concatenate(examples), np.concatenate(answers))
        model = lightgbm.train(_TRAINING, data, settings.trees)
        return np.asarray(model.predict(features(own, others, gaps), num_threads=1))

    return sensor_by_sensor(readings, fills)


def _masks(readings: Array, count: int) -> list[Array]:
    """Cells to hide, drawn with the columns in an order that their contents alone decide."""
    order = np.argsort(np.arange(len(readings)) @ np.nan_to_num(readings), kind="stable")
    observed, back = ~np.isnan(readings[:, order]), np.argsort(order)
    rng = np.random.default_rng(0)
    return [gap_shaped(observed, _HIDDEN_SHARE, rng)[:, back] for _ in range(count)]


LIGHTGBM = Method(
    "LightGBM per sensor",
    "Recovery",
    "Boosted trees for each sensor, on the most correlated sensors, the sensor's own nearest "
    "readings and their distances, and the step modulo 24, 48, 96 and 168. They learn on readings "
    "hidden in the shape of the gaps, so they need a long table.",
    r"\min_{f_i}\; \sum_{t\ \text{hidden}} \big|y_{i,t} - f_i(y_{N(i),t},\; y_{i,a},\; y_{i,b},\; "
    r"t - a,\; b - t,\; t \bmod p)\big|, \quad a < t < b",
    "The lightgbm package, lightgbm.train",
    ("signal",),
    BoostedSettings("lightgbm"),
    _run,
)
