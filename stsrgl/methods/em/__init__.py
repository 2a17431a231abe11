"""The default estimator: the paper's model with the gaps integrated out, fitted by EM."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stsrgl.candidates import Candidates
from stsrgl.errors import InputError
from stsrgl.known_links import KnownLinks, check_names
from stsrgl.methods.bsum import PAPER
from stsrgl.methods.em.clusters import StitchedPosterior, fit_clusters
from stsrgl.methods.em.model import FittedModel
from stsrgl.methods.em.pipeline import CHOOSING_SHARE, Pipeline
from stsrgl.methods.em.quantities.columns import ModelColumns
from stsrgl.methods.em.quantities.posterior import SensorPosterior
from stsrgl.methods.em.settings import EmSettings
from stsrgl.methods.em.stored import arrays_of, model_from
from stsrgl.problem import Method, ModelCodec, Posterior, Problem, Snapshot
from stsrgl.solvers.threads import UNTHREADED_SIZE, on_one_thread


def _run(problem: Problem, settings: EmSettings) -> Iterator[Snapshot]:
    steps = _run_on_sensors(problem, settings)
    return on_one_thread(steps) if problem.readings.shape[1] <= UNTHREADED_SIZE else steps


def _run_on_sensors(problem: Problem, settings: EmSettings) -> Iterator[Snapshot]:
    names = [str(sensor) for sensor in problem.sensors]
    known = KnownLinks.of(names, problem.places, *settings.known_links)
    check_names([*known.forbidden, *known.required], [*names, *problem.skipped])
    problem = replace(problem, known=known)
    columns, fitted = _columns(problem, settings.floor), replace(problem, was_fitted=True)
    for snapshot in _run_on_columns(columns.for_model(fitted), settings):
        snapshot = columns.snapshot_of_sensors(snapshot, known)
        if snapshot.model:
            snapshot = replace(snapshot, model=replace(snapshot.model, sensors=columns.facts))
            if columns.derived:
                snapshot = _posterior(fitted, snapshot.settings, snapshot).applied(snapshot)
        yield snapshot


def _columns(problem: Problem, floor: str) -> ModelColumns:
    """A warm start on the same readings already knows what each sensor measures."""
    start: Any = problem.start
    if problem.was_fitted and start.model and start.settings.floor == floor:
        return ModelColumns.under(start.model.sensors, start, problem)
    return ModelColumns.learned(problem, floor)


def _run_on_columns(problem: Problem, settings: EmSettings) -> Iterator[Snapshot]:
    sensors = problem.readings.shape[1]
    if not sensors:
        # Every column is constant or empty, so the table fills itself.
        nothing = Snapshot(1, problem.readings, links=Candidates.none(), model=FittedModel(()))
        yield replace(nothing, progress=1.0, converged=True)
        return
    pipeline, notes = Pipeline(problem), []
    if pipeline.clock.days is None and any(settings.harmonics.values()):
        settings = settings.replace(**dict.fromkeys(settings.harmonics, 0))
        notes.append("The table's index holds no dates or times, so no cycles were fitted.")
    if settings.max_distance and not any(problem.places):
        notes.append("The sensors have no coordinates, so max_distance limited no link.")
    decided = yield from pipeline.choose(settings)
    is_large = sensors > decided.cluster_size
    done = CHOOSING_SHARE if settings.undecided else 0.0
    for snapshot in fit_clusters(pipeline, decided) if is_large else pipeline.fit(decided):
        progress = done + (1 - done) * (snapshot.progress or 0.0)
        yield replace(snapshot, progress=progress, notes=(*notes, *snapshot.notes))


def _posterior(problem: Problem, settings: Any, snapshot: Snapshot) -> Posterior:
    model: FittedModel | None = snapshot.model
    if model is None or model.sensors is None:
        raise InputError("Uncertainty comes with the finished fit, and this one is still running.")
    columns = ModelColumns.under(model.sensors, snapshot, problem)
    return SensorPosterior(columns, StitchedPosterior(columns.for_model(problem), settings, model))


EM = Method(
    "STSRGL by EM, self-tuning",
    "STSRGL",
    "The paper's model with the gaps integrated out instead of optimised. It chooses its own "
    "settings on readings that it hides from itself, and gives each fill a calibrated interval.",
    r"\max_{A, \Theta, \sigma}\; \log \int p(Y \mid X, \sigma) \prod_t \mathcal{N}\big(x_t \mid "
    r"\textstyle\sum_k A_k x_{t-k},\, \Theta^{-1}\big)\, dX"
    r" - \alpha_1 \|A\|_{1,\text{off}} - \alpha_0 \|\Theta\|_{1,\text{off}}",
    f"The model extends that of {PAPER}",
    ("signal", "transition", "laplacian"),
    EmSettings("em"),
    _run,
    _posterior,
    codec=ModelCodec(arrays_of, model_from),
    scales_itself=True,
)
