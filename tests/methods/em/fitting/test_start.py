import numpy as np
import pytest
from scipy.signal import lfilter

from stsrgl.methods.em.fitting.start import FirstGuess


@pytest.mark.parametrize("memory", [0.1, 0.8])
def test_a_sensor_never_read_twice_in_a_row_takes_the_memory_of_the_others(memory):
    shocks = np.random.default_rng(0).standard_normal((3000, 4))
    readings = lfilter([1], [1, -memory], shocks, axis=0)
    readings[np.arange(3000) % 3 > 0, 0] = np.nan
    np.testing.assert_allclose(FirstGuess.of(readings).memory, memory, atol=0.05)


def test_the_stand_in_draw_has_the_variance_of_an_ar1_bridge():
    observed = (np.arange(20_001) % 2 == 0)[:, None]
    guess = FirstGuess(observed, np.zeros(observed.shape), np.array([0.8]), np.array([2.0]))
    drawn = guess.deviation(np.random.default_rng(0).standard_normal(observed.shape))
    assert not drawn[observed].any()
    assert drawn[~observed].var() == pytest.approx(4 * (1 - 0.8**2) / (1 + 0.8**2), rel=0.05)
