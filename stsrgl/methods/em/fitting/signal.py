"""The fast E-step: the posterior of the signal by conjugate gradients, in float32.

With H x the innovations x_t − Σ_k A_k x_{t−k}, the prior precision is Q = Hᵀ (diag(g) ⊗ Θ) H and
the posterior precision is P = Q + diag(w). Here g weighs the steps, and w is each reading's
inverse noise variance, zero in the gaps. Solving P d = b for b ~ N(0, P) gives a draw d of the
posterior around its mean (perturb-and-MAP), so no n × n matrix is kept per step.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from stsrgl.methods.em.fitting.gap_blocks import GapBlocks, GapRuns
from stsrgl.methods.em.fitting.loose_modes import LooseModes, soft_patterns
from stsrgl.problem import Array
from stsrgl.solvers.descent import conjugate_gradients, solve_roughly

SINGLE = np.float32


@dataclass(frozen=True, eq=False)
class Dynamics:
    """x_t = A (x_{t−1}, …, x_{t−lags}) + ε_t, with ε_t ~ N(0, Θ⁻¹ / g_t)."""

    transition: Array  # A, (n, lags · n)
    precision: Array  # Θ, (n, n)

    @property
    def lags(self) -> int:
        return self.transition.shape[1] // len(self.transition)

    @cached_property
    def by_lag(self) -> list[Array]:
        """A_1 … A_lags in float32."""
        return [each.astype(SINGLE) for each in np.hsplit(self.transition, self.lags)]

    @cached_property
    def root(self) -> Array:
        """The lower Cholesky factor of Θ."""
        return np.linalg.cholesky(self.precision)

    @cached_property
    def soft_patterns(self) -> tuple[Array, Array]:
        return soft_patterns(self.transition, self.precision)

    def innovations(self, x: Array) -> Array:
        """H x."""
        result = x.copy()
        for lag, A in enumerate(self.by_lag, start=1):
            result[lag:] -= x[:-lag] @ A.T
        return result

    def pull_back(self, e: Array) -> Array:
        """Hᵀ e."""
        result = e.copy()
        for lag, A in enumerate(self.by_lag, start=1):
            result[:-lag] -= e[lag:] @ A
        return result


@dataclass(frozen=True, eq=False)
class Perturbation:
    """Two (T, n) arrays of independent unit-variance noise, which fix one draw."""

    readings: Array
    innovations: Array

    @classmethod
    def normal(cls, shape: tuple[int, ...], rng: np.random.Generator) -> "Perturbation":
        return cls(rng.standard_normal(shape, SINGLE), rng.standard_normal(shape, SINGLE))

    @classmethod
    def signs(cls, shape: tuple[int, ...], rng: np.random.Generator) -> "Perturbation":
        """Random signs estimate second moments with less error than normal noise."""
        return cls(*(2 * rng.integers(0, 2, (2, *shape), np.int8) - 1))


class SignalSystem:
    """Products with P, and solves against it."""

    def __init__(
        self, dynamics: Dynamics, step_weights: Array, reading_weights: Array, runs: GapRuns
    ) -> None:
        self.dynamics, self.step_weights = dynamics, step_weights
        self.reading_weights = reading_weights
        self._g = step_weights.astype(SINGLE)[:, None]
        self._precision = dynamics.precision.astype(SINGLE)

        # Q couples a sensor with itself `gap` steps on through every innovation that holds both.
        lags, n = dynamics.lags, len(self._precision)
        taps = np.stack([np.eye(n), *np.hsplit(-dynamics.transition, lags)])
        coupling = np.einsum("aij,bij->abj", taps, dynamics.precision @ taps)
        padded = np.concatenate([step_weights, np.zeros(lags)])
        ahead = np.lib.stride_tricks.sliding_window_view(padded, lags + 1)
        self.prior_diagonal = ahead.astype(SINGLE) @ coupling.diagonal().T.astype(SINGLE)
        self._inverse_diagonal = 1 / (self.prior_diagonal + reading_weights)
        bands = [
            (ahead[:, gap:].copy() @ coupling.diagonal(gap).T.copy()).take(runs.flat)
            for gap in range(lags + 1)
        ]
        self._blocks = GapBlocks(runs, np.stack(bands))
        self._modes = LooseModes.of(
            dynamics.soft_patterns,
            dynamics.precision,
            taps,
            ahead,
            self.prior_diagonal,
            self.leverage(),
        )

    def prior_product(self, x: Array) -> Array:
        """Q x."""
        weighted = self.dynamics.innovations(x) @ self._precision
        weighted *= self._g
        return self.dynamics.pull_back(weighted)

    def product(self, x: Array) -> Array:
        """P x."""
        result = self.prior_product(x)
        result += self.reading_weights * x
        return result

    def precondition(self, values: Array) -> Array:
        result = self._by_blocks(values)
        if self._modes:
            self._modes.add_solution(values, out=result)
        return result

    def _by_blocks(self, values: Array) -> Array:
        """Each cell's or long gap's solution, with all the others held at zero."""
        result = values * self._inverse_diagonal
        self._blocks.solve(values, out=result)
        return result

    def solve(self, target: Array, start: Array | None, steps: int, accuracy: float) -> Array:
        """P⁻¹ target, to about `accuracy` conditional standard deviations in each cell."""
        remainder = target.copy() if start is None else target - self.product(start)
        del target  # as large as the table, and often the only reference to it
        iterates = conjugate_gradients(self.product, self.precondition, remainder)
        step = solve_roughly(iterates, steps, enough=accuracy**2 * remainder.size)
        return step if start is None else np.add(step, start, out=step)

    def perturbed(self, noise: Perturbation) -> Array:
        """A right-hand side b ~ N(0, P)."""
        shocks = noise.innovations.astype(SINGLE) @ self.dynamics.root.T.astype(SINGLE)
        shocks *= np.sqrt(self._g)
        return self.dynamics.pull_back(shocks) + np.sqrt(self.reading_weights) * noise.readings

    def leverage(self) -> Array:
        """The share of each cell's precision that comes from its own reading."""
        return self.reading_weights * self._inverse_diagonal

    def logdet_bound(self) -> float:
        """An upper bound on logdet P, by Fischer's inequality over the preconditioner's blocks."""
        logs = -np.log(self._inverse_diagonal)
        logs.ravel()[self._blocks.runs.flat] = np.log(self._blocks.pivots)
        return float(logs.sum(dtype=float))

    def variances(self, noises: Iterable[Perturbation], steps: int, accuracy: float) -> Array:
        """The diagonal of P⁻¹, Rao-Blackwellised.

        Each block's variance given all other cells is exact; draws supply only the variance of
        its conditional mean.
        """
        w = self.reading_weights
        spread, unexplained, count = np.zeros(w.shape, SINGLE), np.zeros(w.shape, SINGLE), 0
        for noise in noises:
            target = self.perturbed(noise)
            draw = self.solve(target, None, steps, accuracy)
            spread += (draw - self._by_blocks(target)) ** 2
            unexplained += (np.sqrt(w) * noise.readings - w * draw) ** 2
            count += 1
        conditional = 1 / (self.prior_diagonal.astype(float) + w)
        conditional.ravel()[self._blocks.runs.flat] = self._blocks.inverse_diagonal()
        # At a reading the two sums share out a known total, which keeps the variance under 1 / w.
        total = w**2 * spread + unexplained
        at_readings = np.divide(w * conditional * self.prior_diagonal, total + 1e-30)
        return conditional + spread * np.where(w > 0, at_readings, 1 / count)
