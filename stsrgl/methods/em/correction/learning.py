"""Hide readings, fill them with the fixed model, and learn from the errors."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from stsrgl.gap_runs import distances_to_readings
from stsrgl.methods.em.calibration import calibrated, unchecked_memory
from stsrgl.methods.em.correction.distribution import Distribution, ErrorModel
from stsrgl.methods.em.correction.features import COMPANY, DISTANCE, GapCells, Surroundings
from stsrgl.methods.em.correction.trees import Examples, boosted, finished
from stsrgl.methods.em.crossfit import CrossFit, Fold
from stsrgl.methods.em.estimate import Estimate
from stsrgl.problem import Array

_WANTED_EXAMPLES, _MOST_FOLDS = 200_000, 12
_PROBE_ROUNDS, _PROBE_RATE, _PROBE_EXAMPLES, _FEWEST_PROBED = 30, 0.15, 60_000, 1000
_LEAST_GAIN, _BENEFIT_OF_DOUBT = 0.02, 1.28  # a share of the error; one chance in ten
_SCREEN_BINS, _SCREEN_LEVEL = 8, 0.01
_FEWEST_READINGS = 400
_COMPANY_SLACK = 0.1
_CELLS_AT_ONCE = 1_000_000  # bounds the memory of their features


@dataclass(frozen=True, eq=False)
class Correction:
    surroundings: Surroundings
    is_piled: Array  # (n,) True for the sensors that often sit at a bound
    ordinary: ErrorModel | None
    piled: ErrorModel | None
    reach: int  # the furthest that an ordinary example was from its sensor's readings
    company: Array  # (n,) the least share of the network that was read beside a sensor's examples
    widening: float  # on the sizes, since the linear model had seen the examples' readings

    def distributions(
        self, readings: Array, fill: Array, days: Array | None, bounds: Array, untested: Array
    ) -> list[Distribution]:
        """Of the gap cells that it has learned about, which excludes the (T, n) `untested`."""
        gaps, found = np.isnan(readings), []
        # New readings may have overruled a sensor's bounds.
        still_piled = self.is_piled & np.isfinite(bounds).any(axis=0)
        tested = (distances_to_readings(~gaps) <= self.reach) & ~untested
        tested &= 1 - gaps.mean(axis=1, keepdims=True) >= self.company - _COMPANY_SLACK
        groups = ((self.ordinary, ~self.is_piled & tested), (self.piled, still_piled))
        for model, wanted in groups:
            columns, rows = np.nonzero((gaps & wanted).T)
            if model is None or not len(rows):
                continue
            parts = []
            for part in np.array_split(np.arange(len(rows)), -(-len(rows) // _CELLS_AT_ONCE)):
                cells = GapCells(self.surroundings, readings, fill, days, rows[part], columns[part])
                parts.append(
                    model.predicted(
                        cells.features(), cells.linear, cells.columns, _piles(bounds, self.is_piled)
                    )
                )
            low, high, median, size, group = np.hstack(parts)
            size *= np.where(self.is_piled, 1, self.widening)[columns]
            found.append(
                Distribution(model, rows, columns, low, high, median, size, group.astype(int))
            )
        return found


def _well_read(observed: Array) -> Array:
    """(n,) the sensors with enough readings that the model's errors on them are like new ones."""
    return observed.sum(axis=0) >= max(_FEWEST_READINGS, 2 * observed.shape[1])


def _piles(bounds: Array, is_piled: Array) -> Array:
    return np.where(is_piled, bounds, [[-np.inf], [np.inf]])


