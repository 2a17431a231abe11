import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import stsrgl


@pytest.fixture(scope="module")
def table():
    return stsrgl.sample("pm10_germany_2003").values.iloc[:160, :8]


@parametrize_with_checks([stsrgl.Imputer("em", {"max_iter": 2})])
def test_scikit_learns_estimator_checks_pass(estimator, check):
    check(estimator)


def test_transform_applies_the_fitted_model_with_the_labels(table):
    earlier, later = table.iloc[:120], table.iloc[120:]
    imputer = stsrgl.Imputer("em").set_output(transform="pandas").fit(earlier)
    expected = stsrgl.fit(earlier, "em").apply(later).filled
    pd.testing.assert_frame_equal(imputer.transform(later), expected)
    assert later.isna().any(axis=None) and expected.notna().all(axis=None)


def test_a_pipeline_predicts_better_than_with_mean_imputation(table):
    target = table.mean(axis=1)
    gappy = table.mask(np.random.default_rng(0).random(table.shape) < 0.4)

    def score(imputer):
        pipeline = make_pipeline(imputer, Ridge()).fit(gappy[:100], target[:100])
        return pipeline.score(gappy[100:], target[100:])

    assert score(stsrgl.Imputer("em")) > max(score(SimpleImputer()), 0.8)


def test_a_column_with_no_readings_is_dropped_and_named(table):
    gappy = table.iloc[:40, :3].assign(dead=np.nan)
    with pytest.warns(UserWarning, match="dead"):
        imputer = stsrgl.Imputer("em").fit(gappy)
    assert list(imputer.get_feature_names_out()) == list(table.columns[:3])
    assert np.isfinite(imputer.transform(gappy)).all()


def test_shuffled_rows_are_refused(table):
    with pytest.raises(stsrgl.InputError, match="oldest to newest"):
        stsrgl.Imputer("em").fit(table.sample(frac=1, random_state=0))


def test_a_method_that_cannot_fill_new_rows_is_refused_before_fitting(table):
    with pytest.raises(stsrgl.InputError, match='"em" does'):
        stsrgl.Imputer("bsum").fit(table)
