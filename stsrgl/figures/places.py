"""Where each sensor is drawn: on a map, at its own x and y, or near those it resembles."""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.linalg import eigsh

from stsrgl.figures.maps import outline
from stsrgl.problem import Array

_MOST_FOR_SPRINGS = 400
_NEIGHBOURS = 6


@dataclass(frozen=True, eq=False)
class Places:
    """Positions to share between figures, so that nodes keep their place."""

    points: Array  # (n, 2)
    outlines: dict[str, Array] = field(default_factory=dict)  # map layers, in the same plane


def place(matrix: pd.DataFrame, nodes: pd.DataFrame | None = None) -> Places:
    """Use the coordinates in `nodes`, or else lay out the sensor × sensor weights `matrix`."""
    return located(matrix.columns, nodes) or Places(_laid_out(matrix.to_numpy()))


def located(sensors: pd.Index, nodes: pd.DataFrame | None) -> Places | None:
    """The sensors' own positions, where at least half of them have one."""
    for columns in (["longitude", "latitude"], ["x", "y"]):
        if nodes is None or not set(columns) <= set(nodes.columns):
            continue
        listed = nodes.reindex(sensors)[columns].apply(pd.to_numeric, errors="coerce")
        points = listed.to_numpy(dtype=float, copy=True)
        known = np.isfinite(points).all(axis=1)
        if known.mean() >= 0.5 and np.ptp(points[known], axis=0).any():
            on_earth = columns[0] == "longitude" and np.abs(points[known, 1]).max() <= 90
            return _on_map(points, known) if on_earth else Places(_completed(points, known))
    return None


def ring(count: int) -> Places:
    angle = 2 * np.pi * np.arange(count) / count
    return Places(np.column_stack([np.sin(angle), np.cos(angle)]))


def _completed(points: Array, known: Array) -> Array:
    """Sensors without coordinates go in a row below the others."""
    low, size = points[known].min(axis=0), np.ptp(points[known], axis=0).max()
    points[~known, 0] = low[0] + size * np.linspace(0, 1, (~known).sum())
    points[~known, 1] = low[1] - 0.08 * size
    return points


def _on_map(points: Array, known: Array) -> Places:
    west, east = (points[known, 0] + 180) % 360 - 180, points[known, 0] % 360
    points[known, 0] = east if np.ptp(east) < np.ptp(west) - 1 else west
    points = _completed(points, known)
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.8 * (high - low).max()
    squeeze = np.array([max(np.cos(np.radians((low[1] + high[1]) / 2)), 0.2), 1])
    layers = {name: outline(name, low - margin, high + margin) for name in ("land", "borders")}
    return Places(points * squeeze, {name: line * squeeze for name, line in layers.items()})


def _laid_out(matrix: Array) -> Array:
    count = len(matrix)
    if count < 5:
        return ring(count).points
    weights = np.nan_to_num(np.abs(matrix))
    np.fill_diagonal(weights, 0)
    cut = np.sort(weights, axis=1)[:, [-min(_NEIGHBOURS, count - 1)]]
    links = (weights >= cut) * weights / (weights.max() or 1)
    links = np.maximum(links, links.T)
    # A faint tie between all pairs keeps separate components on the page.
    tied = links + (0.05 * links.mean() or 1)
    root = np.sqrt(tied.sum(axis=1))[:, None]
    random = np.random.default_rng(0)
    _, vectors = eigsh(tied / root / root.T, 3, which="LA", v0=random.random(count), tol=1e-4)
    points = vectors[:, :2] / root
    points = points / np.abs(points).max() + random.normal(0, 0.02, (count, 2))
    if count <= _MOST_FOR_SPRINGS:
        graph = nx.from_numpy_array(np.sqrt(links) + 0.2 / count)
        spread = nx.spring_layout(graph, 2 / np.sqrt(count), dict(enumerate(points)), seed=0)
        points = np.array([spread[node] for node in range(count)])
    return points / np.maximum(np.ptp(points, axis=0), 1e-9) * [1.4, 1]
