"""The M-step for both graphs, with penalties counted in standard errors."""

from dataclasses import dataclass, replace

import numpy as np

from stsrgl.known_links import NO_RULES, LinkRules
from stsrgl.methods.em.fitting.evidence import link_chances
from stsrgl.methods.em.fitting.observations import Observations
from stsrgl.methods.em.fitting.precision import attractive, diffuse_precision, sparse_precision
from stsrgl.methods.em.fitting.signal import Dynamics
from stsrgl.methods.em.fitting.transition import (
    diffuse_transition,
    entry_scales,
    sparse_transition,
    stabilised,
)
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet, outer_roots
from stsrgl.solvers.moments import Moments

_JITTER = 1e-5  # above the rounding of float32 moments, so that duplicates stay invertible
_ADMM_STEPS = 10
_FIRST_STEPS, _SIGNED_STEPS = 6, 4  # Newton steps from no edges, and from no negative ones
_NEAR_PRICE, _FAR_PRICE = 0.35, 2.5  # of an arrow along an edge, and of any other
_SURE_EDGE_PRICE, _FIRST_EDGE_PRICE = 0.04, 0.25
_RIDGE_GROWTH = 4.0  # per lag


@dataclass(frozen=True)
class Regularisation:
    lags: int
    signed: bool
    edge_penalty: float
    arrow_penalty: float
    diffuse_edges: float
    diffuse_arrows: float
    rules: LinkRules = NO_RULES


@dataclass(frozen=True, eq=False)
class Graphs:
    """The sparse A and Θ, the whole dynamics that they anchor, and the evidence for them."""

    transition: Array  # (n, lags · n)
    precision: Array  # (n, n)
    dynamics: Dynamics
    scatter: Array  # (n, n) second moment of the innovations
    dual: Array  # of the A-step
    edge_chances: Array
    arrow_chances: Array

    @classmethod
    def untested(cls, transition: Array, precision: Array, scatter: Array) -> "Graphs":
        undecided = np.full(precision.shape, 1 - _FIRST_EDGE_PRICE ** (1 / 3))
        dynamics, zeros = Dynamics(transition, precision), np.zeros_like(transition)
        return cls(transition, precision, dynamics, scatter, zeros, undecided, zeros)


def first_graphs(moments: Moments, table: Observations, regularisation: Regularisation) -> Graphs:
    """Each sensor's own memory, and edges for what that leaves."""
    moments, n = _steadied(moments, table, regularisation.lags), len(moments.present)
    transition = np.zeros_like(moments.cross)
    np.fill_diagonal(transition, moments.cross.diagonal() / moments.past.diagonal()[:n])
    scatter = moments.innovation_scatter(transition)
    own = scatter.diagonal()
    rough = inverse_and_logdet(0.9 * scatter + 0.1 * np.diag(own))[0]
    price = _FIRST_EDGE_PRICE * regularisation.edge_penalty / np.sqrt(len(table.readings))
    penalty = regularisation.rules.edges.priced(price) / outer_roots(rough)
    precision = sparse_precision(scatter, penalty, np.diag(1 / own), False, _FIRST_STEPS)[0]
    return Graphs.untested(transition, precision, scatter)


def refined_graphs(
    moments: Moments, graphs: Graphs, table: Observations, regularisation: Regularisation
) -> Graphs:
    """A few warm-started steps on A and then on Θ, each with its penalty reweighted."""
    lags, (steps, n) = regularisation.lags, table.readings.shape
    moments = _steadied(moments, table, lags)
    start, dual = (_with_lags(each, lags) for each in (graphs.transition, graphs.dual))
    precision = graphs.precision if regularisation.signed else attractive(graphs.precision)

    scale = entry_scales(moments, precision)
    root_counts = np.sqrt(np.tile(table.step_before.counts, lags))
    price = regularisation.arrow_penalty * _arrow_prices(precision, table, lags)
    # The slope of a log penalty: what stands well clear of the noise is hardly shrunk.
    price = price**2 / (price + np.abs(start) * scale * root_counts / 2 + 1e-12)
    arrow_rules = regularisation.rules.arrows.at_lags(lags)
    penalty = arrow_rules.priced(price) * scale / np.sqrt(steps)
    transition, dual = sparse_transition(moments, precision, penalty, start, dual, _ADMM_STEPS)
    pull = precision @ (moments.cross - transition @ moments.past)
    arrow_scores = transition * scale * root_counts + pull / scale * steps / root_counts

    if regularisation.diffuse_arrows:
        ridge = np.repeat(_RIDGE_GROWTH ** np.arange(lags), n) * moments.past.diagonal()
        ridge *= n / steps / regularisation.diffuse_arrows
        whole, scatter = diffuse_transition(moments, transition, ridge, ~arrow_rules.forbidden)
    else:
        whole, scatter = transition, moments.innovation_scatter(transition)

    price = regularisation.edge_penalty * (_SURE_EDGE_PRICE + (1 - graphs.edge_chances) ** 3)
    edge_rules = regularisation.rules.edges
    penalty = edge_rules.priced(price) / outer_roots(precision) / np.sqrt(steps)
    newly_signed = regularisation.signed and not (np.triu(precision, 1) > 0).any()
    precision, covariance = sparse_precision(
        scatter, penalty, precision, regularisation.signed, _SIGNED_STEPS if newly_signed else 1
    )
    blended = precision
    if regularisation.diffuse_edges:
        trust = n / (n + regularisation.diffuse_edges * steps)
        pooled = trust * covariance + (1 - trust) * scatter
        blended = diffuse_precision(precision, pooled, ~edge_rules.forbidden)

    # Add back what the penalty took, but not what an unfinished solve has yet to add.
    pull = (scatter - covariance) * outer_roots(precision) * steps
    edge_scores = _edge_scores(precision, table)
    edge_scores += np.clip(pull / np.sqrt(table.same_step.counts), -1, 1)
    chances = link_chances(
        edge_scores / table.same_step.inflation,
        arrow_scores / np.tile(table.step_before.inflation, lags),
        regularisation.signed,
    )
    dynamics = Dynamics(stabilised(whole), blended)
    return Graphs(transition, precision, dynamics, scatter, dual, *chances)


def _edge_scores(precision: Array, table: Observations) -> Array:
    """Partial correlations in standard errors, with a zero diagonal."""
    partial = np.eye(len(precision)) - precision / outer_roots(precision)
    return partial * np.sqrt(table.same_step.counts)


def _arrow_prices(precision: Array, table: Observations, lags: int) -> Array:
    """Own memory is free; an arrow costs less along an edge, and more at each further lag."""
    near = np.minimum(_edge_scores(precision, table) ** 2 / 1.5, 1)
    first = (_FAR_PRICE + (_NEAR_PRICE - _FAR_PRICE) * near) * (1 - np.eye(len(precision)))
    return np.hstack([lag * first for lag in range(1, lags + 1)])


def _steadied(moments: Moments, table: Observations, lags: int) -> Moments:
    """Add white noise worth a sliver of one step, so that the shortest table has a solution."""
    extra = (_JITTER + (lags / len(table.readings)) ** 2) * (moments.present.diagonal() + 1e-3)
    return replace(
        moments,
        present=moments.present + np.diag(extra),
        past=moments.past + np.diag(np.tile(extra, lags)),
    )


def _with_lags(matrix: Array, lags: int) -> Array:
    width = lags * len(matrix)
    return np.pad(matrix[:, :width], ((0, 0), (0, max(0, width - matrix.shape[1]))))
