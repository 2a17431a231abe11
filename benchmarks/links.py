"""How far the default estimator's edges, arrows and chances can be believed."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import stsrgl
from benchmarks.accuracy import ON_MAP, nearby_share
from benchmarks.cases import reference_cases
from benchmarks.printing import header, row
from stsrgl.data.damage import Damage, damage
from stsrgl.data.samples import read_folder
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import graph_scores
from stsrgl.problem import Array
from stsrgl.result import Fit

FAMILIES = ("block", "barabasi-albert", "erdos-renyi", "knn", "apart")
SIZES = ((24, 300), (24, 2000), (100, 1000))
BANDS = (0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
FIRST_SEED, UNRELATED, LONGEST_REAL = 100, (500, 14), 2000
PART, PARTS_DRAWN = (600, 30), 6


@dataclass(frozen=True, eq=False)
class Known:
    """A table of numbered sensors, and the graphs that made it."""

    table: pd.DataFrame
    precision: Array
    transitions: Array  # (lags, n, n), for the table's units

    def judged(self, fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The fit's edges, and its arrows between sensors, with a column `truth`."""
        edges, arrows = fit.edges, between_sensors(fit)
        stack = np.pad(self.transitions, ((0, len(fit.transitions)), (0, 0), (0, 0)))
        return (
            edges.assign(truth=self.precision[edges["source"], edges["target"]]),
            arrows.assign(truth=stack[arrows["lag"] - 1, arrows["target"], arrows["source"]]),
        )

    def scores(self, fit: Fit) -> list[float]:
        """The F-score and the share of false ones, for the edges and then the arrows."""
        between = ~np.eye(len(self.precision), dtype=bool)
        totals = (self.precision[between] != 0).sum() / 2, (self.transitions[:, between] != 0).sum()
        found = []
        for links, total in zip(self.judged(fit), totals, strict=True):
            real = (links["truth"] != 0).sum()
            found += [
                2 * real / max(len(links) + total, 1),
                1 - real / len(links) if len(links) else 0,
            ]
        return found


def between_sensors(fit: Fit) -> pd.DataFrame:
    return fit.arrows[fit.arrows["source"] != fit.arrows["target"]]


def of_family(family: str, sensors: int, steps: int, seed: int) -> Known:
    dataset = generate(Synthetic(family, sensors, steps, seed=seed))
    table = damage(pd.DataFrame(dataset.values.to_numpy()), Damage(seed=seed)).table
    return Known(table, np.asarray(dataset.laplacian), np.asarray(dataset.transition)[None])


def of_other_kind(kind: str, seed: int, sensors: int = 24, steps: int = 800) -> Known:
    """The `apart` family, changed in one way."""
    rng, apart = np.random.default_rng(seed), of_family("apart", sensors, 2, seed)
    own, transitions = np.eye(sensors), apart.transitions
    precision, noise = apart.precision + 0.1 * own, 0.01
    shocks = rng.standard_normal((steps, sensors))
    if kind == "heavy tails":
        shocks = rng.standard_t(3, shocks.shape)
    elif kind == "two lags":
        later = (rng.random(own.shape) < 0.5) & (own == 0)
        transitions = np.concatenate([transitions * ~later, transitions * later])
    elif kind == "negative edges":
        signs = np.triu(rng.choice([-1, 1], own.shape), 1)
        precision = precision * (signs + signs.T + own)
    elif kind == "changing volatility":
        shocks *= np.exp(np.sin(np.arange(steps) / 20))[:, None]
    elif kind == "heavy noise":
        noise = 0.3
    elif kind == "no arrows":
        transitions = 0.7 * own[None]
    series = shocks @ np.linalg.inv(np.linalg.cholesky(precision))
    for t in range(len(transitions), steps):
        series[t] += sum(each @ series[t - lag] for lag, each in enumerate(transitions, start=1))
    spread = series.std(axis=0)
    table = damage(pd.DataFrame(series / spread), Damage(0.8, noise, seed=seed)).table
    return Known(table, precision, transitions * spread / spread[:, None])


OTHER_KINDS = (
    "unchanged",
    "heavy tails",
    "two lags",
    "negative edges",
    "changing volatility",
    "heavy noise",
    "no arrows",
)
_TIME = np.linspace(0, 1, UNRELATED[0])[:, None]
UNRELATED_KINDS: dict[str, Callable[[np.random.Generator], Array]] = {
    "noise": lambda rng: rng.standard_normal(UNRELATED),
    "trends": lambda rng: rng.standard_normal(UNRELATED) + _TIME * rng.normal(0, 10, UNRELATED[1]),
    "random walks": lambda rng: rng.normal(rng.normal(0, 0.3, UNRELATED[1]), 1, UNRELATED).cumsum(
        0
    ),
    "meters": lambda rng: rng.gamma(2, 1, UNRELATED).cumsum(axis=0),
    "rare events": lambda rng: (rng.random(UNRELATED) < 0.02) * rng.exponential(5, UNRELATED),
}


def unrelated_links(kind: str, seed: int) -> int:
    series = pd.DataFrame(UNRELATED_KINDS[kind](np.random.default_rng(seed)))
    fit = quick_fit(damage(series, Damage(noise_variance=0, seed=seed)).table)
    return len(fit.edges) + len(between_sensors(fit))


def quick_fit(table: pd.DataFrame) -> Fit:
    """The learned correction comes after the graphs, and leaves them alone."""
    return stsrgl.fit(table, correction=False)


