"""Lesson 5: an ℓ1 penalty and a logarithmic one on the same Laplacian."""

from stsrgl.api import configure
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.lessons.setup import Experiment, Outcome, Setup, run_all

LASSO, LOGARITHM = "laplacian-glasso", "sparse-gmrf"
PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
GRID = Synthetic("grid", 25, 500)

Paths = dict[tuple[str, float], Outcome]  # by method and penalty; a penalty of 0 is included


def penalty_paths() -> Experiment[Paths]:
    return run_all(
        {
            (method, alpha): Setup(GRID, configure(method, alpha=alpha))
            for method in (LASSO, LOGARITHM)
            for alpha in (0.0, *PENALTIES)
        }
    )