def pays(fold: Fold, fill: Array, surroundings: Surroundings, days: Array | None) -> bool:
    """Whether a few small trees, on one fold, may already beat the linear `fill` of it."""
    readings = ~np.isnan(fold.readings)
    if fold.hidden.sum() < _FEWEST_PROBED or np.mean(_well_read(readings)) < 0.5:
        return False
    stride = -(-fold.hidden.sum() // _PROBE_EXAMPLES)
    examples = _examples(fold, fill, surroundings, days, stride)
    errors = examples.truth - examples.linear
    if not _any_feature_tells(examples.features, errors > np.median(errors)):
        return False
    models = 2 if len(errors) < _PROBE_EXAMPLES / 4 else 1
    _, guessed = finished(boosted(examples, errors, "l1", models, _PROBE_ROUNDS, _PROBE_RATE))
    held = ~np.isnan(guessed)
    gains = ((1 - _LEAST_GAIN) * np.abs(errors) - np.abs(errors - guessed))[held]
    # A wrong no costs accuracy and a wrong yes only time, so doubt counts for the trees.
    by_gap = np.bincount(examples.times[held] - examples.times.min(), gains)
    return bool(gains.sum() + _BENEFIT_OF_DOUBT * np.linalg.norm(by_gap) > 0)


def _any_feature_tells(features: Array, is_high: Array) -> bool:
    """A χ² test per feature, which spares a table with nothing to learn LightGBM's import."""
    size = len(is_high) // _SCREEN_BINS
    order = np.argsort(features, axis=0)[: size * _SCREEN_BINS]
    shares = is_high[order].reshape(_SCREEN_BINS, size, -1).mean(axis=1)
    largest = 4 * size * _SCREEN_BINS * shares.var(axis=0).max()
    return bool(chdtrc(_SCREEN_BINS - 1, largest) * features.shape[1] < _SCREEN_LEVEL)


def learned_correction(
    crossfit: CrossFit,
    estimate: Estimate,
    surroundings: Surroundings,
    bounds: Array,
    piled: Array,
) -> Generator[None, None, Correction]:
    """From folds filled by the estimate's fixed model. It yields so that it can be stopped."""
    parts: list[Examples] = []
    days = crossfit.clock.days
    is_on, widening = bool(estimate.settings.correction), unchecked_memory(estimate.table) ** 0.5
    for fold in crossfit.folds(blackouts=bool(piled.any())):
        refilled = estimate.applied_to(fold.visible, crossfit.clock)
        if is_on and not parts:
            # The setting was matched to readings that the model had not seen, and these it has.
            familiar = calibrated(refilled, fold)["interval_scale"]
            widening *= (estimate.settings.interval_scale or 1) / familiar
        fill, fold = refilled.fill(), replace(fold, hidden=fold.hidden & (piled | is_on))
        parts.append(
            _examples(fold, fill, surroundings.without_hindsight(fold.visible, fill), days)
        )
        yield
        if len(parts) == _MOST_FOLDS or sum(len(each.truth) for each in parts) >= _WANTED_EXAMPLES:
            break
    examples = Examples(
        *(np.concatenate([vars(each)[name] for each in parts]) for name in vars(parts[0]))
    )
    del parts
    models: list[ErrorModel | None] = [None, None]
    for group, is_wanted in enumerate((is_on, piled.any())):
        own = examples.where(piled[examples.sensors] == group)
        if is_wanted:
            models[group] = yield from ErrorModel.learned(
                own, crossfit.readings, _piles(bounds, piled)
            )
    reach = int(examples.features[~piled[examples.sensors], DISTANCE].max(initial=0))
    company = np.full(len(piled), np.inf)
    np.minimum.at(company, examples.sensors, examples.features[:, COMPANY])
    company[~_well_read(estimate.table.observed)] = np.inf
    return Correction(surroundings, piled, models[0], models[1], reach, company, widening)


def _examples(
    fold: Fold,
    fill: Array,
    surroundings: Surroundings,
    days: Array | None,
    stride: int = 1,
) -> Examples:
    rows, columns = (each[::stride] for each in np.nonzero(fold.hidden))
    cells = GapCells(surroundings, fold.visible, fill, days, rows, columns)
    return Examples(
        cells.features(), cells.linear, fold.readings[rows, columns], rows + cells.ends[0]
    )
