import cvxpy as cp
import numpy as np
import pytest

import stsrgl


def test_least_squares_errors_are_orthogonal_to_both_lags(table):
    A = stsrgl.fit(table, "var", lags=2).snapshot.transitions
    errors = table[2:] - table[1:-1] @ A[0].T - table[:-2] @ A[1].T
    np.testing.assert_allclose(errors.T @ np.hstack([table[1:-1], table[:-2]]), 0, atol=1e-9)


@pytest.mark.parametrize("name", ["var", "tiso", "tirso", "jisg"])
def test_the_strongest_arrow_runs_from_the_leader_to_its_follower(name):
    table = np.random.default_rng(0).standard_normal((400, 4))
    table[1:, 3] += 2 * table[:-1, 1]
    strongest = stsrgl.fit(table, name).arrows.nlargest(1, "weight").iloc[0]
    assert (strongest["source"], strongest["target"]) == (1, 3)


def test_a_tiso_step_is_the_proximal_step_of_its_sample(table):
    series = table[:30] / np.sqrt(np.mean(table[:30] ** 2))
    fits = stsrgl.stream(series, "tiso", lags=2, alpha=2, step=0.5, standardize=False)
    *_, before, after = (np.hstack(fit.snapshot.transitions) for fit in fits)
    pasts = np.hstack([series[1:-1], series[:-2]])
    energies = (pasts**2).sum(axis=1)
    rate = 0.5 / max(energies.mean(), energies[-1])
    B = cp.Variable((7, 14))
    slope = np.outer(before @ pasts[-1] - series[-1], pasts[-1])
    model = cp.vdot(slope, B) + cp.sum_squares(B - before) / (2 * rate)
    cp.Problem(cp.Minimize(model + 2 / np.sqrt(30) * group_norms(B))).solve(cp.CLARABEL)
    np.testing.assert_allclose(after, B.value, atol=1e-4)


def group_norms(B):
    n = B.shape[0]
    return sum(cp.norm(B[i, j::n]) for i in range(n) for j in range(n) if i != j)


@pytest.mark.parametrize(("forgetting", "slack"), [(1.0, 0.01), (0.998, 0.03)])
def test_tirso_tracks_the_batch_group_lasso(forgetting, slack):
    series = np.random.default_rng(0).standard_normal((3000, 3))
    series[2:, 0] += series[:-2, 1]
    series = (series - series.mean(axis=0)) / series.std(axis=0)
    fit = stsrgl.fit(series, "tirso", lags=2, alpha=3, forgetting=forgetting)
    weight = forgetting ** np.arange(2998)[::-1, None]
    pasts = np.hstack([series[1:-1], series[:-2]])
    gram, cross = (part.T @ (weight * pasts) / weight.sum() for part in (pasts, series[2:]))
    B = cp.Variable((3, 6))
    loss = cp.sum_squares(B @ np.linalg.cholesky(gram)) / 2 - cp.vdot(cross, B)
    penalty = 3 * max(1 / 3000, 1 - forgetting) ** 0.5
    cp.Problem(cp.Minimize(loss + penalty * group_norms(B))).solve(cp.CLARABEL)
    np.testing.assert_allclose(np.hstack(fit.snapshot.transitions), B.value, atol=slack)
    assert fit.transitions[2].loc[2, 1] == 0


def test_jisg_ends_where_neither_block_can_improve(gappy):
    settings = {"alpha": 0.5, "ridge": 0.1, "fidelity": 5, "tol": 1e-9, "max_iter": 2000}
    snapshot = stsrgl.fit(gappy, "jisg", standardize=False, **settings).snapshot
    found = snapshot.signal, snapshot.model, snapshot.transitions[0]
    steps, power = len(gappy), np.nanmean(gappy**2)

    def objective(X, A0, A1):
        errors = X - X @ A0.T - np.eye(steps, k=-1) @ X @ A1.T
        misfit = cp.multiply(~np.isnan(gappy), X - np.nan_to_num(gappy))
        both = cp.hstack([A0, A1])
        net = steps**0.5 * cp.sum(cp.abs(both)) + 0.1 * steps * cp.sum_squares(both)
        return cp.sum_squares(errors) + 5 * cp.sum_squares(misfit) + power * net

    X, A0, A1 = (cp.Variable(array.shape) for array in found)
    cp.Problem(cp.Minimize(objective(X, *found[1:]))).solve(cp.CLARABEL)
    cp.Problem(cp.Minimize(objective(found[0], A0, A1)), [cp.diag(A0) == 0]).solve(cp.CLARABEL)
    for ours, best in zip(found, (X, A0, A1), strict=True):
        np.testing.assert_allclose(ours, best.value, atol=1e-3)
    assert snapshot.objective == pytest.approx(objective(*found).value)


def test_too_many_lags_for_the_table_are_refused(table):
    with pytest.raises(stsrgl.InputError, match="at least 7 time steps"):
        stsrgl.fit(table[:6], "var", lags=5)
    with pytest.raises(stsrgl.InputError, match="fewer lags"):
        stsrgl.fit(np.tile(table, 3), "tirso", lags=50)
