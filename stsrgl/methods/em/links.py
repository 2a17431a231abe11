"""The links to show: the sparse parts of the model, less what chance would explain."""

import numpy as np

from stsrgl.methods.em.fitting.graph_step import Graphs
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.precision import node_scales
from stsrgl.problem import Array
from stsrgl.solvers.algebra import laplacian_of, outer_roots, weights_of

_EDGE_CHANCE, _ARROW_CHANCE = 0.2, 0.5
_PLAIN_CORRELATION = 4.0  # standard errors


def readable_graphs(graphs: Graphs, table: Observations, signed: bool) -> tuple[Array, Array]:
    """The (n, n) Laplacian and the (lags, n, n) transitions."""
    weights, n = weights_of(graphs.precision), len(graphs.precision)
    partial = np.abs(weights) / outer_roots(graphs.precision)
    # Among many near-twins no single edge is needed, though one of them is. So a sensor keeps its
    # two strongest wherever the plain correlation is beyond doubt.
    correlation = np.clip(graphs.scatter / outer_roots(graphs.scatter), -0.999, 0.999)
    spare = np.maximum(table.same_step.counts - 3, 0)
    plain = np.arctanh(correlation * np.sign(weights)) * np.sqrt(spare) > _PLAIN_CORRELATION
    strongest = partial >= np.sort(partial, axis=1)[:, -min(2, n), None]
    plain &= strongest | strongest.T
    linked = (graphs.edge_chances > _EDGE_CHANCE) | plain
    linked &= linked.T

    shown = graphs.arrow_chances > _ARROW_CHANCE
    shown[:, :n] |= linked
    if not signed:
        scales = node_scales(graphs.precision)
        weights = weights / np.outer(scales, scales)
    transitions = np.stack(np.hsplit(graphs.transition * shown, graphs.dynamics.lags))
    return laplacian_of((weights + weights.T) / 2 * linked), transitions
