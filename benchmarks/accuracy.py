"""Error, coverage, graphs and time of the default estimator, beside its peers."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics.pairwise import haversine_distances
from threadpoolctl import threadpool_limits

import stsrgl
from benchmarks.cases import Case, inside, reference_cases
from benchmarks.printing import header, row
from benchmarks.slow_peers import SLOW_PEERS
from stsrgl.data.damage import Damage, damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.synthetic import FAMILIES, Synthetic, generate
from stsrgl.experiments.scores import graph_scores
from stsrgl.methods.registry import METHODS
from stsrgl.problem import Array
from stsrgl.result import Fit

PEERS = ("interpolation", "iterative-imputer", "lightgbm")
# Quoted, for points and outages: it needs a GPU. docs/benchmarks.md says how it was trained.
HELIX = {
    "us_temperature": (0.5154, 0.6475),
    "pm25_california": (1.673, 1.799),
    "us_stations_2025": (0.9327, 1.152),
    "molene_temperature": (0.3061, 0.4582),
    "chickenpox_hungary": (14.22, 17.55),
    "sea_surface_temperature": (0.0971, 0.1187),
    "la_traffic_speed": (1.988, 2.912),
    "rain_trentino": (0.1435, 0.1463),
    "flux_tharandt": (0.1105, 0.1721),
    "ett_h1": (0.1006, 0.1426),
    "italy_air": (0.0607, 0.1076),
}
NEAREST, SEEDS = 8, 3
ON_MAP = {("us_stations_2025", "points"), ("pm25_california", "points")}


def redrawn(cases: Iterable[Case], seed: int) -> Iterator[Case]:
    """The same tables with other cells hidden."""
    recipes = {"points": Damage(0.8, 0, seed=seed), "outages": Damage(1, 0, 0.2, 0, 17, seed=seed)}
    for case in cases:
        if case.kind in recipes:
            yield replace(case, damaged=damage(case.damaged.truth, recipes[case.kind]))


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


def fills(cases: Iterable[Case], names: list[str], quoted: bool) -> None:
    peers = {
        name: partial(standardised, SLOW_PEERS[name])
        if name in SLOW_PEERS
        else partial(registered, name)
        for name in names
    }
    header("Data", "Hidden", "em", "Uncorrected", *peers, "HELIX", "Ratio", "Coverage")
    ratios: dict[bool, list[float]] = {False: [], True: []}
    times: list[list] = []
    maps = []
    for case in cases:
        damaged, table, started = case.damaged, case.damaged.table, time.process_time()
        fit = stsrgl.fit(table)
        lower, upper = fit.interval(0.9)
        seconds, errors = [time.process_time() - started], []
        for fill in peers.values():
            started = time.process_time()
            errors.append(case.error(fill(table)))
            seconds.append(time.process_time() - started)
        helix = dict(zip(("points", "outages"), HELIX.get(case.name, ()), strict=False))
        errors.append(helix.get(case.kind, np.nan) if quoted else np.nan)
        ours = case.error(fit.filled), case.error(fit.uncorrected)
        ratio = ours[0] / np.nanmin([*errors, np.inf])
        row(
            case.name,
            case.kind,
            *ours,
            *errors,
            f"{ratio:.3f}",
            f"{inside(damaged.truth, lower, upper)[damaged.hidden].mean():.1%}",
        )
        if case.kind != "published":
            ratios[case.is_hard].append(ratio)
        times.append([case.name, case.kind, "{1} × {0}".format(*table.shape), *seconds])
        if (case.name, case.kind) in ON_MAP:
            shares = (nearby_share(each, case.dataset) for each in (fit, stsrgl.fit(table, "bsum")))
            maps.append([case.name, *(f"{share:.3f}" for share in shares), len(fit.edges)])
    for is_hard, found in ratios.items():
        if found and np.all(found):
            group = "hard" if is_hard else "ordinary"
            print(
                f"\nOver the best peer, {group}: mean {gmean(found):.3f}, worst {max(found):.3f}."
            )
    header("Data", "Hidden", "n × T", "em, CPU s", *peers)
    for timed in times:
        row(*timed)
    for column, name in enumerate(peers, start=4):
        print(f"\nTime over {name}'s: {gmean([each[3] / each[column] for each in times]):.2f}.")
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
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=[*METHODS, *SLOW_PEERS])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these tables, and no graphs")
    parser.add_argument("--redraw", type=int, metavar="SEED", help="hide other cells instead")
    arguments = parser.parse_args()
    cases = list(reference_cases(arguments.data, arguments.only))
    if not cases:
        parser.error(f"{arguments.data} has no such table with a hidden.npz")
    as_given = arguments.redraw is None
    fills(cases if as_given else redrawn(cases, arguments.redraw), arguments.peers, as_given)
    if not arguments.only and as_given:
        graphs()


if __name__ == "__main__":
    main()
