"""Bundled outlines, so that a map needs no network."""

from functools import cache
from pathlib import Path

import numpy as np

from stsrgl.problem import Array

_DETAIL = 500  # distinct positions kept across the width of the box


@cache
def _lines(layer: str) -> list[Array]:
    with np.load(Path(__file__).with_name("outlines.npz")) as stored:
        return np.split(stored[layer] / 100, stored[f"{layer}_ends"][:-1])


def outline(layer: str, low: Array, high: Array) -> Array:
    """(points, 2) longitude and latitude of "land" or "borders" in a box, NaN between lines."""
    grain = (high - low).max() / _DETAIL
    pieces = [np.empty((0, 2))]
    for turn in (0, 360) if high[0] > 180 else (0,):
        for stored in _lines(layer):
            line = stored + np.array([turn, 0])
            first, last = line.min(axis=0), line.max(axis=0)
            if (last < low).any() or (first > high).any() or (last - first).max() < 2 * grain:
                continue
            # Pressing what lies outside onto the box keeps rings closed, so they can be filled.
            line = np.clip(line, low, high)
            moved = np.diff(np.round(line / grain), axis=0).any(axis=1)
            pieces += [line[:-1][moved], line[-1:], np.full((1, 2), np.nan)]
    return np.concatenate(pieces)
