"""A fit's two graphs, as lists of links, as matrices and for networkx."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.candidates import Candidates, arrows_in, edges_in
from stsrgl.errors import InputError
from stsrgl.problem import Array
from stsrgl.result.base import FitBase
from stsrgl.solvers.algebra import laplacian_of

if TYPE_CHECKING:
    import networkx as nx


class FitGraphs(FitBase):
    @cached_property
    def laplacian(self) -> pd.DataFrame:
        """(n, n) D − W for the learned edge weights W."""
        return self._square(self._laplacian)

    @cached_property
    def transitions(self) -> dict[int, pd.DataFrame]:
        """(n, n) per lag: `transitions[k].loc[i, j]` is the effect of j at t−k on i at t."""
        return {lag: self._square(matrix) for lag, matrix in enumerate(self._transitions, start=1)}

    @property
    def transition(self) -> pd.DataFrame:
        """(n, n) the lag-1 matrix."""
        return self.transitions[1]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per undirected edge: source, target, weight, partial_correlation and chance."""
        if self._links:
            return self._named(self._links.edges)
        return self._named(edges_in(self._laplacian, self.snapshot.precision))

    @cached_property
    def arrows(self) -> pd.DataFrame:
        """A row per arrow, self-loops included: source, target, lag, weight and chance.

        `lower` and `upper` bound the weight with a probability of 90%.
        """
        return self._named(self._links.arrows if self._links else arrows_in(self._transitions))

    def with_false_share(self, share: float) -> Self:
        """The same fit with more or fewer links. Nothing is refitted.

        Args:
            share: The share of false links to accept, among the edges and among the arrows.

        Returns:
            A fit whose graphs hold the likeliest links, as many as that share allows.
        """
        if self.snapshot.links is None:
            raise InputError('This fit has no chances for its links. A new one by "em" has them.')
        settings, requested = (
            each.replace(false_share=share) for each in (self.settings, self.requested)
        )
        return self._relaid(self.layout, settings=settings, requested=requested)

    @cached_property
    def undirected(self) -> nx.Graph:
        """Which sensors move together; each edge carries its row of `edges`."""
        import networkx as nx  # slow to import, and most fits never need it

        graph = nx.empty_graph(list(self._sensors))
        graph.update(nx.from_pandas_edgelist(self._unedited.edges, edge_attr=True))
        return graph

    @cached_property
    def directed(self) -> nx.DiGraph:
        """Who leads whom. An arrow has `lag_k` per lag, and its strongest row of `arrows`."""
        import networkx as nx

        graph = nx.empty_graph(list(self._sensors), nx.DiGraph)
        weakest_first = self._unedited.arrows.sort_values("weight", key=abs)
        for arrow in weakest_first.to_dict("records"):
            ends, by_lag = (arrow.pop("source"), arrow.pop("target")), f"lag_{arrow['lag']}"
            graph.add_edge(*ends, **arrow, **{by_lag: arrow["weight"]})
        return graph

    @cached_property
    def _links(self) -> Candidates | None:
        links = self.snapshot.links
        return links and links.accepted(vars(self.settings)["false_share"])

    @property
    def _laplacian(self) -> Array:
        if not self._links:
            return self._estimated(self.snapshot.laplacian, "learn an undirected graph")
        edges, weights = self._links.edges, np.zeros((self.scaling.modelled.sum(),) * 2)
        weights[edges["source"], edges["target"]] = edges["weight"]
        return laplacian_of(weights + weights.T)

    @property
    def _transitions(self) -> Array:
        if not self._links:
            return self._estimated(self.snapshot.transitions, "learn a directed graph")
        arrows, n = self._links.arrows, self.scaling.modelled.sum()
        stack = np.zeros((self._links.lags, n, n))
        stack[arrows["lag"] - 1, arrows["target"], arrows["source"]] = arrows["weight"]
        return stack

    def _named(self, links: pd.DataFrame) -> pd.DataFrame:
        sensors = self._sensors[self.scaling.modelled]
        return links.assign(**{end: sensors[links[end].to_numpy()] for end in ("source", "target")})

    def _square(self, matrix: Array) -> pd.DataFrame:
        wide = self.scaling.widen(self.scaling.widen(matrix.T, 0.0).T, 0.0)
        return pd.DataFrame(wide, self._sensors, self._sensors, copy=False)
