"""Two general iterations: accelerated proximal gradient and conjugate gradients."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from stsrgl.problem import Array

_Item = TypeVar("_Item")
_ROUNDING = 1e-24  # squared relative residual at which further steps only amplify rounding


def accelerated(step: Callable[[Array], Array], start: Array) -> Iterator[Array]:
    """Repeat a proximal gradient `step` with Nesterov's momentum, dropped when it points uphill."""
    point = ahead = start
    run = 0
    while True:
        new = step(ahead)
        move = new - point
        run = 0 if np.vdot(ahead - new, move) > 0 else run + 1
        point, ahead = new, new + run / (run + 3) * move
        yield point


def conjugate_gradients(
    apply: Callable[[Array], Array], precondition: Callable[[Array], Array], residual: Array
) -> Iterator[tuple[Array, float]]:
    """Solve apply(x) = residual from zero. Yields x and the preconditioned squared residual.

    Both x and `residual` are updated in place, since they can be as large as the table.
    """
    point, direction = np.zeros_like(residual), precondition(residual)
    energy = np.vdot(residual, direction)
    solved = _ROUNDING * energy
    while True:
        yield point, float(energy)
        if energy <= solved:
            return
        image = apply(direction)
        curvature = np.vdot(direction, image)
        if curvature <= 0:
            return
        image *= energy / curvature
        residual -= image
        point += np.multiply(direction, energy / curvature, out=image)
        image = precondition(residual)
        energy, before = np.vdot(residual, image), energy
        direction *= energy / before
        direction += image
        del image


def solve_roughly(
    iterates: Iterator[tuple[Array, float]], steps: int, *, shrink: float = 0, enough: float = 0
) -> Array:
    """Run conjugate gradients until the energy is under `enough`, or `shrink` times its start."""
    point, energy = next(iterates)
    enough = max(enough, shrink * energy)
    for _ in range(steps):
        if energy <= enough:
            break
        point, energy = next(iterates, (point, 0.0))
    return point


def after(steps: int, iterates: Iterable[_Item]) -> _Item:
    """The iterate after `steps` steps, or the last if there are fewer."""
    return deque(islice(iterates, steps), maxlen=1)[0]
