"""Lesson 1: how rough a signal is on a small graph."""

from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
from scipy.sparse.csgraph import connected_components

from stsrgl.api import configure
from stsrgl.data.synthetic import FAMILIES, Synthetic
from stsrgl.experiments.lessons.setup import Experiment, Setup
from stsrgl.problem import Array
from stsrgl.solvers.algebra import laplacian_of

Pair = tuple[int, int]

NODES = 5
PAIRS: tuple[Pair, ...] = tuple(combinations(range(NODES), 2))
FIRST_EDGES: tuple[Pair, ...] = ((0, 1), (0, 2), (1, 2), (2, 3), (3, 4))
RAMP = np.array([2.0, 1.0, 0.0, -1.0, -2.0])
_FAMILY, _EDGE_CHANCE = "erdos-renyi", 0.4  # its chance of an edge at density 1 on so few nodes


@dataclass(frozen=True, eq=False)
class Signal:
    values: Array
    costs: Array  # (x_i − x_j)² on each edge

    @property
    def roughness(self) -> float:
        return float(self.costs.sum())


@dataclass(frozen=True, eq=False)
class Smoothness:
    """Three signals of equal size and zero mean, on a graph with weights of 1."""

    edges: tuple[Pair, ...]
    laplacian: Array
    pieces: int
    smoothest: Signal
    ramp: Signal
    roughest: Signal
    setup: Setup  # fits a graph to signals drawn on this one


def smoothness(edges: tuple[Pair, ...]) -> Experiment[Smoothness]:
    adjacency = np.zeros((NODES, NODES))
    for i, j in edges:
        adjacency[i, j] = adjacency[j, i] = 1
    laplacian = laplacian_of(adjacency)
    # The constant is always smoothest. Lifting it above every other eigenvalue sets it aside.
    vectors = np.linalg.eigh(laplacian + 2)[1] * np.linalg.norm(RAMP)
    vectors *= np.where(RAMP @ vectors < 0, -1, 1)
    smoothest, ramp, roughest = (
        Signal(values, np.array([(values[i] - values[j]) ** 2 for i, j in edges]))
        for values in (vectors[:, 0], RAMP, vectors[:, -2])
    )
    pieces = int(connected_components(adjacency, directed=False)[0])
    yield 0.5
    setup = Setup(_recipe_with(adjacency > 0), configure("sparse-gmrf"))
    return Smoothness(edges, laplacian, pieces, smoothest, ramp, roughest, setup)


def _recipe_with(adjacency: Array) -> Synthetic:
    """A link can carry only a recipe, so find the seed whose random graph is this one."""
    density = max(round(float(adjacency.sum()) / 2 / len(PAIRS) / _EDGE_CHANCE, 2), 0.2)
    seed = next(
        seed
        for seed in count()
        if (FAMILIES[_FAMILY](NODES, density, np.random.default_rng(seed))[0] == adjacency).all()
    )
    return Synthetic(_FAMILY, NODES, density=density, seed=seed)
