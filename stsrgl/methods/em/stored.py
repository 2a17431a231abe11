"""The fitted model as named arrays, and back. These names are the saved format."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.correction.features import Surroundings
from stsrgl.methods.em.correction.learning import Correction
from stsrgl.methods.em.correction.piles import Piles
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
        Calibration(named["error_shape"], named["widening"], named["drift"], named["unseen"]),
        Belief(named["signal"], named["step_weights"], named["reading_factors"]),
    )


def _named_correction(correction: Correction) -> dict[str, Any]:
    around, piles = correction.surroundings, correction.piles
    named = {
        "regression": around.regression,
        "neighbours": around.neighbours,
        "lowest": around.lowest,
        "period": around.period,
        "rich": correction.rich,
        "trees": _as_bytes(correction.trees),
        "narrowing": correction.narrowing,
        "reach": correction.reach,
        "piled": correction.piled,
    }
    if piles is None:
        return named
    return named | {
        "at_lower": _as_bytes(piles.at_lower),
        "at_upper": _as_bytes(piles.at_upper),
        "median": _as_bytes(piles.median),
        "size": _as_bytes(piles.size),
        "shapes": piles.shapes,
        "inside": piles.inside,
    }


def _correction(named: Mapping[str, Array]) -> Correction:
    piles = None
    if "shapes" in named:
        low, high, median, size = (
            _trees(named[each]) for each in ("at_lower", "at_upper", "median", "size")
        )
        piles = Piles(low, high, median, size, named["shapes"], named["inside"])
    return Correction(
        Surroundings(
            named["regression"], named["neighbours"], named["lowest"], int(named["period"])
        ),
        bool(named["rich"]),
        _trees(named["trees"]),
        named["narrowing"],
        int(named["reach"]),
        named["piled"],
        piles,
    )


def _as_bytes(trees: Trees) -> Array:
    """JSON: the constant, then each model in LightGBM's own text form."""
    return np.frombuffer(json.dumps([trees.constant, *trees.texts]).encode(), np.uint8)


def _trees(stored: Array) -> Trees:
    constant, *texts = json.loads(stored.tobytes())
    return Trees(tuple(map(str, texts)), float(constant))
