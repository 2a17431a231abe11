"""Which links differ between two stretches of time by more than chance.

If one model holds throughout, its one-step errors e are white, with the same precision Θ at every
time. With u = Θe, a change in the edge between i and j shows in the correlation of u_i and u_j,
and a change in the arrow j → i in that of e_i and the u_j of the step before. To first order no
other link moves either correlation, so each link is tested apart from the rest.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control
from sklearn.covariance import ledoit_wolf

from stsrgl.problem import Array
from stsrgl.result import Fit

_FEWEST_PAIRS = 10  # steps with both readings, in each stretch
_ECHOES = 10  # lags over which the errors of a wrong model may still be correlated
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Shocks:
    """A fit's (T, n) one-step errors e, and u. Both are NaN in the gaps."""

    errors: Array
    pulls: Array

    @classmethod
    def of(cls, fit: Fit) -> "Shocks":
        # With its gaps drawn, u means the same whichever neighbours happen to be missing.
        errors = fit.apply(fit.draws(1)[0]).residuals.fillna(0).to_numpy()
        errors = errors / np.maximum(errors.std(axis=0), _TINY)
        covariance = ledoit_wolf(errors)[0] + 1e-6 * np.eye(errors.shape[1])
        pulls = np.linalg.solve(covariance, errors.T).T
        unseen = fit.table.isna().to_numpy() | ~errors.any(axis=0)
        return cls(np.where(unseen, np.nan, errors), np.where(unseen, np.nan, pulls))

    def tests(self, first: Array, second: Array) -> pd.DataFrame:
        """A row per testable link, with column numbers as ends, for two (T,) masks of steps.

        A positive `score` means a higher weight in the second. Steps in both are left out.
        """
        stretches = first & ~second, second & ~first
        before = np.vstack([np.full_like(self.pulls[:1], np.nan), self.pulls[:-1]])
        edges = _scores(self.pulls, self.pulls, stretches)
        edges[np.triu_indices(len(edges))] = np.nan
        arrows = _scores(self.errors, before, stretches)
        np.fill_diagonal(arrows, np.nan)
        kinds = []
        for kind, scores in (("edge", edges), ("arrow", arrows)):
            target, source = np.nonzero(np.isfinite(scores))
            p_values = 2 * ndtr(-np.abs(scores[target, source]))
            columns = {"source": source, "target": target, "score": scores[target, source]}
            columns |= {"p_value": p_values, "q_value": false_discovery_control(p_values)}
            kinds.append(pd.DataFrame({"kind": kind, **columns}))
        return pd.concat(kinds, ignore_index=True)


def _scores(rows: Array, columns: Array, stretches: tuple[Array, Array]) -> Array:
    """(n, n) the change in each correlation, in standard errors."""
    (old, old_variance), (new, new_variance) = (
        _fisher(rows[steps], columns[steps]) for steps in stretches
    )
    echo = np.maximum(1 + 2 * _echoes(rows).T @ _echoes(columns), 1)  # Bartlett's formula
    return (new - old) / np.sqrt((old_variance + new_variance) * echo)


def _fisher(a: Array, b: Array) -> tuple[Array, Array]:
    """Each pair's correlation on Fisher's scale, and its variance, which rare events widen."""
    in_a, in_b = (np.isfinite(each).astype(float) for each in (a, b))
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    count, squares = in_a.T @ in_b, ((a**2).T @ in_b) * (in_a.T @ b**2) + _TINY
    correlation = np.clip(a.T @ b / np.sqrt(squares), -0.999, 0.999)
    bursts = count * ((a**2).T @ b**2) / squares / (1 + 2 * correlation**2)
    spare = np.where(count >= _FEWEST_PAIRS, count - 3, np.nan)
    return np.arctanh(correlation), np.maximum(bursts, 1) / spare


def _echoes(series: Array) -> Array:
    """(lags, n) autocorrelations."""
    series = np.nan_to_num(series)
    sums = [(series[lag:] * series[:-lag]).sum(axis=0) for lag in range(1, _ECHOES + 1)]
    return np.array(sums) / ((series**2).sum(axis=0) + _TINY)
