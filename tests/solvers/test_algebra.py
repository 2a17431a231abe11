import numpy as np
import pytest

from stsrgl.solvers.algebra import inverse_and_logdet


@pytest.mark.parametrize("size", [1, 64, 65, 301])
def test_inverse_and_logdet_match_numpy(size):
    draws = np.random.default_rng(size).standard_normal((size, 2 * size))
    matrix = draws @ draws.T / size
    inverse, logdet = inverse_and_logdet(matrix)
    np.testing.assert_allclose(inverse, np.linalg.inv(matrix), atol=1e-10)
    assert logdet == pytest.approx(np.linalg.slogdet(matrix).logabsdet)


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        inverse_and_logdet(np.array([[1.0, 2.0], [2.0, 1.0]]))
