"""From scores to chances, by empirical Bayes over all the links of a table.

A pair of sensors has an edge or none, and an arrow is real at one rate along edges and at another
elsewhere. Those rates and the sizes of the real effects are learned from the scores. So on noise
nothing is believed, and an edge is evidence for an arrow only where the table shows that it is.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from stsrgl.known_links import Verdicts
from stsrgl.problem import Array

# A real score has one of these normal distributions. Fainter ones could not be told from nothing.
_ARROW_VARIANCES = np.array([3, 9, 36, 200], np.float32)[:, None]
_EDGE_MEANS = np.array([1.0, 2.0, 4.0, 7.0])[:, None]
_EDGE_SPREADS = np.hypot(1, _EDGE_MEANS / 4)
_CERTAIN = 8.0
_LEAST_EDGE = 0.1  # a Laplacian has no negative weights, so a lower score says only that it is low
_SCEPTICISM = 1  # imagined absent links, so that every rate sinks unless the scores hold it up
_SHIFT_PRIOR = 6  # imagined scores of zero
_FIRST_SHIFT, _FIRST_RATE = -1.0, 0.45
_ROUNDS = 30
_FEWEST_FOR_NULL = 20


@dataclass(frozen=True, eq=False)
class LinkChances:
    edges: Array  # (n, n)
    arrows: Array  # (n, lags · n), own memory included


def link_chances(
    edge_scores: Array,
    arrow_scores: Array,
    signed: bool,
    on_edges: Verdicts,
    on_arrows: Verdicts,
    rounds: int = _ROUNDS,
) -> LinkChances:
    """From (n, n) and (n, lags · n) scores, which are standard normal where there is nothing.

    What the user has ruled on is certain, and teaches nothing about the rest.
    """
    n = len(edge_scores)
    first, second = np.triu_indices(n, 1)

    def by_pair(matrix: Array) -> Array:
        """(lags, 2 · pairs): the pairs one way round, then the other."""
        stack = np.stack(np.hsplit(matrix, matrix.shape[1] // n))
        return np.hstack([stack[:, first, second], stack[:, second, first]])

    def is_open(verdicts: Verdicts, like: Array) -> Array:
        return by_pair(np.broadcast_to(~verdicts.forbidden & ~verdicts.required, like.shape))

    edges = _Edges(edge_scores[first, second], signed)
    open_edges = is_open(on_edges, edge_scores)[0, : len(first)]
    given = np.broadcast_to(on_edges.required, (n, n))[first, second]
    open_arrows = is_open(on_arrows, arrow_scores)
    paired = by_pair(arrow_scores)
    unlinked = np.tile(edge_scores[first, second] < 1, 2)
    ratios = [_arrow_ratios(each / _spread_of_nothing(each[unlinked])) for each in paired]
    near, far = ([_Mixture(each, rate) for each in ratios] for rate in (0.3, 0.02))
    for _ in range(rounds):
        support = np.where(open_arrows[0], near[0].ratio / far[0].ratio, 1).reshape(2, -1)
        linked = np.where(open_edges, edges.step(support[0] * support[1], open_edges), given)
        along = np.tile(linked, 2).astype(np.float32)
        for lag, counted in enumerate(open_arrows):
            near[lag].learn(along * counted, _SCEPTICISM)
            far[lag].learn((1 - along) * counted, n)

    edge_chances, arrow_chances = np.zeros((n, n)), np.zeros((len(ratios), n, n))
    edge_chances[first, second] = edge_chances[second, first] = linked
    for lag, scores in enumerate(np.hsplit(arrow_scores, len(ratios))):
        real = along * near[lag].chances() + (1 - along) * far[lag].chances()
        arrow_chances[lag, first, second], arrow_chances[lag, second, first] = real.reshape(2, -1)
        own = _Mixture(_arrow_ratios(scores.diagonal()), 0.5)
        for _ in range(rounds):
            own.learn(np.ones(n, np.float32), 1)
        np.fill_diagonal(arrow_chances[lag], own.chances())
    ruled = np.where(on_arrows.required, 1, np.hstack(list(arrow_chances)) * ~on_arrows.forbidden)
    return LinkChances(edge_chances, ruled)


class _Mixture:
    """Scores that come from nothing, or from a real effect of one of several sizes."""

    def __init__(self, ratios: Array, rate: float) -> None:
        self._ratios = ratios  # (sizes, scores) likelihoods, over that of nothing
        self._weigh(np.full(len(ratios), rate / len(ratios)))

    def chances(self) -> Array:
        return 1 - self._absent / self.ratio

    def learn(self, membership: Array, sceptics: float) -> None:
        """One EM step, on the scores that belong here with the probabilities `membership`."""
        counts = self._shares * (self._ratios @ (membership / self.ratio))
        self._weigh(counts / (membership.sum() + sceptics))

    def _weigh(self, shares: Array) -> None:
        self._shares = np.maximum(shares, 1e-12).astype(np.float32)
        self._absent = np.float32(max(1 - shares.sum(), 1e-6))
        self.ratio = self._absent + self._shares @ self._ratios


class _Edges:
    """The edges' mixture. Where weights cannot be negative, real edges push all scores down."""

    def __init__(self, scores: Array, signed: bool) -> None:
        is_high = (scores >= _LEAST_EDGE) | signed
        self._high_pairs, self._is_low = np.flatnonzero(is_high), 1.0 - is_high
        self._high = np.clip(scores[is_high], -_CERTAIN, _CERTAIN).astype(np.float32)
        # All the low scores are alike, and share the last place.
        self._place = np.where(is_high, np.cumsum(is_high) - 1, len(self._high))
        self._signed, self._shift = signed, 0.0 if signed else _FIRST_SHIFT
        self._shares = np.full((len(_EDGE_MEANS), 1), _FIRST_RATE / len(_EDGE_MEANS))

    def step(self, support: Array, is_open: Array) -> Array:
        """Each pair's chance, with `support` as a factor on its odds. Then learn from the open."""
        real = self._likelihood(self._shift + _EDGE_MEANS, _EDGE_SPREADS)
        if self._signed:
            real = (real + self._likelihood(-_EDGE_MEANS, _EDGE_SPREADS)) / 2
        real *= self._shares
        absent = (1 - self._shares.sum()) * self._likelihood(np.array([[self._shift]]), 1.0)[0]
        odds = (real.sum(axis=0) / absent).take(self._place) * support
        chances = odds / (1 + odds)

        linked, unlinked = (
            np.append(each.take(self._high_pairs), each @ self._is_low)
            for each in (chances * is_open, (1 - chances) * is_open)
        )
        counts = real @ (linked / real.sum(axis=0))
        self._shares = np.maximum(
            counts[:, None] / (np.count_nonzero(is_open) + _SCEPTICISM), 1e-12
        )
        if not self._signed:
            room = _LEAST_EDGE - self._shift
            scores = np.append(self._high, self._shift - _density(room) / ndtr(room))
            self._shift = min(float(unlinked @ scores / (unlinked.sum() + _SHIFT_PRIOR)), 0.0)
        return chances

    def _likelihood(self, mean: Array, spread: Array | float) -> Array:
        """Of each high score, and then of a low one."""
        high = _density((self._high - mean) / spread) / spread
        return np.hstack([high, ndtr((_LEAST_EDGE - mean) / spread)])


def _spread_of_nothing(scores: Array) -> float:
    """Efron's empirical null: where most scores run high, as among trends, that is no evidence."""
    if len(scores) < _FEWEST_FOR_NULL:
        return 1.0
    return max(float(np.median(np.abs(scores)) / ndtri(0.75)), 1.0)


def _arrow_ratios(scores: Array) -> Array:
    squares = np.minimum(np.abs(scores), _CERTAIN).astype(np.float32) ** 2
    return np.exp(squares * (1 - 1 / _ARROW_VARIANCES) / 2) / np.sqrt(_ARROW_VARIANCES)


def _density(score: Array | float) -> Array:
    return np.exp(-(score**2) / 2) / (2 * np.pi) ** 0.5
