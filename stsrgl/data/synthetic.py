"""The paper's generator: a known Laplacian and VAR matrix, and a table drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from stsrgl.data.dataset import Dataset
from stsrgl.problem import Array
from stsrgl.settings import Declared, setting
from stsrgl.tables import check_size

# A topology is a boolean adjacency matrix, with the columns that it adds to `Dataset.nodes`.
Topology = tuple[Array, dict[str, Array]]


def _coin_flips(chance: Array, rng: np.random.Generator) -> Array:
    upper = np.triu(rng.random(chance.shape) < chance, 1)
    return upper | upper.T


def _scattered(n: int, rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    points = rng.random((n, 2))
    return squareform(pdist(points)), {"x": points[:, 0], "y": points[:, 1]}


def _block(n: int, density: float, rng: np.random.Generator) -> Topology:
    block = np.arange(n) * 4 // n
    chance = density * np.where(block[:, None] == block, 0.675, 0.025)
    return _coin_flips(chance, rng), {"group": np.array([f"block {b + 1}" for b in block])}


def _barabasi_albert(n: int, density: float, rng: np.random.Generator) -> Topology:
    links = int(np.clip(round(2 * density), 1, n - 1))
    graph = nx.barabasi_albert_graph(n, links, seed=int(rng.integers(2**32)))
    return nx.to_numpy_array(graph, range(n)) > 0, {}


def _erdos_renyi(n: int, density: float, rng: np.random.Generator) -> Topology:
    return _coin_flips(np.full((n, n), density * min(13 / n, 0.4)), rng), {}


def _knn(n: int, density: float, rng: np.random.Generator) -> Topology:
    distance, places = _scattered(n, rng)
    near = distance.argsort(axis=1).argsort(axis=1) <= max(1, round(density * min(6, n / 3)))
    return near | near.T, places


def _geometric(n: int, density: float, rng: np.random.Generator) -> Topology:
    distance, places = _scattered(n, rng)
    return distance < 1.48 * np.sqrt(density / n), places


def _grid(n: int, density: float, rng: np.random.Generator) -> Topology:
    row, column = np.divmod(np.arange(n), int(np.ceil(np.sqrt(n))))
    distance = squareform(pdist(np.column_stack([row, column])))
    kept = _coin_flips(np.full((n, n), density), rng)
    return (distance**2 <= max(density, 1) + 1e-9) & kept, {"x": column, "y": row}


FAMILIES: dict[str, Callable[[int, float, np.random.Generator], Topology]] = {
    "block": _block,
    "barabasi-albert": _barabasi_albert,
    "erdos-renyi": _erdos_renyi,
    "knn": _knn,
    "geometric": _geometric,
    "grid": _grid,
    "apart": _knn,  # but its arrows pay no heed to its edges
}
_APART_MEMORY, _APART_ARROWS, _APART_SIZES, _APART_GROUNDING = 0.4, 2, (0.15, 0.35), 0.1
_LARGEST_RADIUS = 0.95


@dataclass(frozen=True)
class Synthetic(Declared):
    """What to generate. The defaults are the paper's."""

    family: str = setting("block", "Graph", "The kind of random graph.", choices=tuple(FAMILIES))
    sensors: int = setting(
        100, "Sensors n", "The number of nodes.", low=3, high=5000, span=(5, 200)
    )
    steps: int = setting(
        1000, "Steps T", "The number of time steps.", low=2, high=1_000_000, span=(10, 3000)
    )
    density: float = setting(
        1.0, "Density", "Edges, as a multiple of the paper's count.", low=0.2, high=4.0
    )
    seed: int = setting(
        0, "Graph seed", "Picks the graph and the series.", low=0, high=2**31, span=(0, 99)
    )


def generate(recipe: Synthetic) -> Dataset:
    """Draw x_t = A x_{t−1} + ε_t with ε_t ~ N(0, L⁺), and standardise each series.

    In the `apart` family, ε_t has the precision L + 0.1 I and the arrows join random pairs.
    """
    n, steps = recipe.sensors, recipe.steps
    check_size(steps, n)
    rng = np.random.default_rng(recipe.seed)
    adjacency, columns = FAMILIES[recipe.family](n, recipe.density, rng)
    adjacency = _connected(adjacency & ~np.eye(n, dtype=bool), columns, rng)

    weights = rng.uniform(0.1, 1.0, (n, n))
    weights = adjacency * (weights + weights.T)
    laplacian = (np.diag(weights.sum(axis=1)) - weights) * n / weights.sum()
    eigenvalues, basis = np.linalg.eigh(laplacian)
    if recipe.family == "apart":
        transition = _arrows_apart(n, rng)
        root = basis / np.sqrt(eigenvalues + _APART_GROUNDING) @ basis.T
    else:
        transition = _arrows_along(adjacency, rng)
        root = basis[:, 1:] / np.sqrt(eigenvalues[1:]) @ basis[:, 1:].T
    series = rng.standard_normal((steps, n)) @ root
    for t in range(1, steps):
        series[t] += transition @ series[t - 1]
    series = (series - series.mean(axis=0)) / series.std(axis=0)

    names = pd.Index([f"s{number:0{len(str(n))}}" for number in range(1, n + 1)])
    return Dataset(
        f"Synthetic {recipe.family} graph",
        pd.DataFrame(series, pd.RangeIndex(steps, name="step"), names),
        pd.DataFrame(columns, names),
        laplacian=pd.DataFrame(laplacian, names, names),
        transition=pd.DataFrame(transition, names, names),
    )


def _arrows_along(adjacency: Array, rng: np.random.Generator) -> Array:
    effects = rng.laplace(size=adjacency.shape)
    transition = adjacency * effects + np.diag(np.abs(np.diag(effects)))
    return transition / np.linalg.norm(transition, 2)


def _arrows_apart(n: int, rng: np.random.Generator) -> Array:
    count = _APART_ARROWS * n
    pairs = rng.choice(np.flatnonzero(~np.eye(n, dtype=bool)), count, replace=False)
    transition = _APART_MEMORY * np.eye(n)
    transition.flat[pairs] = rng.uniform(*_APART_SIZES, count) * rng.choice([-1, 1], count)
    # A rare draw closes a loop strong enough to explode.
    return transition * min(1, _LARGEST_RADIUS / np.abs(np.linalg.eigvals(transition)).max())


def _connected(adjacency: Array, columns: dict[str, Array], rng: np.random.Generator) -> Array:
    """The model assumes one component: join the others by their shortest, or a random, edge."""
    if "x" in columns:
        distance = squareform(pdist(np.column_stack([columns["x"], columns["y"]])))
    else:
        distance = rng.random(adjacency.shape)
    while True:
        components, label = connected_components(adjacency, directed=False)
        if components == 1:
            return adjacency
        for component in range(1, components):
            inside, outside = np.flatnonzero(label == component), np.flatnonzero(label != component)
            i, j = divmod(int(distance[np.ix_(inside, outside)].argmin()), len(outside))
            adjacency[inside[i], outside[j]] = adjacency[outside[j], inside[i]] = True
