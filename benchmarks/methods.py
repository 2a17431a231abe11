"""Time every method against the yardstick, and the Laplacian solver against GLE-MM.

The input is the paper's: n = 100, T = 1000, a fifth of the cells missing. Exits with status 1 if
one of the package's own methods takes over two yardsticks, or the solver leads by less than ten.
"""

import sys
from functools import partial

import pandas as pd

import stsrgl
from benchmarks.timing import best_seconds
from benchmarks.yardstick import yardstick_seconds
from stsrgl.data.damage import Damage, damage
from stsrgl.data.synthetic import FAMILIES, Synthetic, generate
from stsrgl.methods.registry import DEFAULT_METHOD, METHODS
from stsrgl.methods.rivals.gmrf import LassoSettings, relative_distances
from stsrgl.problem import Array, Scaling
from stsrgl.solvers.gmrf import multiplicative_steps
from stsrgl.solvers.laplacian import newton_steps

MOST_YARDSTICKS, LEAST_LEAD = 2, 10
AT_OPTIMUM = 1e-6  # optimality residual
NEAR_OPTIMUM = 1e-4  # difference in the objective
# scikit-learn's code, and the estimator whose selection benchmarks.accuracy measures.
NOT_BOUND = ("iterative-imputer", DEFAULT_METHOD)


def paper_table(family: str) -> pd.DataFrame:
    return damage(generate(Synthetic(family=family)).values, Damage()).table


def time_methods() -> bool:
    table = paper_table("block")
    yardstick = min(yardstick_seconds(table.to_numpy()) for _ in range(2))
    print(f"Yardstick: {yardstick:.2f} s\n\n| Method | Seconds | Yardsticks |\n|---|---|---|")
    met = True
    for name in METHODS:
        seconds = best_seconds(partial(stsrgl.fit, table, name), 1 if name in NOT_BOUND else 2)
        print(f"| {name} | {seconds:.3f} | {seconds / yardstick:.2f} |", flush=True)
        met &= name in NOT_BOUND or seconds <= MOST_YARDSTICKS * yardstick
    return met


def newton_optimum(cost: Array) -> float:
    return next(step.objective for step in newton_steps(cost) if step.residual < AT_OPTIMUM)


def multiplicative_iterations(cost: Array, optimum: float) -> int:
    steps = enumerate(multiplicative_steps(cost))
    return next(done for done, (_, objective) in steps if objective - optimum < NEAR_OPTIMUM)


def race_laplacian_solvers() -> bool:
    print("\n| Graph | Newton, s | GLE-MM, s | GLE-MM iterations | Lead |\n|---|---|---|---|---|")
    met = True
    for family in FAMILIES:
        table = paper_table(family)
        distances, _ = relative_distances(Scaling.of(table, standardize=True).problem(table))
        cost = distances + 2 * LassoSettings.alpha
        rival = partial(multiplicative_iterations, cost, newton_optimum(cost))
        ours, theirs = best_seconds(partial(newton_optimum, cost)), best_seconds(rival)
        print(f"| {family} | {ours:.3f} | {theirs:.3f} | {rival()} | {theirs / ours:.1f} |")
        met &= theirs >= LEAST_LEAD * ours
    return met


if __name__ == "__main__":
    sys.exit(0 if all([time_methods(), race_laplacian_solvers()]) else 1)
