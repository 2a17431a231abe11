"""A quick, running estimate of each link's chance, which sets its price in EM's next round.

A pair of sensors is linked or not, and an arrow is real at one rate between linked sensors and at
another elsewhere. All three rates are learned from the scores, so on pure noise nothing is
believed, and where arrows follow the edges each is evidence for the other. The chances of a
finished fit come from `links`, which takes more care.
"""

import numpy as np

from stsrgl.problem import Array

_ROUNDS = 10
_REAL_SCORE_VARIANCES = (2.5, 10.0)  # real effects are mostly faint, and sometimes plain
_CERTAIN_SCORE = 7.0


def link_chances(edge_scores: Array, arrow_scores: Array, signed: bool) -> tuple[Array, Array]:
    """From (n, n) and (n, lags · n) scores, which are standard normal where there is nothing."""
    n = len(edge_scores)
    distinct = 1 - np.eye(n, dtype=np.float32)
    if signed:
        edge_odds = _likelihood_ratio(edge_scores)
    else:
        # Only a positive weight can be real; a logistic curve stands in for the normal CDF.
        positive = np.maximum(edge_scores, 0).astype(np.float32)
        edge_odds = _likelihood_ratio(positive) * 2 / (1 + np.exp(-1.5 * positive))
    arrow_odds = np.stack(np.hsplit(_likelihood_ratio(arrow_scores), arrow_scores.shape[1] // n))
    linked_rate, near_rate, far_rate = 0.1, np.full((len(arrow_odds), 1, 1), 0.3, np.float32), 0.01
    for _ in range(_ROUNDS):
        near, far = (1 + rate * (arrow_odds - 1) for rate in (near_rate, far_rate))
        support = np.minimum(near[0] / far[0], 1e6)
        odds = linked_rate / (1 - linked_rate) * edge_odds * (support * support.T)
        linked = distinct * odds / (1 + odds)
        real_near = linked * near_rate * arrow_odds / near
        real_far = (distinct - linked) * far_rate * arrow_odds / far
        # The denominators run a little high, so every rate sinks unless the scores hold it up.
        linked_rate = min(float(linked.sum() / (n * n + 2)), 0.9)
        near_rate = real_near.sum(axis=(1, 2), keepdims=True) / (linked.sum() + 2)
        far_rate = real_far.sum(axis=(1, 2), keepdims=True) / (n * n - linked.sum())
    return linked, np.hstack(list(real_near + real_far + 1 - distinct))


def _likelihood_ratio(scores: Array) -> Array:
    """Of a real effect against none."""
    squared = np.minimum(np.abs(scores), _CERTAIN_SCORE).astype(np.float32) ** 2
    ratios = [np.exp(squared * (1 - 1 / v) / 2) / v**0.5 for v in _REAL_SCORE_VARIANCES]
    return np.mean(ratios, axis=0)
