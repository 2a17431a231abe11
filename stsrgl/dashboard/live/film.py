"""Record a run as frames to play and scrub through, thinned and capped."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import coo_array

from stsrgl.dashboard.false_share import at_share
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.linear import corrects, is_correcting, only_links
from stsrgl.experiments.scores import graph_scores, hidden_error, interpolated, signal_scores
from stsrgl.figures.edges import strongest_lag
from stsrgl.problem import Array, mean_and_spread
from stsrgl.result import Fit
from stsrgl.solvers.algebra import weights_of

MOST_FRAMES = 48
MOST_BYTES = 16e6
_SPACING = 1.15  # early iterations change the most, so later frames lie further apart
_LONGEST_PAUSE = 0.15
_TABLES_IN_A_FIT = 10
_INTERPOLATION_ERRORS: WeakKeyDictionary[Damaged, float] = WeakKeyDictionary()


def _new_id() -> str:
    return uuid4().hex[:10]


@dataclass(frozen=True, eq=False)
class Frame:
    """One iteration, over all the table's columns. What the method lacks is None."""

    iteration: int = 0
    stage: str = ""
    deviations: Array | None = None  # (T, n) from `center`, for which float32 is precise enough
    center: Array = field(default_factory=lambda: np.zeros(0))
    graphs: tuple[coo_array | None, coo_array | None] = (None, None)  # edge and arrow weights
    scores: Mapping[str, float] = field(default_factory=dict)
    links: Fit | None = None  # one that holds nothing else, where the links have chances
    id: str = field(default_factory=_new_id)

    @property
    def nbytes(self) -> int:
        entries = sum(graph.nnz for graph in self.graphs if graph is not None)
        if self.links and (listed := self.links.snapshot.links):
            entries += listed.edges.size + listed.arrows.size
        return 12 * entries + (0 if self.deviations is None else self.deviations.nbytes)

    def signal(self, rows: Array, column: int) -> Array:
        """Some of one sensor's values, in the table's units."""
        assert self.deviations is not None
        return self.deviations[rows, column] + self.center[column]

    def at_share(self, share: float | None, dataset: Dataset) -> "Frame":
        """With the links that this share of false ones lets through."""
        if self.links is None or (fit := at_share(self.links, share)) is self.links:
            return self
        return replace(_with_graphs(self, fit, dataset), links=fit)


@dataclass(frozen=True, eq=False)
class Film:
    """A run so far. `fit` is the newest, which looks as the last frame does."""

    fit: Fit
    frames: tuple[Frame, ...]
    scores: tuple[Mapping[str, float], ...]  # of every frame, the dropped ones included
    band: tuple[Array, Array] | None = None
    uncorrected: Frame | None = None  # the last frame without the learned correction

    @property
    def nbytes(self) -> int:
        return (
            sum(frame.nbytes for frame in self.frames) + 8 * _TABLES_IN_A_FIT * self.fit.table.size
        )


def record(
    fits: Iterable[Fit], dataset: Dataset, damaged: Damaged, with_band: bool = True
) -> Iterator[Film]:
    """Yield the film after every iteration, and once more with the 90% band."""
    if damaged not in _INTERPOLATION_ERRORS:
        _INTERPOLATION_ERRORS[damaged] = hidden_error(damaged, interpolated(damaged.table))
    baseline = {"interpolation": _INTERPOLATION_ERRORS[damaged]}
    film, due, shot_at = None, 1, 0.0
    for count, fit in enumerate(fits, start=1):
        is_due = count >= due or time.monotonic() - shot_at > _LONGEST_PAUSE
        if film and is_correcting(film.fit):
            if fit.snapshot.model is None:  # nothing moves while the trees grow
                film = replace(film, fit=fit)
        elif film is None or is_due or is_correcting(fit):
            film = _extended(film, fit, dataset, damaged, baseline)
            due, shot_at = round(count * _SPACING), time.monotonic()
        yield film
    if film is None:
        return
    if film.fit is not fit:
        film = _extended(film, fit, dataset, damaged, baseline)
    if corrects(fit.settings) and fit.snapshot.model is not None:
        film = _with_uncorrected(film, dataset, damaged)
    yield film
    if with_band and fit.method.posterior:
        lower, upper = (bound.to_numpy() for bound in fit.interval(0.9))
        yield replace(film, band=(lower, upper))


def _with_uncorrected(film: Film, dataset: Dataset, damaged: Damaged) -> Film:
    """The error curve then stays level up to the last iteration, and steps down there."""
    fit, last = film.fit, film.frames[-1]
    linear = replace(fit, snapshot=replace(fit.snapshot, signal=fit.posterior.uncorrected()))
    frame = _frame(linear, last, dataset, damaged)
    level = {"iteration": last.iteration - 1, **frame.scores}
    last = replace(last, scores={**last.scores, "linear": frame.scores["mae"]}, id=_new_id())
    frames, scores = (*film.frames[:-1], last), (*film.scores[:-1], level, film.scores[-1])
    return replace(film, frames=frames, scores=scores, uncorrected=frame)


def _extended(
    film: Film | None, fit: Fit, dataset: Dataset, damaged: Damaged, baseline: dict[str, float]
) -> Film:
    frames, scores = (film.frames, film.scores) if film else ((), ())
    frame = _frame(fit, frames[-1] if frames else Frame(scores=baseline), dataset, damaged)
    room = int(np.clip(MOST_BYTES / max(frame.nbytes, 1), 2, MOST_FRAMES))
    while len(frames) >= room:
        frames = frames[::2]
    return Film(fit, (*frames, frame), (*scores, {"iteration": frame.iteration, **frame.scores}))


def _frame(fit: Fit, before: Frame, dataset: Dataset, damaged: Damaged) -> Frame:
    """What this iteration does not report stays as it was `before`."""
    now, deviations = fit.snapshot, before.deviations
    scores = {**before.scores, **signal_scores(fit, damaged)}
    center = mean_and_spread(fit.table.to_numpy())[0] if before.center.size == 0 else before.center
    if now.signal is not None:
        deviations = (fit.denoised.to_numpy() - center).astype(np.float32)
    links = only_links(fit) if now.links else before.links
    frame = Frame(now.iteration, now.stage, deviations, center, before.graphs, scores, links)
    return _with_graphs(frame, fit, dataset)


def _with_graphs(frame: Frame, fit: Fit, dataset: Dataset) -> Frame:
    (edges, arrows), scores = frame.graphs, {**frame.scores, **graph_scores(fit, dataset)}
    if fit.snapshot.has_edges:
        edges = coo_array(weights_of(fit.laplacian.to_numpy()).astype(np.float32))
        scores["edges"] = int((edges.row > edges.col).sum())
    if fit.snapshot.has_arrows:
        strongest = strongest_lag(np.stack(list(fit.transitions.values())))
        arrows = coo_array(strongest.astype(np.float32))
        scores["arrows"] = int((arrows.row != arrows.col).sum())
    return replace(frame, graphs=(edges, arrows), scores=scores)
