"""What the arrows do to a nudge at one sensor."""

from collections.abc import Sequence

import numpy as np

from stsrgl.problem import Array


def impulse_response(transitions: Sequence[Array], source: int, steps: int) -> Array:
    """(steps + 1, n) x_t = Σ_k A_k x_{t−k}, from a 1 at `source` and zeros before."""
    response = np.zeros((steps + 1, len(transitions[0])))
    response[0, source] = 1
    for step in range(1, steps + 1):
        for lag, matrix in enumerate(transitions[:step], start=1):
            response[step] += matrix @ response[step - lag]
    return response
