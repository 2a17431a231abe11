"""How often each edge comes back when the data is resampled in blocks of time.

This is the double-or-nothing block bootstrap: each refit keeps a random half of the blocks and
blanks the rest. Half of the data varies about the whole as the whole varies about the truth.
The kept blocks stay at their own times, so no two steps become neighbours that were not, and
daily and yearly cycles keep their phase.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from stsrgl.errors import InputError
from stsrgl.experiments.linear import stream_linear
from stsrgl.parallel import run_jobs
from stsrgl.phrases import counted
from stsrgl.problem import Array, Method
from stsrgl.result import Fit
from stsrgl.settings import Settings

STABLE = 0.8
FEWEST_STEPS = 20
# Some methods never set a weight to exactly zero, so being present is not enough.
_WEIGHT_KEPT = 0.25

_Places = dict[str, tuple[Array, ...]]


@dataclass(frozen=True, eq=False)
class Stability:
    """The fit's `edges` and `arrows`, each with a `stability` column; None where it has none.

    Stability is the share of refits with the same sign and a quarter of the weight or more.
    """

    edges: pd.DataFrame | None
    arrows: pd.DataFrame | None
    refits: int
    planned: int

    @property
    def between_sensors(self) -> dict[str, pd.DataFrame]:
        """Both lists by name, without the arrows from a sensor to itself."""
        named = {"edges": self.edges, "arrows": self.arrows}
        return {
            name: links[links["source"] != links["target"]]
            for name, links in named.items()
            if links is not None
        }

    def verdict(self) -> str:
        counts = " and ".join(
            f"{(links['stability'] >= STABLE).sum():,} of {counted(len(links), name[:-1])}"
            for name, links in self.between_sensors.items()
        )
        return (
            f"{counts} came back in at least {STABLE:.0%} of {counted(self.refits, 'refit')}. "
            "The others may be real, but half of the data is not enough to show them."
        )


def edge_stability(fit: Fit, refits: int = 20, seed: int = 0) -> Iterator[Stability]:
    """Refit at `fit.settings`, and yield the stability so far after each refit.

    Args:
        fit: A finished fit that learned a graph.
        refits: How many halves of the table to refit on. Use 20 or more.
        seed: Picks the halves.

    Returns:
        An iterator of results, whose `edges` and `arrows` are the fit's with a `stability` column:
        the share of the refits so far in which the link came back.
    """
    fit = fit.on_grid
    check_testable(fit.method, len(fit.table))
    lists = {}
    if fit.snapshot.has_edges:
        lists["edges"] = fit.edges
    if fit.snapshot.has_arrows:
        lists["arrows"] = fit.arrows
    places = {name: _places(links, fit.table.columns) for name, links in lists.items()}
    returns = {name: np.zeros(len(links)) for name, links in lists.items()}
    refit = partial(_refitted_weights, fit.table, fit.settings, places)
    jobs = [(seed, number) for number in range(refits)]
    for done, (_, weights) in enumerate(run_jobs(refit, jobs), start=1):
        for name, links in lists.items():
            returns[name] += weights[name] / links["weight"].to_numpy() >= _WEIGHT_KEPT
        scored = {name: lists[name].assign(stability=returns[name] / done) for name in lists}
        yield Stability(scored.get("edges"), scored.get("arrows"), done, refits)


def check_testable(method: Method, steps: int) -> None:
    if not {"laplacian", "transition"} & set(method.outputs):
        raise method.refusal("learn a graph to test")
    if steps < FEWEST_STEPS:
        raise InputError(f"A block bootstrap needs {FEWEST_STEPS} time steps or more.")


def kept_steps(steps: int, seed: int, number: int) -> Array:
    """(T,) True in a random half of the blocks of about √T steps.

    Refits come in pairs that split the table between them, so every step is used equally often.
    """
    rng = np.random.default_rng([seed, number // 2])
    blocks = 2 * max(1, round(np.sqrt(steps) / 2))
    block = np.roll(np.arange(steps) * blocks // steps, rng.integers(steps))
    return rng.permutation(blocks)[block] % 2 == number % 2


def _places(links: pd.DataFrame, sensors: pd.Index) -> tuple[Array, ...]:
    """Where each link lies in its matrix, or in the stack of a matrix per lag."""
    ends = tuple(sensors.to_flat_index().get_indexer(links[end]) for end in ("target", "source"))
    return (links["lag"].to_numpy() - 1, *ends) if "lag" in links else ends


def _refitted_weights(
    table: pd.DataFrame, settings: Settings, places: _Places, job: tuple[int, int]
) -> dict[str, Array]:
    half = table.copy()
    half.iloc[~kept_steps(len(table), *job)] = np.nan
    refit = deque(stream_linear(half, settings), maxlen=1)[0]
    weights = {}
    if "edges" in places:
        weights["edges"] = -refit.laplacian.to_numpy()[places["edges"]]
    if "arrows" in places:
        lag, target, source = places["arrows"]
        weights["arrows"] = np.zeros(len(lag))
        for number, matrix in refit.transitions.items():
            here = lag == number - 1
            weights["arrows"][here] = matrix.to_numpy()[target[here], source[here]]
    return weights
