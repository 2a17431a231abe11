"""Each arrow's weight and standard error, by a debiased lasso on the completed readings.

The work is in units of each weight's standard error given all the others, in which the likelihood
is a quadratic whose curvature is a product of two correlation matrices.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from stsrgl.methods.em.fitting.transition import Curvature
from stsrgl.methods.em.links.completed import Completed
from stsrgl.problem import Array
from stsrgl.solvers.algebra import inverse_and_logdet

_LASSO_STEPS = 30
_RIDGES, _HAZE_SAMPLE = (1e-3, 3.0), 100_000
_LEAST_SEEN = 0.5
# The most noise is this multiple of the model's, and at least this share of each sensor's
# innovation given the others, since a smaller estimate is no more than the race's whim.
_MOST_NOISE, _POSSIBLE_NOISE = 1.25, 0.3
_TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Effects:
    """Each is (n, lags · n).

    Noise in a reading makes its neighbours' past seem to matter, and the noise's size is never
    well known. So a weight lies somewhere between what no noise and the most noise imply.
    """

    noiseless: Array
    weight: Array  # at the model's noise
    noisiest: Array
    error: Array

    @property
    def scores(self) -> Array:
        """Standard errors from zero to the nearer of the two."""
        return np.clip(0, *self._ends) / self.error

    def bounds(self, errors: float) -> tuple[Array, Array]:
        low, high = self._ends
        return low - errors * self.error, high + errors * self.error

    @property
    def _ends(self) -> tuple[Array, Array]:
        return np.minimum(self.noiseless, self.noisiest), np.maximum(self.noiseless, self.noisiest)


class ArrowRegression:
    def __init__(self, table: Completed, start: Array, prices: Array) -> None:
        """`start` is a sparse guess at the transition. `prices` favour no arrow over another."""
        self._table, precision, width = table, table.precision, len(table.moments.past)
        past = table.moments.past + _TINY * np.eye(width)
        self._curvature = Curvature.of(precision, past)
        self._unit = 1 / np.sqrt(np.outer(precision.diagonal(), past.diagonal()) * table.steps)
        self._linear = precision @ table.moments.cross * table.steps * self._unit
        self._target = self._curvature.rotated(self._linear)
        self._sparse, self._dual = start / self._unit, np.zeros_like(start)
        self.refine(prices)

        most = np.maximum(_MOST_NOISE * table.noise, _POSSIBLE_NOISE / precision.diagonal())
        noises = np.tile([table.noise, most], table.lags)
        # A short table's moment is singular, where the true one holds at least the noise.
        inverse = inverse_and_logdet(past + np.diag(noises[1] * min(width / table.steps, 1)))[0]
        # Not from the model's own A, which shifts with the race and with where EM stopped.
        plain = (self._sparse + self._haze) * self._unit
        self._noise_bias, self._most_bias = (plain * each @ inverse for each in noises)
        self._echoed = table.transition - table.transition * noises[0] @ inverse

    def refine(self, prices: Array) -> None:
        """Go on with the lasso at these prices, in standard errors."""
        curvature, values = self._curvature, self._curvature.values
        self._sparse, self._dual = curvature.lasso(
            self._linear, prices, self._sparse, self._dual, _LASSO_STEPS
        )
        left = self._target - values * curvature.rotated(self._sparse)
        self._ridge = _haze_ridge(left, values)
        self._haze = curvature.unrotated(left / (values + self._ridge))

    def effects(self) -> Effects:
        """The lasso with its shrinkage undone."""
        table, curvature, ridge = self._table, self._curvature, self._ridge
        kept = curvature.values / (curvature.values + ridge)
        reach = curvature.rows**2 @ kept @ (curvature.columns**2).T
        weight = (self._sparse + self._haze / reach) * self._unit
        # The gaps only echo the model, and so hide that share of the readings' quarrel with it.
        seen = np.maximum(table.seen, _LEAST_SEEN)
        own = weight - (1 - seen) * self._echoed
        weight = np.clip(own, np.minimum(weight, 0), np.maximum(weight, 0)) / seen
        variance = np.maximum(1 / reach - 1, _TINY) / ridge * table.arrow_inflation / table.seen
        error = np.sqrt(variance) * self._unit
        return Effects(weight, weight + self._noise_bias, weight + self._most_bias, error)


def _haze_ridge(left: Array, values: Array) -> float:
    """What the lasso has missed is taken for a haze of small effects. This is its precision.

    The thicker the haze, the closer the standard errors come to those of plain least squares.
    """
    every = max(1, left.size // _HAZE_SAMPLE) | 1
    left, values = left.ravel()[::every], values.ravel()[::every]
    energy = left**2 / (values + _TINY)

    def deviance(log_ridge: float) -> float:
        spread = 1 + values / np.exp(log_ridge)
        return float((np.log(spread) + energy / spread).sum())

    return float(np.exp(minimize_scalar(deviance, bounds=np.log(_RIDGES)).x))
