"""The examples of Palomar's "Learning graphs": two moons, a market, and how a graph is judged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.settings import Declared, setting
from stsrgl.tables import as_table

SECTORS = ("Industrials", "Consumer staples", "Energy")


@dataclass(frozen=True)
class Moons(Declared):
    points: int = setting(150, "Points", "Half of them lie on each moon.", low=10, high=300)
    scatter: float = setting(
        0.05, "Scatter", "How far the points stray from their moon.", low=0, high=0.3
    )
    seed: int = setting(0, "Seed", "Picks the scatter.", low=0, high=2**31, span=(0, 99))


@dataclass(frozen=True)
class Market(Declared):
    stocks: int = setting(20, "Stocks per sector", "There are three sectors.", low=2, high=60)
    days: int = setting(750, "Trading days", "A year has about 250.", low=20, high=3000)
    sector_share: float = setting(
        0.25,
        "Sector pull",
        "The share of a stock's variance that comes from its sector.",
        low=0,
        high=0.7,
    )
    seed: int = setting(0, "Seed", "Picks the returns.", low=0, high=2**31, span=(0, 99))


@dataclass(frozen=True)
class GraphSummary:
    edges: int
    pairs: int  # the edges of a complete graph
    components: int
    across_groups: int | None  # edges between different groups, where groups are known
    weight_within: float | None  # share of the absolute weight that stays inside a group


def two_moons(recipe: Moons) -> Dataset:
    """Points as nodes: a table of two rows, x and y. Fit it with standardize=False."""
    from sklearn.datasets import make_moons  # slow to import

    points, moon = make_moons(
        recipe.points, shuffle=False, noise=recipe.scatter, random_state=recipe.seed
    )
    names = pd.Index([f"p{number}" for number in range(1, recipe.points + 1)])
    nodes = pd.DataFrame(points, names, ["x", "y"])
    groups = np.where(moon == 0, "Upper moon", "Lower moon")
    return Dataset("Two moons", nodes.T, nodes.assign(group=groups))


def market(recipe: Market) -> Dataset:
    """Daily prices whose log-returns are a market factor, a sector factor and their own noise."""
    rng = np.random.default_rng(recipe.seed)
    sector = np.repeat(np.arange(len(SECTORS)), recipe.stocks)
    shares = np.array([0.2, recipe.sector_share, 0.8 - recipe.sector_share])
    loadings = np.sqrt(shares)[:, None] * rng.uniform(0.8, 1.2, (3, len(sector)))
    returns = (
        loadings[0] * rng.standard_normal((recipe.days, 1))
        + loadings[1] * rng.standard_normal((recipe.days, len(SECTORS)))[:, sector]
        + loadings[2] * rng.standard_normal((recipe.days, len(sector)))
    )
    volatility = rng.uniform(0.008, 0.025, len(sector))
    prices = rng.uniform(20, 200, len(sector)) * np.exp((volatility * returns).cumsum(axis=0))
    names = pd.Index([f"{s[0]}{n}" for s in SECTORS for n in range(1, recipe.stocks + 1)])
    return Dataset(
        "Synthetic market",
        pd.DataFrame(prices, pd.RangeIndex(recipe.days, name="step"), names),
        pd.DataFrame({"group": np.array(SECTORS)[sector]}, names),
    )


def log_returns(prices: pd.DataFrame) -> pd.DataFrame:
    """Differences of logarithms at mean 0 and variance 1. A missing price voids two returns."""
    prices = as_table(prices)
    if len(prices) < 3:
        raise InputError("Returns need at least three rows of prices.")
    if (unfit := np.argwhere(prices.to_numpy() <= 0)).size:
        row, column = unfit[0]
        raise InputError(
            f"Log-returns need prices above zero, but {prices.columns[column]!r} is "
            f"{prices.iat[row, column]:g} at {prices.index[row]}."
        )
    returns = np.log(prices).diff().iloc[1:]
    spread = returns.std(ddof=0)
    return (returns - returns.mean()) / spread.where(spread > 0, 1.0)


def summarise_graph(laplacian: pd.DataFrame, nodes: pd.DataFrame) -> GraphSummary:
    """Count a graph's edges and components, and how well it keeps to `nodes["group"]`."""
    weights = np.triu(np.abs(laplacian.to_numpy()), 1)
    across = within = None
    if "group" in nodes:
        group = pd.factorize(nodes["group"].reindex(laplacian.index))[0]
        labelled = weights * np.outer(group >= 0, group >= 0)
        crossing = labelled * (group[:, None] != group)
        if labelled.any():
            across = int(np.count_nonzero(crossing))
            within = float(1 - crossing.sum() / labelled.sum())
    components = connected_components(weights > 0, directed=False)[0]
    pairs = len(weights) * (len(weights) - 1) // 2
    return GraphSummary(int(np.count_nonzero(weights)), pairs, components, across, within)
