import numpy as np
import pytest
from statsmodels.tsa.api import VAR

import stsrgl


@pytest.mark.parametrize("steps", [100, 10], ids=["enough steps", "fewer steps than weights"])
def test_least_squares_agrees_with_statsmodels(steps):
    series = np.random.default_rng(0).standard_normal((steps, 4))
    found = stsrgl.fit(series, "var", lags=3, standardize=False).snapshot.transitions
    np.testing.assert_allclose(found, VAR(series).fit(3, trend="n").coefs, atol=1e-10)
