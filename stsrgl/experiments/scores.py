"""The paper's four measures, and the error on hidden cells."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from stsrgl import angles
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.measured import mixes_units
from stsrgl.missing_codes import CODES
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.sensor_kinds import SensorKinds
from stsrgl.solvers.algebra import laplacian_of, weights_of

# "relative" scores the links between sensors, without those under 5% of the largest. "paper" is
# the authors' rule: L loses its weights under 0.05 at trace n, and A's self-loops count as links.
Rule = Literal["relative", "paper"]
_CUT = 0.05


def snr(truth: Array, estimate: Array) -> float:
    """20 log10(‖X‖ / ‖X − X̂‖), over the cells where both are known."""
    known = np.isfinite(truth - estimate)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.linalg.norm(truth[known]) / np.linalg.norm((truth - estimate)[known])
        return float(20 * np.log10(ratio))


def nmse(truth: Array, estimate: Array) -> float:
    """The mean over time steps of ‖x − x̂‖² / ‖x‖², over the cells where both are known."""
    error = (truth - estimate) ** 2
    energy = np.where(np.isnan(error), 0, truth**2).sum(axis=1)
    steps = energy > 0
    return (
        float(np.mean(np.nansum(error, axis=1)[steps] / energy[steps])) if steps.any() else np.nan
    )


def relative_error(truth: Array, estimate: Array) -> float:
    size = np.linalg.norm(truth)
    return float(np.linalg.norm(truth - estimate) / size) if size else np.nan


def f_score(true_edges: Array, found_edges: Array) -> float:
    """2 TP / (2 TP + FP + FN) of two boolean arrays."""
    total = true_edges.sum() + found_edges.sum()
    return float(2 * (true_edges & found_edges).sum() / total) if total else np.nan


def scored_laplacian(laplacian: Array, rule: Rule | None = "relative") -> Array:
    """A Laplacian at trace n, with the weights that `rule` counts as absent removed."""
    weights = weights_of(laplacian)
    if weights.any():
        weights = weights * len(weights) / np.abs(weights).sum()
    if rule is not None:
        cut = _CUT if rule == "paper" else _CUT * np.abs(weights).max()
        weights = weights * (np.abs(weights) >= cut)
    return laplacian_of(weights)


def scored_transition(transition: Array, rule: Rule = "relative", cut: float = _CUT) -> Array:
    """What `rule` scores of A, at spectral norm 1, without entries under `cut` of the largest."""
    if rule == "relative":
        transition = transition - np.diag(np.diag(transition))
    transition = transition * (np.abs(transition) >= cut * np.abs(transition).max())
    return transition / np.linalg.norm(transition, 2) if transition.any() else transition


@dataclass(frozen=True, eq=False)
class Scoring:
    """What is scored of a damaged table, and how, whichever method fills it."""

    cells: Array  # (T, n) the hidden readings, without codes such as −9999
    aside: Array  # (T, n) codes and glitches, hidden or not
    turns: Array  # (n,) NaN unless the sensor is an angle
    spreads: Array  # (n,) standard deviations
    mixed: bool  # whether the sensors are in several units

    @classmethod
    def of(cls, damaged: Damaged) -> "Scoring":
        if damaged not in _SCORINGS:
            truth, hidden = damaged.truth, damaged.hidden
            kinds, values = SensorKinds.of(truth), truth.to_numpy()
            # A hidden extreme may be real, unless it is a usual code or one that the fit also met.
            codes = kinds.aside & np.isin(values, [*CODES, *values[kinds.aside & ~hidden]])
            turns = angles.turns_of(kinds.quantities)
            centred = angles.centred(np.where(kinds.aside, np.nan, values), turns)
            spreads = pd.DataFrame(centred).std(ddof=0).to_numpy()
            scoring = cls(hidden & ~codes, kinds.aside, turns, spreads, mixes_units(truth))
            _SCORINGS[damaged] = scoring
        return _SCORINGS[damaged]


_SCORINGS: WeakKeyDictionary[Damaged, Scoring] = WeakKeyDictionary()


def hidden_error(damaged: Damaged, filled: pd.DataFrame) -> float:
    """Mean absolute error on the hidden cells, in the data's units.

    Across several units it is in standard deviations. An angle's is the short way round.
    A sensor with no reading left has no fill from any method, and is not scored.
    """
    scoring, truth = Scoring.of(damaged), damaged.truth.to_numpy()
    scored = scoring.cells & damaged.table.notna().to_numpy().any(axis=0)
    errors = np.abs(angles.nearest(filled.to_numpy(), truth, scoring.turns) - truth)
    if scoring.mixed:
        errors /= np.where(scoring.spreads > 0, scoring.spreads, 1)
    return float(errors[scored].mean()) if scored.any() else np.nan


def interpolated(table: pd.DataFrame) -> pd.DataFrame:
    """Straight lines across the gaps, and the nearest reading at either end.

    An angle goes the short way round, and no line is drawn to a code or a glitch.
    """
    kinds = SensorKinds.of(table)
    turns, starts = angles.turns_of(kinds.quantities), kinds.quantities["lower"].to_numpy()
    lines = angles.unwrapped(table.mask(kinds.aside), turns).interpolate(limit_direction="both")
    return table.mask(table.isna(), angles.wrapped(lines.to_numpy(), starts, turns))


def signal_scores(fit: Fit, damaged: Damaged) -> dict[str, float]:
    """`mae` on hidden cells, and `snr` and `nmse` on the standardised table."""
    if fit.snapshot.signal is None:
        return {}
    scoring = Scoring.of(damaged)
    readings = damaged.truth.mask(scoring.aside)
    centred = angles.centred(readings.to_numpy(), scoring.turns)
    signal = angles.nearest(fit.denoised.to_numpy(), centred, scoring.turns)
    center = pd.DataFrame(centred).mean().to_numpy()
    scale = np.where(scoring.spreads > 0, scoring.spreads, np.nan)
    truth, estimate = ((each - center) / scale for each in (centred, signal))
    return {
        "mae": hidden_error(damaged, fit.filled),
        "snr": snr(truth, estimate),
        "nmse": nmse(truth, estimate),
    }


def graph_scores(fit: Fit, dataset: Dataset, rule: Rule = "relative") -> dict[str, float]:
    """`laplacian_f`, `laplacian_relerr`, `transition_f` and `transition_relerr`, where known."""
    scores = {}
    if dataset.laplacian is not None and fit.snapshot.has_edges:
        truth = scored_laplacian(dataset.laplacian.to_numpy(), None)
        found = scored_laplacian(fit.laplacian.to_numpy(), rule)
        scores["laplacian_f"] = f_score(np.triu(truth, 1) != 0, np.triu(found, 1) != 0)
        scores["laplacian_relerr"] = relative_error(truth, found)
    if dataset.transition is not None and fit.snapshot.has_arrows:
        truth = scored_transition(dataset.transition.to_numpy(), rule, cut=0)
        found = scored_transition(fit.transition.to_numpy(), rule)
        scores["transition_f"] = f_score(truth != 0, found != 0)
        scores["transition_relerr"] = relative_error(truth, found)
    return scores
