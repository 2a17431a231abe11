"""The fitted model as named arrays, and back. These names are the saved format."""

from collections.abc import Mapping

import numpy as np

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.curve import Curve
from stsrgl.methods.em.fitting.loop import Belief, Process
from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.methods.em.model import ClusterModel, FittedModel
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.scale import ModelScale
from stsrgl.problem import Array


def arrays_of(model: FittedModel) -> dict[str, Array]:
    arrays = {"clusters": np.array(len(model.parts))}
    for number, part in enumerate(model.parts):
        arrays |= {f"{number}/{name}": np.asarray(each) for name, each in _named(part).items()}
    return arrays


def model_from(arrays: Mapping[str, Array]) -> FittedModel:
    folders = (f"{number}/" for number in range(arrays["clusters"]))
    parts = ({name.removeprefix(folder): arrays[name] for name in arrays} for folder in folders)
    return FittedModel(tuple(map(_part, parts)))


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
        "transition": process.dynamics.transition,
        "precision": process.dynamics.precision,
        "levels": process.levels,
        "noise": process.noise,
        "opening_weight": process.opening_weight,
        "error_shape": part.calibration.shape,
        "widening": part.calibration.widening,
        "signal": part.belief.signal,
        "step_weights": part.belief.step_weights,
        "reading_factors": part.belief.reading_factors,
    }


def _part(named: Mapping[str, Array]) -> ClusterModel:
    dynamics = Dynamics(named["transition"], named["precision"])
    return ClusterModel(
        Cluster(named["members"], int(named["owned"])),
        ModelScale(named["order"], named["center"], named["spread"], Curve(*named["curve"])),
        Process(dynamics, named["levels"], named["noise"], float(named["opening_weight"])),
        Calibration(named["error_shape"], named["widening"]),
        Belief(named["signal"], named["step_weights"], named["reading_factors"]),
    )
