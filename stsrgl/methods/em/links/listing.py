"""The candidate links of a model, each with its chance: roughly during EM, and then in full."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stsrgl.candidates import ARROW_LEVEL, Candidates
from stsrgl.known_links import LinkRules
from stsrgl.methods.em.estimate import Estimate
from stsrgl.methods.em.links.arrows import ArrowRegression
from stsrgl.methods.em.links.completed import Completed
from stsrgl.methods.em.links.edges import EdgeTest, edge_weights
from stsrgl.methods.em.links.mixture import link_chances
from stsrgl.methods.em.links.twins import backbone, plain_memory
from stsrgl.problem import Array
from stsrgl.solvers.algebra import outer_roots, weights_of

_LEAST_CHANCE, _BELIEVED = 0.05, 0.3
_PRICING_ROUNDS = 12  # of the mixture in a first pass, which only sets the prices for the second
_LASSO_PRICE, _SURE_SHARE = 2.0, 0.03  # standard errors, and the share that a sure arrow pays
_USUAL_PENALTIES, _SURCHARGE = (1.0, 4.0), 5.0
_FAINTEST = 1e-3  # the partial correlation of a required edge that the readings speak against


def running_links(estimate: Estimate, rules: LinkRules) -> Candidates:
    """From what EM's last round has worked out anyway. The arrows have no bounds yet."""
    graphs, signed = estimate.state.graphs, estimate.settings.structure == "signed"
    weights = edge_weights(graphs.precision, signed)
    required = rules.arrows.at_lags(graphs.dynamics.lags).required
    unknown = np.broadcast_to(np.nan, graphs.transition.shape)
    return Candidates(
        _edges(graphs.precision, weights, graphs.edge_chances, rules),
        _arrows(graphs.transition, np.maximum(graphs.arrow_chances, required), unknown, unknown),
        graphs.dynamics.lags,
    )


def tested_links(estimate: Estimate, rules: LinkRules) -> Candidates:
    graphs, settings, table = estimate.state.graphs, estimate.settings, Completed.of(estimate)
    signed, (n, width) = settings.structure == "signed", graphs.transition.shape
    edges = EdgeTest.of(table, graphs.precision * outer_roots(graphs.scatter), signed, rules.edges)

    start = np.pad(graphs.transition, ((0, 0), (0, table.lags * n - width)))
    on_arrows = rules.arrows.at_lags(table.lags)
    between = ~np.tile(np.eye(n, dtype=bool), table.lags)
    regression = ArrowRegression(table, start, on_arrows.priced(_LASSO_PRICE * between))
    scores = regression.effects().scores
    rough = link_chances(edges.scores, scores, signed, rules.edges, on_arrows, _PRICING_ROUNDS)
    shares = _SURE_SHARE + (1 - rough.arrows) ** 3
    regression.refine(on_arrows.priced(_LASSO_PRICE * shares * between))
    effects = regression.effects()
    chances = link_chances(edges.scores, effects.scores, signed, rules.edges, on_arrows)

    weights = edges.weights(signed, chances.edges > _BELIEVED, table.steps)
    arrow_chances = np.where(
        between & ~on_arrows.required,
        _penalised(chances.arrows, effects.scores, settings.alpha1 or 0.0),
        chances.arrows,
    )
    np.fill_diagonal(arrow_chances, np.maximum(arrow_chances.diagonal(), plain_memory(table)))
    arrow_columns = (effects.weight, arrow_chances, *effects.bounds(ndtri(0.5 + ARROW_LEVEL / 2)))
    edge_chances = _penalised(
        np.maximum(chances.edges, backbone(table, signed)), edges.scores, settings.alpha0
    )
    return Candidates(
        _edges(edges.precision, weights, edge_chances, rules),
        _arrows(*(each[:, :width] for each in arrow_columns)),
        graphs.dynamics.lags,
    )


def _penalised(chances: Array, scores: Array, penalty: float) -> Array:
    """Among the penalties that the race tries, the links stay as the evidence has them.

    Any other is the user's own belief: a lower one raises every link's odds, and a higher one asks
    for a larger score.
    """
    low, high = _USUAL_PENALTIES
    if penalty < low:
        return chances / (chances + (1 - chances) * max(penalty / low, 1e-3) ** 2)
    return chances * (np.abs(scores) >= _SURCHARGE * ((penalty / high) ** 0.5 - 1))


def _edges(precision: Array, weights: Array, chances: Array, rules: LinkRules) -> pd.DataFrame:
    scale = outer_roots(precision)
    partial = weights_of(precision) / scale
    chances = np.maximum(chances * (partial != 0) * ~rules.edges.forbidden, rules.edges.required)
    pairs = np.nonzero(np.triu(chances >= _LEAST_CHANCE, 1))
    is_absent = partial[pairs] == 0
    return pd.DataFrame(
        {
            "source": pairs[0],
            "target": pairs[1],
            "weight": np.where(is_absent, _FAINTEST * scale[pairs], weights[pairs]),
            "partial_correlation": np.where(is_absent, _FAINTEST, partial[pairs]),
            "chance": chances[pairs].astype(float),
        }
    )


def _arrows(weights: Array, chances: Array, lower: Array, upper: Array) -> pd.DataFrame:
    entries = np.nonzero((chances >= _LEAST_CHANCE) & (weights != 0))
    lag, source = np.divmod(entries[1], len(weights))
    named = {"weight": weights, "chance": chances, "lower": lower, "upper": upper}
    values = {name: each[entries].astype(float) for name, each in named.items()}
    return pd.DataFrame({"source": source, "target": entries[0], "lag": lag + 1, **values})
