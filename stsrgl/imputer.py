"""The fit as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from stsrgl import api
from stsrgl.intake.frames import in_pandas
from stsrgl.methods.registry import find_method
from stsrgl.problem import Array
from stsrgl.settings import Settings


class Imputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill NaN in a table whose rows are time steps, oldest first.

    `fit` learns the model and keeps it as `fit_`; `transform` fills any rows of the same sensors
    with it. As in scikit-learn's own imputers, a column with no readings in `fit` is dropped, and
    so is the time column of a Polars frame.

    Args:
        method: A method that can fill new rows; None for the default.
        settings: An earlier `fit.settings`, or a dict of the settings to fix. The rest are chosen
            from the data.
    """

    def __init__(
        self, method: str | None = None, settings: Settings | dict[str, Any] | None = None
    ) -> None:
        self.method = method
        self.settings = settings

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the model from the (T, n) table `X`. `y` is ignored."""
        settings = self._configured()
        if (method := find_method(settings.method)).posterior is None:
            raise method.refusal("fill new rows")
        self.fit_ = api.fit(self._table(X, reset=True), settings=settings)
        if not self._kept.all():
            dropped = super().get_feature_names_out()[~self._kept].tolist()
            warnings.warn(f"Dropping columns with no readings: {dropped}.", stacklevel=2)
        return self

    def transform(self, X: Any) -> Array:
        """The (T, n) table `X` with its gaps filled, less the columns that `fit` dropped."""
        check_is_fitted(self)
        applied = self.fit_.apply(self._table(X, reset=False))
        for doubt in applied.layout.doubts:
            warnings.warn(doubt, stacklevel=2)
        return applied.filled.to_numpy()[:, self._kept]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` returns."""
        return super().get_feature_names_out(input_features)[self._kept]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _kept(self) -> Array:
        return self.fit_.layout.table.notna().any().to_numpy()

    def _configured(self) -> Settings:
        if not isinstance(self.settings, dict):
            return api.configure(self.method, self.settings)
        values = dict(self.settings)
        named = values.pop("method", None)  # present in fit.settings.to_dict()
        return api.configure(self.method or named, None, **values)

    def _table(self, X: Any, reset: bool) -> pd.DataFrame:
        X = in_pandas(X)
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if reset else 1}
        values = validate_data(self, X, reset=reset, dtype=float, **checks)
        # The times stay, because the steps and the cycles are read from them.
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(values, index, getattr(self, "feature_names_in_", None), copy=False)
