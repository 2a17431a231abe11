import numpy as np
import pandas as pd
import pytest

from stsrgl.data.damage import Damaged
from stsrgl.experiments import scores
from stsrgl.solvers.algebra import laplacian_of


def test_the_papers_measures_on_a_case_worked_by_hand():
    truth, estimate = (
        np.array([[3.0, 4], [0, 10], [np.nan, 0]]),
        np.array([[3.0, 3], [2, 10], [9, 0]]),
    )
    assert scores.snr(truth, estimate) == pytest.approx(20 * np.log10(5))
    assert scores.nmse(truth, estimate) == pytest.approx((1 / 25 + 4 / 100) / 2)
    assert scores.relative_error(truth[:2], estimate[:2]) == pytest.approx(1 / 5)
    found = scores.f_score(np.array([1, 1, 1, 0], bool), np.array([1, 0, 0, 1], bool))
    assert found == pytest.approx(2 / (2 + 1 + 2))


def test_the_two_threshold_rules_differ_on_a_dense_graph():
    complete = laplacian_of(1 - np.eye(30))
    assert np.count_nonzero(scores.scored_laplacian(complete, "relative")) == 900
    assert np.count_nonzero(scores.scored_laplacian(complete, "paper")) == 0


def test_only_hidden_cells_are_scored():
    truth = pd.DataFrame({"a": [1, np.nan, 3, 10, 5]})
    damaged = Damaged.hiding(truth, np.array([[0], [1], [0], [1], [0]], bool))
    assert scores.hidden_error(damaged, scores.interpolated(damaged.table)) == 6
