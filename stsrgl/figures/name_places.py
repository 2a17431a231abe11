"""Where to print each node's name, so that no two meet."""

import numpy as np

from stsrgl.problem import Array

FONT_SIZE = 11
_LETTER, _LINE = 0.62 * FONT_SIZE, 1.25 * FONT_SIZE  # in pixels, for a wide font
# The browser decides a chart's size, so the names must stay apart from a phone's panel upwards.
_SMALLEST_PANEL = np.array([350, 250])
_ENLARGEMENTS = np.array([1, 1.2, 1.5, 2, 3])[:, None, None]
_LENGTHS = (20, 15, 12, 10, 8)
_SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}


def placed_names(
    names: list[str], offsets: Array, extent: Array, dot: float
) -> tuple[list[str], list[str | None]]:
    """The names, cut as little as lets most fit, and Plotly's `textposition` or None for each.

    `offsets` is (n, 2), from the middle of a plane of size `extent`; `dot` is a node's diameter.
    """
    versions = (_cut(names, length) for length in _LENGTHS)
    placed = [(cut, _sides(cut, offsets, extent, dot)) for cut in versions]
    return min(placed, key=lambda each: each[1].count(None))


def _cut(names: list[str], length: int) -> list[str]:
    """Names lose their ends, or their beginnings if only the ends tell them apart."""
    heads = [n if len(n) <= length else f"{n[: length - 1].rstrip()}…" for n in names]
    tails = [n if len(n) <= length else f"…{n[1 - length :].lstrip()}" for n in names]
    return max(heads, tails, key=lambda cut: len(set(cut)))


def _sides(names: list[str], offsets: Array, extent: Array, dot: float) -> list[str | None]:
    nodes = offsets * (_SMALLEST_PANEL / extent).min() * _ENLARGEMENTS
    centres, halves = nodes, np.full(offsets.shape, dot / 2 - 2)  # of the boxes that are taken
    sides: list[str | None] = [None] * len(names)
    # The most crowded nodes have the fewest choices, so they go first.
    crowding = (1 / (dot + np.linalg.norm(nodes[0, :, None] - nodes[0], axis=2))).sum(axis=1)
    for node in np.argsort(-crowding, kind="stable"):
        half = np.array([_LETTER * len(names[node]), _LINE]) / 2
        for side, direction in _SIDES.items():
            centre = nodes[:, [node]] + np.multiply(direction, half + dot / 2 + 1)
            meets = (np.abs(centre - centres) < half + halves).all(axis=2).any()
            if not meets and (np.abs(centre[0]) + half <= _SMALLEST_PANEL / 2).all():
                sides[node] = side
                centres, halves = np.hstack([centres, centre]), np.vstack([halves, half])
                break
    return sides
