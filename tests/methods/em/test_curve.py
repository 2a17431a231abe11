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


def test_a_gradual_bend_has_no_jump_and_ends_as_the_full_one():
    normal = np.random.default_rng(0).normal(size=(2000, 1))
    table = np.exp(normal * np.linspace(0.02, 0.6, 200))  # ever more skewed
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    sudden, gradual = (Curve.of(table, 0.5, each).forward(table) for each in (False, True))
    assert np.abs(np.diff(gradual)).max() < 0.1 * np.abs(np.diff(sudden)).max()
    np.testing.assert_allclose(gradual[:, [0, -1]], sudden[:, [0, -1]], atol=1e-12)
