"""Lesson 6: the geography in graphs that were learned from temperatures alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.csgraph import shortest_path

from stsrgl.api import configure
from stsrgl.experiments.lessons.setup import STATIONS, Experiment, Outcome, Setup, run
from stsrgl.problem import Array

PERIODS = {"All year": None, "Jan–Jun": (0, 181), "Jul–Dec": (181, 365)}
SECTORS = 12
LAYOUT_EDGES = 4  # per station; one faint long edge would be a short cut across the whole map
_EARTH_RADIUS_KM = 6371


@dataclass(frozen=True, eq=False)
class Weather:
    outcome: Outcome
    partner_km: float  # the median distance from a station to its strongest edge's other end
    any_pair_km: float
    redrawn: Array  # (n, 2) positions from the edges alone, turned and scaled to match the map
    explained: float  # the share of the true positions' variance that they account for
    positive_arrows: int
    eastward: float  # the share of the positive arrow weight; NaN where there is none
    rose: Array  # that weight's share in each compass sector, clockwise from north


def weather(method: str, period: str) -> Experiment[Weather]:
    outcome = yield from run(Setup(STATIONS, configure(method), rows=PERIODS[period]))
    points, weights = plane_km(outcome.dataset.nodes), np.maximum(outcome.weights, 0)
    east, north = np.moveaxis(points[:, None] - points, 2, 0)  # [i, j] is the way from j to i
    distances = np.hypot(east, north)
    partners = distances[np.arange(len(points)), weights.argmax(axis=1)][weights.any(axis=1)]
    redrawn = aligned(layout_from(weights), points)

    positive = np.maximum(outcome.leads, 0)
    shares = positive / (positive.sum() or np.nan)
    sector = (np.arctan2(east, north) % (2 * np.pi) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    return Weather(
        outcome,
        float(np.median(partners)),
        float(np.median(distances[np.triu_indices(len(points), 1)])),
        redrawn,
        float(1 - ((redrawn - points) ** 2).sum() / (points**2).sum()),
        int(np.count_nonzero(positive)),
        float(shares[east > 0].sum()),
        np.bincount(sector.ravel(), shares.ravel(), SECTORS),
    )


def plane_km(nodes: pd.DataFrame) -> Array:
    """(n, 2) kilometres east and north of the stations' centre, on a flat map."""
    longitude, latitude = np.radians(nodes[["longitude", "latitude"]].to_numpy(dtype=float)).T
    points = _EARTH_RADIUS_KM * np.column_stack([longitude * np.cos(latitude.mean()), latitude])
    return points - points.mean(axis=0)


def layout_from(weights: Array) -> Array:
    """Classical scaling of the paths along strong edges, where a weight w has length 1 / √w."""
    weights = weights * (weights >= np.sort(weights, axis=1)[:, [-LAYOUT_EDGES]])
    lengths = np.divide(1, np.sqrt(weights), out=np.zeros_like(weights), where=weights > 0)
    paths = shortest_path(lengths, directed=False)
    squares = np.minimum(paths, paths[np.isfinite(paths)].max()) ** 2
    centring = np.eye(len(weights)) - 1 / len(weights)
    sizes, axes = np.linalg.eigh(-centring @ squares @ centring / 2)
    return axes[:, -2:] * np.sqrt(sizes[-2:])


def aligned(layout: Array, target: Array) -> Array:
    """A centred layout turned, mirrored and scaled as a whole to lie closest to `target`."""
    turn, overlap = orthogonal_procrustes(layout, target)
    return layout @ turn * overlap / (layout**2).sum()
