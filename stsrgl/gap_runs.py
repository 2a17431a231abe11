"""Runs of consecutive cells in a time × sensor mask, such as gaps."""

import numpy as np

from stsrgl.problem import Array


def cells_of_runs(shape: tuple[int, ...], sensor: Array, first: Array, length: Array) -> Array:
    """(T, n) True in the given runs, which may overlap or reach past either end."""
    edges = np.zeros((shape[0] + 1, shape[1]), dtype=np.int32)
    np.add.at(edges, (np.clip(first, 0, shape[0]), sensor), 1)
    np.add.at(edges, (np.clip(first + length, 0, shape[0]), sensor), -1)
    return edges.cumsum(axis=0, dtype=np.int32)[:-1] > 0


def runs_of(cells: Array) -> tuple[Array, Array, Array]:
    """The sensor, first row and length of every run of True in a (T, n) array."""
    edges = np.diff(cells.T.astype(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
    sensor, first = np.nonzero(edges == 1)
    return sensor, first, np.nonzero(edges == -1)[1] - first


def run_numbers(cells: Array) -> Array:
    """(T, n) a number that is the same throughout each run of True, and differs between runs."""
    starts = cells.T & ~np.pad(cells.T[:, :-1], ((0, 0), (1, 0)))
    return np.ascontiguousarray(starts.cumsum(dtype=np.int32).reshape(starts.shape).T)


def distances_to_readings(known: Array) -> Array:
    """(T, n) steps to the nearest known cell of the same column; very many where there is none."""
    before, after = nearest_known_rows(known)
    row = np.arange(len(known), dtype=np.int32)[:, None]
    return np.minimum(row - before, after - row)


def nearest_known_rows(known: Array) -> tuple[Array, Array]:
    """(T, n) each cell's last known row and its next; very far off where there is none."""
    row, far = np.arange(len(known), dtype=np.int32)[:, None], np.int32(2**29)
    before = np.maximum.accumulate(np.where(known, row, -far))
    return before, np.minimum.accumulate(np.where(known, row, far)[::-1])[::-1]
