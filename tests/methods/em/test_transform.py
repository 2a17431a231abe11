import numpy as np
from scipy.stats import skew

from stsrgl.methods.em.transform import Transform


def test_it_evens_out_either_tail_and_can_be_undone_far_past_the_readings():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.gamma(2, size=500), -rng.gamma(2, size=500), rng.normal(size=500)])
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    transform = Transform.of(table, 0.4)
    assert np.abs(skew(transform.forward(table))).max() < 0.4
    np.testing.assert_allclose(transform.forward(table)[:, 2], table[:, 2], atol=1e-12)
    far = np.linspace(-50, 50, 101)[:, None] * np.ones(3)
    np.testing.assert_allclose(transform.backward(transform.forward(far)), far, atol=1e-9)
    np.testing.assert_allclose(np.diff(transform.backward(far)[-10:], 2, axis=0), 0, atol=1e-9)
