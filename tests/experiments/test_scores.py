from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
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


def arrow_score(learned, true, rule="relative"):
    fit = stsrgl.fit(np.random.default_rng(0).standard_normal((30, 4)), "var")
    fit = replace(fit, snapshot=replace(fit.snapshot, transitions=learned[None]))
    known = Dataset("chain", fit.table, transition=pd.DataFrame(true))
    return scores.graph_scores(fit, known, rule)["transition_f"]


def test_self_loops_earn_nothing_except_under_the_authors_rule():
    memory, chain = 0.5 * np.eye(4), 0.2 * np.eye(4, k=1)
    assert arrow_score(memory, memory + chain) == 0
    assert arrow_score(memory, memory + chain, "paper") == pytest.approx(2 * 4 / (4 + 7))


def test_a_strong_self_loop_does_not_cut_the_weak_arrows():
    chain = np.eye(4, k=1)
    assert arrow_score(0.9 * np.eye(4) + 0.01 * chain, chain) == 1
