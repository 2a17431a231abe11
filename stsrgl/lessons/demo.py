"""A lesson's fits, each of a scene that Explore can repeat."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from propcache.api import cached_property

from stsrgl.api import configure, stream
from stsrgl.data.damage import Damage, Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import sample
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.linear import stream_linear
from stsrgl.experiments.scores import hidden_error, scored_laplacian
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.scene import NO_DAMAGE, SYNTHETIC, Scene
from stsrgl.settings import Settings
from stsrgl.solvers.algebra import weights_of

T = TypeVar("T")
# An experiment yields the share that is done, so that it can be stopped, and returns its result.
Stepwise = Generator[float, None, T]

STATIONS = "us_stations_2025"
MIDWEST = {
    "USW00094958": "Ord",
    "USW00094949": "Hastings",
    "USW00094950": "Mitchell",
    "USW00094978": "Tekamah",
    "USW00094991": "Lamoni",
    "USW00094989": "Ames",
    "USW00093989": "Quincy",
    "USW00094994": "Boscobel",
    "USW00093822": "Springfield",
    "USW00094860": "Grand Rapids",
    "USW00094895": "Muncie",
    "USW00094830": "Toledo",
}


@dataclass(frozen=True)
class EdgeMarks:
    """Learned edges against true ones. Weights under 5% of the largest count as absent."""

    found: int
    missed: int
    false: int


@dataclass(frozen=True, eq=False)
class Demo:
    """A finished fit, with what it was given."""

    scene: Scene
    dataset: Dataset
    damaged: Damaged
    fit: Fit

    @property
    def repeatable(self) -> Scene:
        """The scene for Explore, which would make its own choices before applying fixed ones."""
        untouched = self.scene.settings == configure(self.scene.settings.method)
        return self.scene if untouched else replace(self.scene, settings=self.fit.settings)

    @property
    def weights(self) -> Array:
        return weights_of(self.fit.laplacian.to_numpy())

    @property
    def leads(self) -> Array:
        """The lag-1 matrix without each sensor's effect on itself."""
        transition = self.fit.transition.to_numpy()
        return transition - np.diag(np.diag(transition))

    @property
    def edges(self) -> int:
        return len(self.fit.edges)

    @property
    def total_weight(self) -> float:
        return float(self.weights.sum() / 2)

    @property
    def arrows(self) -> int:
        return int(np.count_nonzero(self.leads))

    @cached_property
    def error(self) -> float:
        return hidden_error(self.damaged, self.fit.filled)

    @cached_property
    def clear_weights(self) -> Array:
        """The edge weights that the scores count."""
        return weights_of(scored_laplacian(self.fit.laplacian.to_numpy()))

    @property
    def true_weights(self) -> Array:
        assert self.dataset.laplacian is not None
        return weights_of(self.dataset.laplacian.to_numpy())

    @cached_property
    def marks(self) -> EdgeMarks:
        true, learned = (np.triu(each, 1) != 0 for each in (self.true_weights, self.clear_weights))
        kinds = true & learned, true & ~learned, learned & ~true
        return EdgeMarks(*(int(each.sum()) for each in kinds))


def scene_on(
    source: str | Synthetic, settings: Settings, damage: Damage = NO_DAMAGE, **subset: Any
) -> Scene:
    """On a sample or a recipe, and on any `rows` and `sensors` of it."""
    name, recipe = (SYNTHETIC, source) if isinstance(source, Synthetic) else (source, Synthetic())
    return Scene(name, recipe, damage=damage, settings=settings, **subset)


def tuned(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, settings=scene.settings.replace(**changes))


def drawn(scene: Scene) -> tuple[Dataset, Damaged]:
    whole = whole_dataset(scene.synthetic if scene.source == SYNTHETIC else scene.source)
    draw = scene.scenario(scene.subset(whole)).draw(0)
    return draw.dataset, draw.damaged


def run(scene: Scene, part: int = 0, parts: int = 1) -> Stepwise[Demo]:
    """Fit one scene, as one of an experiment's equal `parts`.

    Where nothing is hidden a lesson is about the graphs, which the correction leaves alone.
    """
    dataset, damaged = drawn(scene)
    fits = stream if damaged.hidden.any() else stream_linear
    for fit in fits(damaged.table, settings=scene.settings):
        yield (part + (fit.snapshot.progress or 0.0)) / parts
    return Demo(scene, dataset, damaged, fit)


def run_all(scenes: dict[T, Scene]) -> Stepwise[dict[T, Demo]]:
    demos = {}
    for part, (name, scene) in enumerate(scenes.items()):
        demos[name] = yield from run(scene, part, len(scenes))
    return demos


@lru_cache(maxsize=16)
def whole_dataset(source: str | Synthetic) -> Dataset:
    """A source's table. The Midwest's stations go by their towns, which fit on a map."""
    if isinstance(source, Synthetic):
        return generate(source)
    dataset = sample(source)
    towns = [MIDWEST.get(str(station), name) for station, name in dataset.nodes["name"].items()]
    return replace(dataset, values=dataset.values.copy(), nodes=dataset.nodes.assign(name=towns))