def links_without_last_rows(table: pd.DataFrame) -> Array:
    """(2, 3) counts of arrows and of edges: in the table, also in its first 99%, and in either."""
    fits = [quick_fit(each) for each in (table, table.iloc[: -round(len(table) / 100)])]
    counts = []
    for pair in (map(between_sensors, fits), (fit.edges for fit in fits)):
        whole, most = (
            set(each.filter(["source", "target", "lag"]).itertuples(index=False)) for each in pair
        )
        counts.append([len(whole), len(whole & most), len(whole | most)])
    return np.array(counts)


def _scored(title: str, cases: dict[str, list[Known]]) -> pd.DataFrame:
    header(title, "F of edges", "False edges", "F of arrows", "False arrows")
    means = {}
    judged: list[tuple[pd.DataFrame, pd.DataFrame]] = []
    for name, draws in cases.items():
        fits = [quick_fit(each.table) for each in draws]
        means[name] = np.mean(list(map(Known.scores, draws, fits)), axis=0)
        judged += map(Known.judged, draws, (fit.with_false_share(1) for fit in fits))
        row(name, *(f"{each:.2f}" for each in means[name]))
    table = pd.DataFrame(means).T
    row("Mean", *(f"{each:.3f}" for each in table.mean()))

    edges, arrows = (pd.concat(each) for each in zip(*judged, strict=True))
    header("Chance", "Edges", "Mean chance", "Real", "Arrows", "Mean chance", "Real")
    for low, high in pairwise(BANDS):
        bands = (each[each["chance"].between(low, high, "right")] for each in (edges, arrows))
        cells = (
            (len(b), f"{b['chance'].mean():.2f}", f"{b['truth'].ne(0).mean():.2f}") for b in bands
        )
        row(f"{low} to {high}", *(cell for each in cells for cell in each))
    return arrows


def families(seeds: range) -> None:
    cases = {
        f"{family}, {n} × {steps}": [of_family(family, n, steps, seed) for seed in seeds]
        for n, steps in SIZES
        for family in FAMILIES
    }
    _scored("Family", cases)


def other_kinds(seeds: range) -> None:
    cases = {kind: [of_other_kind(kind, seed) for seed in seeds] for kind in OTHER_KINDS}
    real = _scored("`apart`, 24 × 800", cases).query("truth != 0 and chance > 0.5")
    held = real["truth"].between(real["lower"], real["upper"]).mean()
    print(f"\nThe 90% intervals of {len(real)} real arrows hold {held:.0%} of their weights.")


def unrelated(seeds: range) -> None:
    header("14 unrelated series", "Links in each draw")
    for kind in UNRELATED_KINDS:
        row(kind, ", ".join(str(unrelated_links(kind, seed)) for seed in seeds))


def weights(seeds: range) -> None:
    header("By the paper's rule, 100 × 1000", "F-score", "RelErr")
    for family in FAMILIES[1:4]:
        scores = []
        for seed in seeds:
            dataset = generate(Synthetic(family, seed=seed))
            table = damage(dataset.values, Damage(seed=seed), equal_rows=True).table
            scores.append(graph_scores(quick_fit(table), dataset, "paper"))
        row(family, *pd.DataFrame(scores)[["laplacian_f", "laplacian_relerr"]].mean().round(2))


def _overlap(in_both: int, in_either: int) -> str:
    return f"{in_both / in_either:.2f}" if in_either else "–"


def _part(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    steps, sensors = np.minimum(table.shape, PART)
    first = rng.integers(len(table) - steps + 1)
    return table.iloc[first : first + steps].sample(sensors, axis=1, random_state=rng)


def real_tables(data: Path) -> None:
    header("Without the last 1%", "Arrows", "Overlap", "In parts", "Edges", "Overlap", "In parts")
    for path in sorted(data.glob("*/values.csv")):
        table, rng = read_folder(path.parent).values, np.random.default_rng(FIRST_SEED)
        pieces = [table.iloc[:LONGEST_REAL], *(_part(table, rng) for _ in range(PARTS_DRAWN))]
        whole, *parts = (
            links_without_last_rows(each.loc[:, each.count() >= 20]) for each in pieces
        )
        cells = []
        for own, pooled in zip(whole, np.sum(parts, axis=0), strict=True):
            cells += [own[0], _overlap(*own[1:]), _overlap(*pooled[1:])]
        row(path.parent.name, *cells)
    header("Table", "Edge weight between near stations")
    for case in reference_cases(data):
        if (case.name, case.kind) in ON_MAP:
            row(case.name, f"{nearby_share(quick_fit(case.damaged.table), case.dataset):.3f}")


def faint(seeds: range) -> None:
    header("Erdős–Rényi, 30 × 240: accepted share", "F of edges", "False edges")
    draws = [of_family("erdos-renyi", 30, 240, seed) for seed in seeds]
    fits = [quick_fit(each.table) for each in draws]
    for share in (0.1, 0.2, 0.3):
        scores = map(Known.scores, draws, (fit.with_false_share(share) for fit in fits))
        row(share, *np.mean(list(scores), axis=0)[:2].round(2))


PARTS = {each.__name__: each for each in (families, other_kinds, unrelated, weights, faint)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of real tables, each a values.csv")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="synthetic parts")
    parser.add_argument("--seeds", type=int, default=5, help="draws of each synthetic table")
    arguments = parser.parse_args()
    for name in arguments.only:
        PARTS[name](range(FIRST_SEED, FIRST_SEED + arguments.seeds))
    if arguments.data:
        real_tables(arguments.data)


if __name__ == "__main__":
    main()
