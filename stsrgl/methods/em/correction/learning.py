"""Hide readings, fill them with the fixed model, and learn from the errors."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from stsrgl.methods.em.correction.features import DISTANCE, GapCells, Surroundings
from stsrgl.methods.em.correction.piles import Hurdle, Piles
from stsrgl.methods.em.correction.trees import Examples, Trees, boosted, finished
from stsrgl.methods.em.crossfit import CrossFit, Fold
from stsrgl.problem import Array

_WANTED_EXAMPLES, _MOST_FOLDS = 200_000, 12
_PROBE_ROUNDS, _PROBE_RATE, _PROBE_EXAMPLES, _FEWEST_PROBED = 40, 0.15, 30_000, 1000
_LEAST_GAIN = 0.01
_OWN_GAIN = 200  # held-out examples, at which a sensor's own gain counts as much as the pooled one
_CELLS_AT_ONCE = 1_000_000  # bounds the memory of their features


@dataclass(frozen=True, eq=False)
class Correction:
    surroundings: Surroundings
    rich: bool  # without it there are only piles, and they see few features
    trees: Trees  # of the ordinary sensors' errors
    narrowing: Array  # (n,) a sensor's held-out error with the trees, over that without
    reach: int  # the furthest that an example was from its sensor's readings
    piled: Array  # (n,) True for the sensors that `piles` fills
    piles: Piles | None

    def applied(
        self, readings: Array, fill: Array, days: Array | None, bounds: Array
    ) -> tuple[Array, Hurdle | None]:
        """The (T, n) change to the linear fill, and the distribution in the piled sensors' gaps."""
        change, predictions = np.zeros_like(fill), [np.zeros((4, 0))]
        gaps, piled = np.isnan(readings), self.piled_under(bounds)

        dark = gaps.sum(axis=1) == gaps.shape[1]

        def batches(sensors: Array) -> Iterator[GapCells]:
            columns, rows = np.nonzero((gaps & sensors).T)
            for first in range(0, len(rows), _CELLS_AT_ONCE):
                part = slice(first, first + _CELLS_AT_ONCE)
                yield GapCells(self.surroundings, readings, fill, days, rows[part], columns[part])

        for cells in batches(~self.piled & bool(self.trees.texts)):
            # The trees say nothing of gaps unlike any that they saw, such as a forecast's.
            before, after = cells.ends
            open_ended = np.maximum(-before, after) == len(gaps)
            tested = (np.minimum(-before, after) <= self.reach) & ~(open_ended & dark[cells.rows])
            change[cells.rows, cells.columns] = tested * self.trees.predict(cells.features())
        if self.piles is None:
            return change, None
        for cells in batches(piled):
            predictions.append(
                self.piles.predicted(cells.features(self.rich), cells.linear, cells.columns, bounds)
            )
        return change, Hurdle(self.piles, gaps & piled, *np.hstack(predictions))

    def piled_under(self, bounds: Array) -> Array:
        """Without the sensors whose bounds new readings have overruled."""
        return self.piled & np.isfinite(bounds).any(axis=0)


def pays(fold: Fold, fill: Array, surroundings: Surroundings, days: Array | None) -> bool:
    """Whether a few small trees, on one fold, already beat the linear `fill` of it."""
    if fold.hidden.sum() < _FEWEST_PROBED:
        return False
    stride = -(-fold.hidden.sum() // _PROBE_EXAMPLES)
    examples = _examples(fold, fill, surroundings, days, True, stride)
    errors = examples.truth - examples.linear
    models = 2 if len(errors) < _PROBE_EXAMPLES / 2 else 1
    _, guessed = finished(boosted(examples, errors, "l1", models, _PROBE_ROUNDS, _PROBE_RATE))
    held = ~np.isnan(guessed)
    return bool(
        np.abs(errors - guessed)[held].sum() < (1 - _LEAST_GAIN) * np.abs(errors[held]).sum()
    )


def learned_correction(
    crossfit: CrossFit,
    refill: Callable[[Array], Array],
    surroundings: Surroundings,
    bounds: Array,
    piled: Array,
    rich: bool,
) -> Generator[None, None, Correction]:
    """`refill` gives the fixed model's fill of a fold. It yields so that it can be stopped."""
    parts, days = [], crossfit.clock.days
    learning = piled | rich
    for fold in crossfit.folds(blackouts=bool(piled.any())):
        fill, fold = refill(fold.visible), replace(fold, hidden=fold.hidden & learning)
        parts.append(
            _examples(fold, fill, surroundings.without_hindsight(fold.visible, fill), days, rich)
        )
        yield
        if len(parts) == _MOST_FOLDS or sum(len(each.truth) for each in parts) >= _WANTED_EXAMPLES:
            break
    examples = Examples(
        *(np.concatenate([vars(each)[name] for each in parts]) for name in vars(parts[0]))
    )
    del parts
    ordinary, piles = examples.where(~piled[examples.sensors]), None
    errors = ordinary.truth - ordinary.linear
    trees, guessed = yield from boosted(ordinary, errors, "l1")
    held = ~np.isnan(guessed)
    left, before, counts = (
        np.bincount(ordinary.sensors[held], weights, len(piled))
        for weights in (np.abs(errors - guessed)[held], np.abs(errors[held]), None)
    )
    pooled = (left.sum() + 1e-12) / (before.sum() + 1e-12)
    narrowing = pooled + counts / (counts + _OWN_GAIN) * (
        (left + 1e-12) / (before + 1e-12) - pooled
    )
    if piled.any():
        piles = yield from Piles.learned(
            examples.where(piled[examples.sensors]), crossfit.readings, bounds
        )
    reach = int(ordinary.features[:, DISTANCE].max(initial=0))
    return Correction(surroundings, rich, trees, np.minimum(narrowing, 1), reach, piled, piles)


def _examples(
    fold: Fold,
    fill: Array,
    surroundings: Surroundings,
    days: Array | None,
    rich: bool,
    stride: int = 1,
) -> Examples:
    rows, columns = (each[::stride] for each in np.nonzero(fold.hidden))
    cells = GapCells(surroundings, fold.visible, fill, days, rows, columns)
    return Examples(cells.features(rich), cells.linear, fold.readings[rows, columns], rows)
