"""The contract that every registered method keeps."""

import contextlib
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import stsrgl
from stsrgl.api import configure
from stsrgl.methods.registry import METHODS

every_method = pytest.mark.parametrize("name", METHODS)
RIVALS = [name for name in METHODS if not name.startswith(("bsum", "em"))]
DESCENDING = ["cgl", "gle-mm", "ngl", "sparse-gmrf", "gl-lrss", "smooth-denoising", "jisg", "tvgs"]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def gappy(steps=40, sensors=5, missing=0.15):
    rng = np.random.default_rng(1)
    table = rng.standard_normal((steps, sensors)) + rng.standard_normal((steps, 1)).cumsum(axis=0)
    return np.where(rng.random(table.shape) < missing, np.nan, table)


def with_empty_steps():
    table = gappy()
    table[[0, 10, 11, 12, -1]] = np.nan
    return table


def with_constant_and_lone_reading():
    table = gappy()
    table[:, 0], table[1:, 1], table[0, 1] = 0.1, np.nan, 2.0
    return table


WORKABLE = {
    "fewer steps than sensors": gappy(5, 9, missing=0.1),
    "empty steps": with_empty_steps(),
    "duplicated columns": gappy()[:, [0, 0, 1, 1, 2]],
    "identical columns": gappy()[:, [0, 0, 0]],
    "two sensors": gappy(sensors=2),
    "a constant and a lone reading": with_constant_and_lone_reading(),
}
DEGENERATE = {
    "one row": gappy(1, missing=0),
    "two rows": gappy(2, missing=0),
    "one sensor": gappy(sensors=1),
    "all zero": np.zeros((6, 3)),
    "all equal": np.ones((6, 3)),
    "enormous": gappy() * 1e200,
}


def estimates(fit):
    snapshot = fit.snapshot
    return {
        "signal": snapshot.signal,
        "laplacian": fit.laplacian.to_numpy() if snapshot.has_edges else None,
        "transition": np.stack([*fit.transitions.values()]) if snapshot.has_arrows else None,
    }


def assert_sound(fit):
    given = {output: array for output, array in estimates(fit).items() if array is not None}
    assert set(given) == set(fit.method.outputs)
    assert all(np.isfinite(array).all() for array in given.values())
    if "signal" in given:
        assert np.isfinite(fit.filled.to_numpy()).all()
    if "laplacian" in given:
        laplacian = given["laplacian"]
        rounding = 1e-9 * np.abs(laplacian).max()
        np.testing.assert_allclose(laplacian, laplacian.T, atol=rounding)
        np.testing.assert_allclose(laplacian.sum(axis=1), 0, atol=rounding)
        assert (fit.edges["partial_correlation"].abs() <= 1 + 1e-9).all()


@every_method
def test_a_method_is_described_and_its_tuning_grid_is_valid(name):
    method = METHODS[name]
    assert all((method.title, method.family, method.description, method.equation, method.citation))
    assert method.equation.count("{") == method.equation.count("}")
    assert sum(map(len, method.tuning.values())) <= 25
    for setting, values in method.tuning.items():
        for value in values:
            configure(name, **{setting: value})


@every_method
def test_a_stream_counts_up_to_a_sound_fit_that_its_settings_repeat(name):
    fits = list(stsrgl.stream(gappy(), name))
    last = fits[-1]
    assert_sound(last)
    assert (np.diff([fit.snapshot.iteration for fit in fits]) > 0).all()
    assert last.converged or last.snapshot.progress == 1
    if name in RIVALS:
        again = stsrgl.fit(gappy(), settings=last.settings)
        np.testing.assert_equal(estimates(again), estimates(last))


@pytest.mark.parametrize("name", DESCENDING)
def test_the_objective_never_rises(name):
    objectives = stsrgl.fit(gappy(), name).history["objective"].dropna().to_numpy(dtype=float)
    assert len(objectives) > 1
    assert (np.diff(objectives) <= 1e-9 * np.abs(objectives[1:])).all()


@every_method
def test_awkward_tables_give_finite_results(name):
    for table in WORKABLE.values():
        assert_sound(stsrgl.fit(table, name))


@pytest.mark.parametrize("name", RIVALS)
def test_degenerate_or_raw_tables_give_finite_results_or_a_refusal(name):
    for table, standardize in product(DEGENERATE.values(), (True, False)):
        with contextlib.suppress(stsrgl.InputError):
            assert_sound(stsrgl.fit(table, name, standardize=standardize))
    for table in WORKABLE.values():
        assert_sound(stsrgl.fit(table, name, standardize=False))


@every_method
def test_both_ends_of_every_slider_give_finite_results(name):
    settled = stsrgl.fit(gappy(), name).settings
    for declared in settled.declarations().values():
        for end in declared.slider_range if declared.kind in (int, float) else ():
            assert_sound(stsrgl.fit(gappy(), settings=settled, **{declared.name: end}))


@pytest.mark.parametrize("name", RIVALS)
def test_reordering_or_rescaling_the_columns_changes_nothing_else(name):
    table, order = gappy(), [3, 0, 4, 1, 2]
    # The one holds cells out at random, and the other visits the sensors in turn.
    fixed = {"softimpute": {"threshold": 0.1}, "iterative-imputer": {"max_iter": 100}}.get(name, {})
    plain = estimates(stsrgl.fit(table, name, **fixed))
    scales = np.array([1e6, 1, 1e-3, 5, 2])
    moved = estimates(stsrgl.fit(table[:, order] * scales + 7, name, **fixed))
    if METHODS[name].scales_itself:  # so its signal is in the table's units
        moved["signal"] = (moved["signal"] - 7) / scales
    for output in METHODS[name].outputs:
        expected = plain[output][..., order]
        expected = expected if output == "signal" else expected[..., order, :]
        np.testing.assert_allclose(moved[output], expected, atol=0.02 * np.abs(expected).max())


@pytest.mark.parametrize("name", [name for name in RIVALS if name != "interpolation"])
def test_too_many_sensors_are_refused_before_any_work(name):
    with pytest.raises(stsrgl.InputError, match="sensors"):
        next(stsrgl.stream(gappy(3, 2_100, missing=0), name))


def test_the_registry_imports_no_slow_library():
    script = "import sys, stsrgl.methods.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"lightgbm", "sklearn", "statsmodels", "networkx", "scipy.stats"} & set(loaded)
