"""LightGBM, stopped on blocks of time that it does not train on, and kept as text."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from propcache.api import cached_property

from stsrgl.methods.em.correction.features import SENSOR
from stsrgl.problem import Array
from stsrgl.solvers.threads import allowed_threads

_Result = TypeVar("_Result")
_BLOCKS, _PARTS = 24, 6  # time is cut into blocks, and each part takes every sixth
_PATIENCE, _ROUNDS_PER_YIELD = 15, 50
_FEWEST_EXAMPLES = 40
_OPTIONS = {
    "max_bin": 63,
    "bin_construct_sample_cnt": 5000,
    "enable_bundle": False,  # no feature is sparse
    "feature_fraction": 0.5,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_ABSOLUTE_OPTIONS = {
    "objective": "none",
    "metric": "l1",
    "use_quantized_grad": True,
    "num_grad_quant_bins": 32,
    "stochastic_rounding": False,
}
_SMOOTHING = 0.1  # of the mean absolute target


@dataclass(frozen=True, eq=False)
class Examples:
    """Hidden readings from several folds."""

    features: Array  # (cells, features)
    linear: Array  # the linear fill
    truth: Array
    times: Array  # the row at which its gap begins, so that a gap is held out whole

    @property
    def sensors(self) -> Array:
        return self.features[:, SENSOR].astype(int)

    def where(self, kept: Array) -> "Examples":
        if kept.all():
            return self
        return Examples(self.features[kept], self.linear[kept], self.truth[kept], self.times[kept])


@dataclass(frozen=True, eq=False)
class Trees:
    """The mean of one or more models. With none, it predicts `constant`."""

    texts: tuple[str, ...]
    constant: float = 0.0

    def predict(self, features: Array) -> Array:
        if not self.texts or not len(features):
            return np.full(len(features), self.constant)
        threads = allowed_threads()
        return np.mean([each.predict(features, num_threads=threads) for each in self._boosters], 0)

    @cached_property
    def _boosters(self) -> list[Any]:
        import lightgbm  # slow to import, and many fits never need it

        return [lightgbm.Booster(model_str=text) for text in self.texts]


def boosted(
    examples: Examples,
    target: Array,
    loss: str,
    models: int = 1,
    rounds: int = 250,
    rate: float = 0.1,
    leaves: int = 80,
) -> Generator[None, None, tuple[Trees, Array]]:
    """Return the trees, and their predictions where an example was held out; NaN elsewhere.

    Each of the `models` holds out another sixth of the time. It yields so that it can be stopped.
    """
    constant = float((np.median if loss == "l1" else np.mean)(target)) if len(target) else 0.0
    if len(target) < _FEWEST_EXAMPLES or target.min() == target.max():
        return Trees((), constant), np.full(len(target), constant)
    import lightgbm

    options = _OPTIONS | {
        "objective": loss,
        "learning_rate": rate,
        "num_leaves": int(np.clip(np.sqrt(len(target)) / 5, 4, leaves)),
        "min_data_in_leaf": int(np.clip(np.sqrt(len(target)) / 2.5, 5, 150)),
        "num_threads": allowed_threads(),
    }
    options |= _ABSOLUTE_OPTIONS if loss == "l1" else {}
    # Blocks of time, but cut by rank, so that every part has its share of the examples.
    times = examples.times
    part = np.searchsorted(np.sort(times), times) * _BLOCKS // len(times) % _PARTS
    whole = lightgbm.Dataset(
        examples.features, target, categorical_feature=[SENSOR], params=options
    )
    texts, predictions = [], np.full(len(target), np.nan)
    for held in (part == (3 + 2 * number + number // 3) % _PARTS for number in range(models)):
        if held.all() or not held.any():
            continue
        booster = lightgbm.Booster(options, whole.subset(np.flatnonzero(~held).tolist()))
        booster.add_valid(whole.subset(np.flatnonzero(held).tolist()), "held")
        objective = _absolute_error(target[~held]) if loss == "l1" else None
        losses: list[float] = []
        while len(losses) < rounds and (not losses or len(losses) - np.argmin(losses) <= _PATIENCE):
            booster.update(fobj=objective)
            losses.append(booster.eval_valid()[0][2])
            if not len(losses) % _ROUNDS_PER_YIELD:
                yield
        texts.append(booster.model_to_string(int(np.argmin(losses)) + 1))
        predictions[held] = Trees((texts[-1],)).predict(examples.features[held])
    return Trees(tuple(texts), constant), predictions if texts else np.full(len(target), constant)


def _absolute_error(target: Array) -> Callable[..., tuple[Array, Array]]:
    """As reweighted least squares. LightGBM's own takes a median in every leaf, and more trees."""
    target, size = target.astype(np.float32), np.float32(np.abs(target).mean() + 1e-12)

    def slope_and_curvature(guess: Array, _: object) -> tuple[Array, Array]:
        errors = guess.astype(np.float32) - target
        weights = size / (np.abs(errors) + _SMOOTHING * size)
        return errors * weights, weights / 2

    return slope_and_curvature


def finished(steps: Generator[None, None, _Result]) -> _Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
