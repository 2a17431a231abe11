"""Networks too large for one model: fit overlapping clusters in parallel, and stitch them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from stsrgl.candidates import Candidates
from stsrgl.methods.em.fitting.start import first_fill
from stsrgl.methods.em.model import FittedModel
from stsrgl.methods.em.partition import Cluster, overlapping_clusters
from stsrgl.methods.em.pipeline import Pipeline
from stsrgl.methods.em.posterior import ClusterPosterior
from stsrgl.methods.em.settings import EmSettings
from stsrgl.parallel import run_jobs
from stsrgl.problem import Array, Problem, Snapshot

_USUAL_CLUSTER = 500  # larger ones cost more per sensor and fill no better
_STAGE = "Fitting clusters"


def fit_clusters(whole: Pipeline, settings: EmSettings) -> Iterator[Snapshot]:
    size, order = min(settings.cluster_size, _USUAL_CLUSTER), whole.scale.order
    clusters = [
        Cluster(order[each.members], each.owned)
        for each in overlapping_clusters(first_fill(whole.readings), size)
    ]
    jobs = [_part(whole.problem, cluster) for cluster in clusters]
    fits: dict[int, Snapshot] = {}
    heavy = size == _USUAL_CLUSTER
    with closing(run_jobs(partial(_fit_one, settings), jobs, heavy=heavy)) as finished:
        for index, snapshot in finished:
            fits[index] = snapshot
            progress = len(fits) / (len(jobs) + 1)
            yield Snapshot(
                next(whole.iterations), stage=_STAGE, progress=progress, settings=settings
            )
    stitched = _stitched(clusters, [fits[index] for index in range(len(jobs))], settings)
    yield replace(stitched, iteration=next(whole.iterations))


def _part(problem: Problem, cluster: Cluster) -> Problem:
    if np.array_equal(cluster.members, np.arange(problem.readings.shape[1])):
        return problem
    quantities = tuple(problem.quantities[each] for each in cluster.members)
    known = problem.known and problem.known.among(cluster.members)
    readings = problem.readings[:, cluster.members]
    return replace(problem, readings=readings, quantities=quantities, known=known, start=None)


def _fit_one(settings: EmSettings, problem: Problem) -> Snapshot:
    return deque(Pipeline(replace(problem, live=False)).fit(settings), maxlen=1)[0]


def _joined(clusters: list[Cluster], parts: Iterable[Array | None], out: Array) -> Array:
    """Every sensor's column, from the cluster that owns it."""
    for cluster, part in zip(clusters, parts, strict=True):
        out[..., cluster.core] = np.asarray(part)[..., : cluster.owned]
    return out


def _owned(cluster: Cluster, links: Candidates | None) -> Candidates:
    """The edges at a cluster's own sensors and the arrows into them, in the network's numbers."""
    assert links
    edges = links.edges[links.edges[["source", "target"]].min(axis=1) < cluster.owned]
    arrows = links.arrows[links.arrows["target"] < cluster.owned]
    return Candidates(edges, arrows, links.lags).renumbered(cluster.members)


def _stitched(clusters: list[Cluster], fits: list[Snapshot], settings: EmSettings) -> Snapshot:
    steps, n = len(np.asarray(fits[0].signal)), sum(each.owned for each in clusters)
    pairs = list(zip(clusters, fits, strict=True))
    parts = [replace(fit.model.parts[0], cluster=cluster) for cluster, fit in pairs]
    said = (
        f"The {n:,} sensors were fitted as {len(clusters)} overlapping clusters and stitched "
        "together, so only sensors that share a cluster can be linked."
    )
    return Snapshot(
        signal=_joined(clusters, (fit.signal for fit in fits), np.empty((steps, n))),
        links=Candidates.joined(_owned(cluster, fit.links) for cluster, fit in pairs),
        stage=_STAGE,
        progress=1.0,
        converged=all(fit.converged for fit in fits),
        settings=settings,
        model=FittedModel(tuple(parts)),
        notes=(said, *dict.fromkeys(note for fit in fits for note in fit.notes)),
    )


class StitchedPosterior:
    """Each sensor's answers come from the cluster that owns it."""

    def __init__(self, problem: Problem, settings: EmSettings, model: FittedModel) -> None:
        self._shape = problem.readings.shape
        self._clusters = [part.cluster for part in model.parts]
        self._parts = [
            ClusterPosterior(_part(problem, part.cluster), settings, part) for part in model.parts
        ]

    def signal(self) -> Array:
        return self._join(part.signal() for part in self._parts)

    def uncorrected(self) -> Array:
        return self._join(part.uncorrected() for part in self._parts)

    def quantile(self, probability: float) -> Array:
        return self._join(part.quantile(probability) for part in self._parts)

    def draws(self, count: int, seed: int) -> Iterator[Array]:
        first = seed * len(self._parts)
        streams = [part.draws(count, first + number) for number, part in enumerate(self._parts)]
        return (self._join(next(stream) for stream in streams) for _ in range(count))

    def surprise(self) -> Array:
        return self._join(part.surprise() for part in self._parts)

    def residuals(self) -> Array:
        return self._join(part.residuals() for part in self._parts)

    def influence(self, row: int, column: int) -> Array:
        weights = np.zeros(self._shape)
        for cluster, part in zip(self._clusters, self._parts, strict=True):
            if column in cluster.core:
                weights[:, cluster.members] = part.influence(row, list(cluster.core).index(column))
        return weights

    def transitions(self) -> list[Array]:
        return [stack for part in self._parts for stack in part.transitions()]

    def _join(self, parts: Iterable[Array]) -> Array:
        return _joined(self._clusters, parts, np.empty(self._shape))
