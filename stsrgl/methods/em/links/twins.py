"""The least chances that plain correlations give.

Among near-twins no single link is needed, so each scores low, although some must be real.
"""

import numpy as np

from stsrgl.methods.em.links.completed import Completed
from stsrgl.problem import Array
from stsrgl.solvers.algebra import outer_roots
from stsrgl.solvers.laplacian import tree_weights

_PLAIN_SCORE, _STRONG = 6.0, 0.5
_CHANCE = 0.92  # enough for the default share of false links, and not for a stricter one


def backbone(table: Completed, signed: bool) -> Array:
    """(n, n) for the edges of the correlations' maximum spanning tree.

    With positive edges only, that tree is part of the maximum-likelihood graph (Lauritzen, Uhler
    and Zwiernik, Annals of Statistics, 2019).
    """
    correlation = (table.scatter / outer_roots(table.scatter)).clip(-0.999, 0.999)
    correlation = np.abs(correlation) if signed else correlation
    is_plain = _is_plain(correlation, table.together * table.steps / table.edge_inflation)
    np.fill_diagonal(is_plain, False)
    if is_plain.any():
        is_plain &= tree_weights(1 - correlation) > 0
    return _CHANCE * is_plain


def plain_memory(table: Completed) -> Array:
    """(n,) for each sensor's arrow to itself, at the first lag."""
    moments = table.moments
    correlation = moments.cross.diagonal() / (moments.present.diagonal() + 1e-12)
    return _CHANCE * _is_plain(correlation.clip(-0.999, 0.999), table.seen.diagonal() * table.steps)


def _is_plain(correlation: Array, count: Array) -> Array:
    return (correlation > _STRONG) & (np.arctanh(correlation) * np.sqrt(count) > _PLAIN_SCORE)
