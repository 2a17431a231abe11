"""Refill a fit's gaps with a joint model of its table and the companions that pay."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from stsrgl.angles import turns_of
from stsrgl.companions.aligning import side_by_side
from stsrgl.companions.trial import gains, paying
from stsrgl.data.dataset import Dataset
from stsrgl.intake.layout import Layout
from stsrgl.phrases import listed
from stsrgl.problem import Array, Scaling
from stsrgl.result import HELPED, Fit
from stsrgl.tables import MAX_CELLS, MAX_SENSORS

_ALONE_SHARE, _TRIAL_SHARE = 0.2, 0.1  # of the time, roughly
_QUICK_ROUNDS = 4


def helped(fits: Iterator[Fit], companions: Dataset) -> Iterator[Fit]:
    """Follow a stream of fits of the table alone. The last fit has the `joint` model, if any."""
    for fit in fits:
        yield _at(fit, _ALONE_SHARE * (fit.snapshot.progress or 0.0))
    fit = replace(fit, companions=companions)
    table, variables = fit.on_grid.cleaned.table, companions.nodes["variable"]
    if not (table.isna().to_numpy() & fit.scaling.modelled).any():
        yield fit
        return
    room, found = min(MAX_SENSORS, MAX_CELLS // len(table)) - table.shape[1], {}
    usable = variables.map(variables.value_counts()) <= room
    if usable.any():
        tried = companions.subset(sensors=list(variables.index[usable]))
        for name, gain in gains(table, tried, turns_of(fit.quantities), partial(_quick_fill, fit)):
            found[name] = gain
            yield _at(fit, _ALONE_SHARE + _TRIAL_SHARE * len(found) / variables.nunique())
    chosen = paying(found)
    while variables.isin(chosen).sum() > room:
        chosen.pop()
    if not chosen:
        others = listed(variables.unique())
        yield _noting(fit, f"Filled without {others}: no gain showed for gaps like these.")
        return
    done = _ALONE_SHARE + _TRIAL_SHARE
    for joint in _joint_fits(fit, companions.values.loc[:, variables.isin(chosen)]):
        yield _at(fit, done + (1 - done) * (joint.snapshot.progress or 0.0))
    said = f"{HELPED} {listed(chosen)}, which cut the error on hidden readings."
    yield _noting(replace(fit, joint=joint), said, *joint.snapshot.notes)


def _joint_fits(fit: Fit, companions: pd.DataFrame) -> Iterator[Fit]:
    grid, requested = side_by_side(fit.layout.grid, companions), fit.requested
    parts = vars(fit.scaling), vars(Scaling.of(companions, requested.standardize, in_units=True))
    scaling = Scaling(*(np.concatenate([part[name] for part in parts]) for name in parts[0]))
    for snapshot in fit.method.run(scaling.problem(grid), requested):
        trace = ({"iteration": snapshot.iteration},)
        used = snapshot.settings or requested
        yield Fit(Layout.plain(grid), fit.method, used, requested, scaling, snapshot, trace)


def _quick_fill(fit: Fit, table: pd.DataFrame) -> Array:
    """A few rounds at the fit's settings. Edges are signed, as one variable may oppose another."""
    settings = fit.settings.replace(structure="signed", correction=False)
    scaling = Scaling.of(table, standardize=True, in_units=True)
    for snapshot in fit.method.run(scaling.problem(table), settings):
        if snapshot.iteration >= _QUICK_ROUNDS and snapshot.signal is not None:
            break
    assert snapshot.signal is not None
    return scaling.to_units(snapshot.signal)


def _at(fit: Fit, progress: float) -> Fit:
    return replace(fit, snapshot=replace(fit.snapshot, progress=progress))


def _noting(fit: Fit, *notes: str) -> Fit:
    said = tuple(dict.fromkeys([*fit.snapshot.notes, *notes]))
    return replace(fit, snapshot=replace(fit.snapshot, notes=said))
