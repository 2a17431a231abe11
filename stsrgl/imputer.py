"""The fit as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from stsrgl import api
from stsrgl.errors import InputError
from stsrgl.methods.registry import find_method
from stsrgl.problem import Array


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill NaN in a table whose rows are consecutive time steps, oldest first.

    `fit` learns the model and keeps it as `fit_`; `transform` fills any rows of the same sensors
    with it. `settings` is a dict of the settings to fix, and the rest are chosen from the data.
    As in scikit-learn's own imputers, a column with no readings in `fit` is dropped.
    """

    def __init__(self, method: str | None = None, settings: dict[str, Any] | None = None) -> None:
        self.method = method
        self.settings = settings

    def fit(self, X: Any, y: Any = None) -> Self:
        values = dict(self.settings or {})
        named = values.pop("method", None)  # present in fit.settings.to_dict()
        settings = api.configure(self.method or named, None, **values)
        if find_method(settings.method).posterior is None:
            raise InputError(f'Method "{settings.method}" cannot fill new rows. Method "em" can.')
        self.fit_ = api.fit(self._table(X, reset=True), settings=settings)
        if self.fit_.empty:
            dropped = super().get_feature_names_out()[~self._kept].tolist()
            warnings.warn(f"Dropping columns with no readings: {dropped}.", stacklevel=2)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.fit_.apply(self._table(X, reset=False)).filled.to_numpy()[:, self._kept]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return super().get_feature_names_out(input_features)[self._kept]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _kept(self) -> Array:
        return ~np.isnan(self.fit_.scaling.center)

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if reset else 1}
        values = validate_data(self, X, reset=reset, dtype=float, **checks)
        # The times stay, because daily and yearly cycles are read from them.
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(values, index, getattr(self, "feature_names_in_", None), copy=False)
