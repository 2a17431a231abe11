import numpy as np
from scipy.stats import skew

from stsrgl.methods.em.curve import Curve


def test_it_evens_out_either_tail_and_can_be_undone_far_past_the_readings():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.gamma(2, size=500), -rng.gamma(2, size=500), rng.normal(size=500)])
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    curve = Curve.of(table, 0.4)
    assert np.abs(skew(curve.forward(table))).max() < 0.4
    np.testing.assert_allclose(curve.forward(table)[:, 2], table[:, 2], atol=1e-12)
    far = np.linspace(-50, 50, 101)[:, None] * np.ones(3)
    np.testing.assert_allclose(curve.backward(curve.forward(far)), far, atol=1e-9)
    np.testing.assert_allclose(np.diff(curve.backward(far)[-10:], 2, axis=0), 0, atol=1e-9)
