"""The fitted model as named arrays, and back. These names are the saved format."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.correction.distribution import ErrorModel
from stsrgl.methods.em.correction.features import Surroundings
from stsrgl.methods.em.correction.learning import Correction
from stsrgl.methods.em.correction.trees import Trees
from stsrgl.methods.em.curve import Curve
from stsrgl.methods.em.fitting.loop import Belief, Process
from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.methods.em.model import ClusterModel, FittedModel
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.quantities.columns import SensorFacts
from stsrgl.methods.em.quantities.followers import Follower
from stsrgl.methods.em.scale import ModelScale
from stsrgl.problem import Array

_TREES = ("at_lower", "at_upper", "median", "size")


def arrays_of(model: FittedModel) -> dict[str, Array]:
    facts = model.sensors
    assert facts is not None
    named: dict[str, Any] = {
        "clusters": len(model.parts),
        "ranges": facts.ranges,
        "directions": facts.directions,
        "followers": len(facts.followers),
    }
    for number, each in enumerate(facts.followers):
        own = {
            "sensors": [each.sensor, *each.leaders],
            "weights": each.weights,
            "error": [each.offset, each.spread, each.relative],
        }
        named |= _into(f"follower{number}", own)
    for number, part in enumerate(model.parts):
        named |= _into(number, _named(part))
        if part.correction:
            named |= _into(f"{number}/correction", _named_correction(part.correction))
    return {name: np.asarray(each) for name, each in named.items()}


def model_from(arrays: Mapping[str, Array]) -> FittedModel:
    followers = (_under(f"follower{number}", arrays) for number in range(arrays["followers"]))
    facts = SensorFacts(
        arrays["ranges"],
        arrays["directions"],
        tuple(
            Follower(int(f["sensors"][0]), f["sensors"][1:], f["weights"], *f["error"])
            for f in followers
        ),
    )
    return FittedModel(tuple(_part(_under(n, arrays)) for n in range(arrays["clusters"])), facts)


def _into(folder: object, named: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{folder}/{name}": each for name, each in named.items()}


def _under(folder: object, arrays: Mapping[str, Array]) -> dict[str, Array]:
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _named(part: ClusterModel) -> dict[str, Array | float]:
    scale, curve, process = part.scale, part.scale.curve, part.process
    return {
        "members": part.cluster.members,
        "owned": part.cluster.owned,
        "order": scale.order,
        "center": scale.center,
        "spread": scale.spread,
        "curve": np.stack(
            [curve.power, curve.side, curve.knee, curve.reach, curve.center, curve.scale]
        ),
        "span": part.span,
        "transition": process.dynamics.transition,
        "precision": process.dynamics.precision,
        "levels": process.levels,
        "noise": process.noise,
        "opening_weight": process.opening_weight,
        "error_shape": part.calibration.shape,
        "widening": part.calibration.widening,
        "drift": part.calibration.drift,
        "unseen": part.calibration.unseen,
        "wander": part.calibration.wander,
        "signal": part.belief.signal,
        "step_weights": part.belief.step_weights,
        "reading_factors": part.belief.reading_factors,
    }


def _part(named: Mapping[str, Array]) -> ClusterModel:
    dynamics = Dynamics(named["transition"], named["precision"])
    return ClusterModel(
        Cluster(named["members"], int(named["owned"])),
        ModelScale(named["order"], named["center"], named["spread"], Curve(*named["curve"])),
        named["span"],
        Process(dynamics, named["levels"], named["noise"], float(named["opening_weight"])),
        _correction(own) if (own := _under("correction", named)) else None,
        Calibration(
            named["error_shape"],
            named["widening"],
            named["drift"],
            named["unseen"],
            named["wander"],
        ),
        Belief(named["signal"], named["step_weights"], named["reading_factors"]),
    )


def _named_correction(correction: Correction) -> dict[str, Any]:
    around = correction.surroundings
    named = {
        "regression": around.regression,
        "neighbours": around.neighbours,
        "lowest": around.lowest,
        "period": around.period,
        "is_piled": correction.is_piled,
        "reach": correction.reach,
        "company": correction.company,
        "widening": correction.widening,
    }
    for group, model in (("ordinary", correction.ordinary), ("piled", correction.piled)):
        if model:
            trees = (model.at_lower, model.at_upper, model.median, model.size)
            own = dict(zip(_TREES, map(_as_bytes, trees), strict=True))
            named |= _into(
                group, own | {"shapes": model.shapes, "inside": model.inside, "rates": model.rates}
            )
    return named


def _correction(named: Mapping[str, Array]) -> Correction:
    around = Surroundings(
        named["regression"], named["neighbours"], named["lowest"], int(named["period"])
    )
    ordinary, piled = (_error_model(_under(group, named)) for group in ("ordinary", "piled"))
    return Correction(
        around,
        named["is_piled"],
        ordinary,
        piled,
        int(named["reach"]),
        named["company"],
        float(named["widening"]),
    )


def _error_model(named: Mapping[str, Array]) -> ErrorModel | None:
    if not named:
        return None
    low, high, median, size = (_trees(named[each]) for each in _TREES)
    return ErrorModel(low, high, median, size, named["shapes"], named["inside"], named["rates"])


def _as_bytes(trees: Trees) -> Array:
    """JSON: the constant, then each model in LightGBM's own text form."""
    return np.frombuffer(json.dumps([trees.constant, *trees.texts]).encode(), np.uint8)


def _trees(stored: Array) -> Trees:
    constant, *texts = json.loads(stored.tobytes())
    return Trees(tuple(map(str, texts)), float(constant))
