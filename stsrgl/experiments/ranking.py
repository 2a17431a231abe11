"""Which sensors matter: how well the others would rebuild each one if it were removed."""

from collections import deque
from collections.abc import Iterator

import numpy as np
import pandas as pd

from stsrgl import angles
from stsrgl.api import stream
from stsrgl.errors import InputError
from stsrgl.experiments.linear import without_correction
from stsrgl.problem import Array
from stsrgl.result import Fit

FEWEST_STEPS = 20
_HIDDEN_BLOCKS = 4  # one block of time in this many
_MOST_REMOVALS = 32
_FEWEST_READINGS = 5  # to learn a sensor from, and to check it on
_REFIT_SHARE = 0.3  # of the time, roughly


def rank_sensors(fit: Fit) -> pd.DataFrame:
    """Rank the sensors by how badly the others would rebuild each one if it were removed.

    The model is refitted without a quarter of the time. Each sensor is then removed for good, and
    the fills that take its place are checked against its readings in that quarter.

    Args:
        fit: A finished fit by the default method, of two sensors or more.

    Returns:
        A row per sensor, hardest to rebuild first. `error` is the fills' mean absolute error, and
        `baseline` that of the sensor's own median, both in its units. `rebuilt` is 1 − their ratio,
        `readings` counts those checked, and `rank` starts at 1. A sensor that is constant or has
        too few readings comes last, with no figures.
    """
    ranking = deque(stream_ranking(fit), maxlen=1)[0]
    assert isinstance(ranking, pd.DataFrame)
    return ranking


def stream_ranking(fit: Fit) -> Iterator[float | pd.DataFrame]:
    """The share that is done, again and again, and then the result of `rank_sensors`."""
    table = fit.on_grid.table
    steps, sensors = table.shape
    if fit.method.posterior is None:
        raise fit.method.refusal("rebuild a sensor")
    if sensors < 2 or steps < FEWEST_STEPS:
        raise InputError(f"Ranking needs two sensors and {FEWEST_STEPS} time steps, or more.")
    hidden = np.arange(steps) // int(np.sqrt(steps)) % _HIDDEN_BLOCKS == _HIDDEN_BLOCKS // 2
    known = table.copy()
    known.iloc[hidden] = np.nan
    for model in stream(known, settings=without_correction(fit.settings), live=False):
        yield _REFIT_SHARE * (model.snapshot.progress or 0.0)

    quantities = model.quantities.reindex(table.columns)
    turns, meters = angles.turns_of(quantities), (quantities["kind"] == "meter").to_numpy()
    truth, known = _as_scored(table, meters).iloc[hidden], _as_scored(known, meters)
    enough = np.minimum(known.count(), truth.count()).to_numpy() >= _FEWEST_READINGS
    groups = _unlike_groups(table, np.flatnonzero(enough & model.scaling.modelled))
    rebuilt = np.full(truth.shape, np.nan)
    for done, group in enumerate(groups, start=1):
        rest = table.copy()
        rest.iloc[:, group] = np.nan
        if rest.notna().to_numpy().any():
            filled = _as_scored(model.apply(rest).filled, meters)
            rebuilt[:, group] = filled.to_numpy()[np.ix_(hidden, group)]
        yield _REFIT_SHARE + (1 - _REFIT_SHARE) * done / len(groups)

    error, baseline = (
        (truth - angles.nearest(guess, truth.to_numpy(), turns)).abs().mean()
        for guess in (rebuilt, known.median().to_numpy())
    )
    ranking = pd.DataFrame(
        {
            "rebuilt": 1 - error / baseline.where(baseline > 0),
            "error": error,
            "baseline": baseline.where(error.notna()),
            "readings": truth.count().where(error.notna(), 0),
        }
    )
    ranking.insert(0, "rank", ranking["rebuilt"].rank(method="min").astype("Int64"))
    yield ranking.sort_values("rank", kind="stable")


def _as_scored(table: pd.DataFrame, meters: Array) -> pd.DataFrame:
    """Nothing can tell a removed meter's level, so it is judged by its increments."""
    return table.mask(np.broadcast_to(meters, table.shape), table.diff())


def _unlike_groups(table: pd.DataFrame, columns: Array) -> list[list[int]]:
    """Sensors to remove together: one at a time, or in a large network a few unlike ones."""
    moves = table.iloc[:, columns].interpolate().diff().fillna(0).to_numpy()
    moves = moves / np.maximum(np.linalg.norm(moves, axis=0), 1e-300)
    likeness, count = np.abs(moves.T @ moves), min(len(columns), _MOST_REMOVALS)
    groups: list[list[int]] = [[] for _ in range(count)]
    closest = np.zeros((count, len(columns)))  # each sensor's likeness to each group
    for at in np.argsort(-likeness.sum(axis=0), kind="stable"):
        is_full = np.array([len(each) for each in groups]) > min(map(len, groups))
        number = int((closest[:, at] + 2 * is_full).argmin())
        groups[number].append(int(columns[at]))
        closest[number] = np.maximum(closest[number], likeness[at])
    return groups
