"""The fitted model: all that fills, intervals and new rows need."""

from dataclasses import dataclass

from stsrgl.methods.em.calibration import Calibration
from stsrgl.methods.em.correction.distribution import Distribution
from stsrgl.methods.em.correction.learning import Correction
from stsrgl.methods.em.fitting.loop import Belief, Process
from stsrgl.methods.em.partition import Cluster
from stsrgl.methods.em.quantities.columns import SensorFacts
from stsrgl.methods.em.scale import ModelScale
from stsrgl.problem import Array


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """The model of one cluster of sensors, which in most networks is all of them."""

    cluster: Cluster
    scale: ModelScale
    span: Array  # the first and last ticks of the clock
    process: Process
    correction: Correction | None
    calibration: Calibration
    belief: Belief  # about the table that was fitted
    predicted: list[Distribution] | None = None  # by the correction, for that table; never saved


@dataclass(frozen=True, eq=False)
class FittedModel:
    parts: tuple[ClusterModel, ...]
    sensors: SensorFacts | None = None  # None while the parts are still about the model's columns
