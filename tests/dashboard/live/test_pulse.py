import numpy as np
from statsmodels.tsa.vector_ar.var_model import ma_rep

from stsrgl.dashboard.live.pulse import impulse_response


def test_the_pulse_is_statsmodels_impulse_response():
    transitions = np.random.default_rng(0).normal(0, 0.3, (2, 4, 4))
    np.testing.assert_allclose(impulse_response(transitions, 2, 6), ma_rep(transitions, 6)[:, :, 2])
