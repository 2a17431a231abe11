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
    apply: Callable[[Array], Array],
    precondition: Callable[[Array], Array],
    target: Array,
    start: Array,
) -> Iterator[tuple[Array, Array]]:
    """Solve apply(x) = target. Yields x and its residual, from the start until it is solved."""
    point, residual = start, target - apply(start)
    solved = _ROUNDING * np.vdot(target, target)
    direction, agreement = np.zeros_like(start), 1.0
    while True:
        yield point, residual
        if np.vdot(residual, residual) <= solved:
            return
        scaled = precondition(residual)
        before, agreement = agreement, float(np.vdot(residual, scaled))
        direction = scaled + agreement / before * direction
        image = apply(direction)
        curvature = np.vdot(direction, image)
        if curvature <= 0:
            return
        point = point + agreement / curvature * direction
        residual = residual - agreement / curvature * image


def after(steps: int, iterates: Iterable[_Item]) -> _Item:
    """The iterate after `steps` steps, or the last if there are fewer."""
    return deque(islice(iterates, steps), maxlen=1)[0]
