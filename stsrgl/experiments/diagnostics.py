"""Whether the model suits the data: stable arrows, white residuals, and readings that jar."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.linalg import ArpackNoConvergence, eigs

from stsrgl.phrases import counted
from stsrgl.problem import Array
from stsrgl.result import Fit

MOST_LAGS = 10
SIGNIFICANCE = 0.05
_FEWEST_PAIRS = 10
_DENSE_UP_TO = 1500


@dataclass(frozen=True, eq=False)
class Whiteness:
    """`autocorrelation` is lag × sensor. `p_values` has the sensors with enough residuals."""

    autocorrelation: pd.DataFrame
    p_values: pd.Series

    @property
    def white(self) -> bool:
        """Whether no more sensors fail the test than chance explains."""
        failed = int((self.p_values < SIGNIFICANCE).sum())
        return bool(special.bdtrc(failed - 1, len(self.p_values), SIGNIFICANCE) > SIGNIFICANCE)

    def verdict(self) -> str:
        if self.p_values.empty:
            return "There are too few consecutive readings to test the residuals."
        sensors = counted(len(self.p_values), "sensor")
        tally = (
            f"{(self.p_values < SIGNIFICANCE).sum()} of {sensors} failed a test "
            f"that {SIGNIFICANCE:.0%} fail by chance"
        )
        if self.white:
            return f"The residuals look white: {tally}."
        typical = self.autocorrelation.abs().max().median()
        return (
            f"The residuals are not white: {tally}. A typical sensor's largest autocorrelation "
            f"is {typical:.2f}. The model misses some pattern in time, which matters more for "
            "forecasts and for the intervals of means than for single fills."
        )


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Each part is None where the method cannot give it."""

    radius: float | None
    whiteness: Whiteness | None
    suspicious: pd.DataFrame | None  # time, sensor, reading, z_score; the worst first
    threshold: float

    def stability_verdict(self) -> str:
        if self.radius is None:
            return "This method learns no arrows."
        radius = f"its spectral radius is {self.radius:.3f}"
        if self.radius >= 1:
            return (
                f"A is not stable: {radius}, so a disturbance never dies out. Forecasts and fills "
                "at the ends of the table can drift. A trend in the data is the usual cause."
            )
        halving = np.log(0.5) / np.log(self.radius) if self.radius > 0.5 else 1.0
        pace = f"in about {halving:,.0f} steps" if halving >= 1.5 else "within a step or so"
        return f"A is stable: {radius}, below 1. The slowest disturbance halves {pace}."

    def whiteness_verdict(self) -> str:
        return self.whiteness.verdict() if self.whiteness else "This method gives no residuals."

    def suspicious_verdict(self) -> str:
        if self.suspicious is None:
            return "This method does not score readings."
        far = f"more than {self.threshold:.1f} standard deviations from what the others imply"
        if self.suspicious.empty:
            return f"No reading is {far}."
        return (
            f"Readings {far}: {len(self.suspicious):,}. Chance explains about one. Each may be a "
            "fault or a real local event, and all are kept as they are."
        )


def diagnose(fit: Fit) -> Diagnostics:
    """Check whether the model suits its data.

    Args:
        fit: A finished fit.

    Returns:
        The arrows' spectral radius, the residuals' whiteness and the suspicious readings, each
        with a verdict in words.
    """
    radius = None
    if fit.snapshot.has_arrows:
        # The arrows on show are only the plain part of the dynamics that fill and forecast.
        shown = np.asarray(fit.snapshot.transitions)
        stacks = fit.posterior.transitions() if fit.method.posterior else [shown]
        radius = max(map(spectral_radius, stacks), default=0.0)
    # Where one of this many Gaussian readings is expected to land.
    threshold = max(3.0, float(-special.ndtri(0.5 / fit.table.count().sum())))
    if fit.method.posterior is None:
        return Diagnostics(radius, None, None, threshold)
    white = whiteness(fit.on_grid.residuals)
    return Diagnostics(radius, white, _suspicious(fit, threshold), threshold)


def spectral_radius(transitions: Array) -> float:
    """The largest root of a VAR with (lags, n, n) coefficients. Below 1 it is stable."""
    lags, sensors, _ = transitions.shape
    size = lags * sensors
    if not transitions.any():
        return 0.0
    top = sparse.hstack([sparse.csr_array(matrix, dtype=float) for matrix in transitions])
    companion = sparse.vstack([top, sparse.eye_array(size - sensors, size)], format="csr")
    if size > _DENSE_UP_TO:
        start = np.random.default_rng(0).standard_normal(size)
        try:
            roots = eigs(companion, 6, v0=start, tol=1e-6, maxiter=500, return_eigenvectors=False)
            return float(np.abs(roots).max())
        except ArpackNoConvergence:
            pass  # many roots of one size, which only the dense solver tells apart
    return float(np.abs(np.linalg.eigvals(companion.toarray())).max())


def whiteness(residuals: pd.DataFrame) -> Whiteness:
    """A portmanteau test per sensor that allows for gaps and for bursts of variance.

    Each lag adds (Σ e_t e_{t−k})² / Σ (e_t e_{t−k})² over the pairs that exist, which is χ² with
    one degree of freedom for white residuals.
    """
    seen = residuals.notna().to_numpy()
    centred = (residuals - residuals.mean()).fillna(0.0).to_numpy()
    variance = residuals.var(ddof=0).to_numpy()
    lags = pd.RangeIndex(1, min(MOST_LAGS, len(residuals) // 4) + 1, name="lag")
    correlation, terms = np.full((2, len(lags), residuals.shape[1]), np.nan)
    for lag in lags:
        products, pairs = centred[lag:] * centred[:-lag], (seen[lag:] & seen[:-lag]).sum(axis=0)
        total, energy = products.sum(axis=0), np.square(products).sum(axis=0)
        usable = (pairs >= _FEWEST_PAIRS) & (energy > 0)
        np.divide(total, pairs * variance, out=correlation[lag - 1], where=usable)
        np.divide(total**2, energy, out=terms[lag - 1], where=usable)
    freedom = np.isfinite(terms).sum(axis=0)
    tested = freedom > 0
    p_values = special.chdtrc(freedom[tested], np.nansum(terms, axis=0)[tested])
    return Whiteness(
        pd.DataFrame(correlation, lags, residuals.columns),
        pd.Series(p_values, residuals.columns[tested]),
    )


def _suspicious(fit: Fit, threshold: float) -> pd.DataFrame:
    scores = fit.surprise.to_numpy()
    row, column = np.nonzero(np.abs(scores) > threshold)
    found = pd.DataFrame(
        {
            "time": fit.table.index.to_flat_index()[row],
            "sensor": fit.table.columns.to_flat_index()[column],
            "reading": fit.table.to_numpy()[row, column],
            "z_score": scores[row, column],
        }
    )
    return found.sort_values("z_score", key=abs, ascending=False, ignore_index=True)
