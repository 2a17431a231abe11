"""Error, coverage, graphs and time of the default estimator, beside its peers."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics.pairwise import haversine_distances
from threadpoolctl import threadpool_limits

import stsrgl
from benchmarks.cases import reference_cases
from benchmarks.slow_peers import SLOW_PEERS
from benchmarks.timing import best_seconds
from benchmarks.yardstick import yardstick_seconds
from stsrgl import angles
from stsrgl.data.damage import Damage, Damaged, damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.synthetic import FAMILIES, Synthetic, generate
from stsrgl.experiments.scores import graph_scores, hidden_error
from stsrgl.problem import Array
from stsrgl.result import Fit

Case = tuple[str, str, Dataset, Damaged]
PEERS = ("bsum", "interpolation", "softimpute", "iterative-imputer")
NEAREST, SEEDS = 8, 3
ON_MAP = {("us_stations_2025", "points"), ("pm25_california", "points")}


def row(*cells: object) -> None:
    text = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))


def redrawn(cases: Iterable[Case], seed: int) -> Iterator[Case]:
    """The same tables with other cells hidden."""
    recipes = {"points": Damage(0.8, 0, seed=seed), "outages": Damage(1, 0, 0.2, 0, 17, seed=seed)}
    for name, kind, dataset, damaged in cases:
        if kind in recipes:
            yield name, kind, dataset, damage(damaged.truth, recipes[kind])


def standardised(fill: Callable[[Array], Array], table: pd.DataFrame) -> pd.DataFrame:
    center, scale = table.mean().to_numpy(), table.std(ddof=0).to_numpy()
    return pd.DataFrame(fill((table.to_numpy() - center) / scale) * scale + center)


def registered(method: str, table: pd.DataFrame) -> pd.DataFrame:
    # scikit-learn's imputer is faster on one thread: it alternates between two BLAS libraries.
    with threadpool_limits(1 if method == "iterative-imputer" else None):
        return stsrgl.fit(table, method).filled


def nearby_share(fit: Fit, dataset: Dataset) -> float:
    """The share of positive edge weight between sensors that are among each other's nearest."""
    places = np.radians(dataset.nodes.loc[fit.table.columns, ["latitude", "longitude"]])
    near = haversine_distances(places).argsort(axis=1).argsort(axis=1) <= NEAREST
    weights = np.maximum(-fit.laplacian.to_numpy(), 0)
    return float(weights[near | near.T].sum() / weights.sum())


def fills(cases: Iterable[Case], slow: list[str]) -> None:
    peers = {name: partial(registered, name) for name in PEERS}
    peers |= {name: partial(standardised, SLOW_PEERS[name]) for name in slow}
    header("Data", "Hidden", "em", *peers, "Coverage")
    ratios, over_paper, coverages, times, maps = [], [], [], [], []
    for name, kind, dataset, damaged in cases:
        table, started = damaged.table, time.perf_counter()
        fit = stsrgl.fit(table)
        lower, upper = fit.interval(0.9)
        seconds = [time.perf_counter() - started]
        seconds.insert(0, best_seconds(partial(stsrgl.fit, table, settings=fit.settings), 2))
        errors = [hidden_error(damaged, fit.filled)]
        for fill in peers.values():
            started = time.perf_counter()
            errors.append(hidden_error(damaged, fill(table)))
            seconds.append(time.perf_counter() - started)
        inside = angles.inside(*(each.to_numpy() for each in (damaged.truth, lower, upper)))
        coverages.append(inside[damaged.hidden].mean())
        row(name, kind, *errors, f"{coverages[-1]:.1%}")
        unit = yardstick_seconds(table.to_numpy())
        size = "{1} × {0}".format(*table.shape)
        times.append([name, kind, size, f"{unit:.2f}", *(f"{s / unit:.2f}" for s in seconds)])
        if kind != "published":
            ratios.append(errors[0] / min(errors[1:]))
            over_paper.append(errors[0] / errors[1])
        if (name, kind) in ON_MAP:
            shares = (nearby_share(each, dataset) for each in (fit, stsrgl.fit(table, "bsum")))
            maps.append([name, *(f"{share:.3f}" for share in shares), len(fit.edges)])
    print(f"\nOver the best of these peers: mean {gmean(ratios):.3f}, worst {max(ratios):.3f}.")
    print(f"Over Algorithm 1: mean {gmean(over_paper):.3f}.")
    print("Coverage: {:.1%} to {:.1%}, median {:.1%}.".format(*np.quantile(coverages, [0, 1, 0.5])))
    header("Data", "Hidden", "n × T", "Yardstick, s", "em, one fit", "em, in full", *peers)
    for timed in times:
        row(*timed)
    header("Weight between near stations", "em", "bsum", "Edges of em")
    for cells in maps:
        row(*cells)


def graphs() -> None:
    header("Graph", "F of L, em", "F of A, em", "F of L, bsum", "F of A, bsum")
    means = []
    for family in list(FAMILIES)[:4]:
        found = []
        for seed in range(100, 100 + SEEDS):
            dataset = generate(Synthetic(family, seed=seed))
            table = damage(dataset.values, Damage(seed=seed)).table
            scores = [graph_scores(stsrgl.fit(table, name), dataset) for name in ("em", "bsum")]
            found.append([each[key] for each in scores for key in ("laplacian_f", "transition_f")])
        means.append(np.mean(found, axis=0))
        row(family, *(f"{score:.3f}" for score in means[-1]))
    row("Mean", *(f"{score:.3f}" for score in np.mean(means, axis=0)))

    counts = []
    for seed in range(100, 110):
        noise = pd.DataFrame(np.random.default_rng(seed).standard_normal((600, 40)))
        fit = stsrgl.fit(damage(noise, Damage(noise_variance=0, seed=seed)).table)
        counts.append(len(fit.edges) + int((fit.arrows.source != fit.arrows.target).sum()))
    print(f"\nEdges and arrows on independent noise, ten draws: {counts}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of tables, each with a hidden.npz")
    parser.add_argument("--slow", nargs="+", default=[], choices=SLOW_PEERS, help="further peers")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables, and no graphs")
    parser.add_argument("--redraw", type=int, metavar="SEED", help="hide other cells instead")
    arguments = parser.parse_args()
    cases = [c for c in reference_cases(arguments.data) if c[0] in (arguments.only or c[:1])]
    if not cases:
        parser.error(f"{arguments.data} has no such table with a hidden.npz")
    fills(cases if arguments.redraw is None else redrawn(cases, arguments.redraw), arguments.slow)
    if not arguments.only and arguments.redraw is None:
        graphs()


if __name__ == "__main__":
    main()
