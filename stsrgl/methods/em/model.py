"""The fitted model: all that fills, intervals and new rows need."""

from dataclasses import dataclass

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.fitting.loop import Belief, Process
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.scale import ModelScale


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """The model of one cluster of sensors, which in most networks is all of them."""

    cluster: Cluster
    scale: ModelScale
    process: Process
    calibration: Calibration
    belief: Belief  # about the table that was fitted


@dataclass(frozen=True, eq=False)
class FittedModel:
    parts: tuple[ClusterModel, ...]
