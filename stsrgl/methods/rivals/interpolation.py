"""The baseline that every filler has to beat."""

from collections.abc import Iterator

from stsrgl.methods.rivals.inputs import line_filled
from stsrgl.problem import Method, Problem, Snapshot
from stsrgl.settings import Settings


def _run(problem: Problem, settings: Settings) -> Iterator[Snapshot]:
    yield Snapshot(1, signal=line_filled(problem.readings), progress=1.0, converged=True)


INTERPOLATION = Method(
    "Linear interpolation",
    "Recovery",
    "Draws a straight line across each gap, one sensor at a time, and repeats the nearest "
    "reading at either end. Rows count as evenly spaced.",
    r"x_t = \frac{(b - t)\, y_a + (t - a)\, y_b}{b - a}, \quad a < t < b",
    "pandas, DataFrame.interpolate",
    ("signal",),
    Settings("interpolation"),
    _run,
)
