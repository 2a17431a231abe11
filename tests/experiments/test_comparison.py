from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl import parallel
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.comparison import Entry, Experiment, Scenario, summarise
from stsrgl.experiments.scores import signal_scores
from stsrgl.methods.registry import METHODS
from stsrgl.problem import Method, Snapshot
from stsrgl.settings import Settings, setting

SMALL = Synthetic("knn", 10, 80)
SHORT = {"max_iter": 10}


@dataclass(frozen=True)
class Level(Settings):
    level: float = setting(5.0, "Level", "The value of every fill.")
    standardize: bool = setting(False, "Standardise", "Off, so that readings can be traced.")


@pytest.fixture
def seen(monkeypatch):
    """Registers "spy", which fills with a constant, and records every problem that it is given."""
    problems = []

    def run(problem, settings):
        if problem.readings.shape[1] == SMALL.sensors:  # not the warm-up
            problems.append(problem)
        if settings.level < -5:
            raise ZeroDivisionError("too low")
        sensors = problem.readings.shape[1]
        yield Snapshot(
            signal=np.full(problem.readings.shape, settings.level),
            laplacian=np.eye(sensors) - 1 / sensors,
            transitions=(np.eye(sensors) + np.eye(sensors, k=1))[None],
        )

    outputs, grid = ("signal", "laplacian", "transition"), {"level": (-9.0, 0.0, 2.0)}
    spy = Method("Spy", "", "", "", "", outputs, Level("spy"), run, takes_graph=True, tuning=grid)
    monkeypatch.setitem(METHODS, "spy", spy)
    return problems


def test_scores_equal_those_of_a_fit_made_by_hand():
    scenario = Scenario(SMALL)
    row = Experiment(scenario, [Entry("bsum", SHORT, tune=False)]).run().iloc[0]
    damaged = scenario.draw(0).damaged
    errors = (stsrgl.fit(damaged.table, "bsum", **SHORT).filled - damaged.truth).abs()
    assert row["mae"] == pytest.approx(errors.to_numpy()[damaged.hidden].mean())
    assert row["settings"] == "max_iter=10"


@pytest.mark.parametrize("source", [SMALL, generate(SMALL)], ids=["synthetic", "table"])
def test_tuning_picks_the_best_candidate_and_skips_one_that_fails(seen, source):
    table = Experiment(Scenario(source), ["spy"], runs=2).run()
    assert list(table["settings"]) == ["level=0.0"] * 2


def test_tuning_on_noisy_readings_does_not_reward_copying_the_noise():
    rng = np.random.default_rng(0)
    smooth = np.sin(np.arange(200) / 10)[:, None] * rng.uniform(1, 1.1, 10)
    methods = ["graph-tikhonov", Entry("interpolation", label="No denoising")]
    tuned, raw = Experiment(Scenario(smooth, Damage(0.8, 0.5)), methods, criterion="snr").run().snr
    assert tuned > raw + 2


@pytest.mark.parametrize("name", ["jisg", "graph-tikhonov", "tvgs"])
@pytest.mark.parametrize("noise", [0.01, 0.6])
def test_no_setting_beyond_the_tuned_ones_does_much_better(name, noise):
    scenario = Scenario(Synthetic("knn", 15, 200), Damage(0.8, noise))
    [tuned] = Experiment(scenario, [name], criterion="snr").outcomes()
    practice = scenario.practice("signal", scenario.draw(0)).damaged

    def snr(**changes):
        fit = stsrgl.fit(practice.table, settings=tuned.settings, **changes)
        return signal_scores(fit, practice)["snr"]

    for key, declared in tuned.settings.declarations().items():
        for factor in (0.1, 10) if declared.kind is float and key != "tol" else ():
            assert snr(**{key: factor * getattr(tuned.settings, key)}) < snr() + 0.1


def test_a_fixed_setting_is_not_tuned(seen):
    assert (
        Experiment(Scenario(SMALL), [Entry("spy", {"level": 2})]).run().settings[0] == "level=2.0"
    )
    assert len(seen) == 1


def test_no_scored_cell_of_a_table_reaches_its_runs_fit_or_tuning(seen):
    scenario = Scenario(generate(SMALL))
    for outcome in Experiment(scenario, ["spy"], runs=3).steps():
        if outcome is not None:
            hidden = scenario.draw(outcome.run).damaged.hidden
            assert len(seen) == 5  # four candidates, then the scored fit
            assert all(np.isnan(problem.readings[hidden]).all() for problem in seen)
            seen.clear()


@pytest.mark.parametrize("source", [SMALL, generate(SMALL)], ids=["synthetic", "table"])
def test_graphs_are_tuned_once_on_data_that_is_never_scored(seen, source):
    Experiment(Scenario(source, Damage(1.0, 0.0)), ["spy"], "undirected", runs=3).run()
    practice, scored = seen[:4], seen[4:]
    assert len(scored) == 3
    assert not any(np.isin(a.readings, b.readings).any() for a in practice for b in scored)


def test_a_failing_method_gives_its_reason_and_the_rest_go_on(seen):
    table = Experiment(Scenario(SMALL), [Entry("spy", {"level": -9}), "interpolation"]).run()
    assert list(table["error"]) == ["ZeroDivisionError: too low", ""]
    assert list(table["mae"].notna()) == [False, True]
    assert list(summarise(table)["method"]) == [METHODS["interpolation"].title]


def test_a_known_graph_is_given_only_on_request(seen):
    for give in (False, True):
        Experiment(Scenario(SMALL, give_graph=give), [Entry("spy", tune=False)]).run()
    laplacian = generate(SMALL).laplacian.to_numpy()
    assert seen[0].graph is None
    np.testing.assert_allclose(seen[1].graph, np.diag(np.diag(laplacian)) - laplacian)


def test_self_loops_are_not_held_against_a_list_of_arrows_without_any(seen):
    dataset = generate(SMALL)
    known = replace(dataset, transition=0 * dataset.transition + np.eye(10, k=1))
    row = Experiment(Scenario(known), [Entry("spy", tune=False)], "directed").run().iloc[0]
    assert (row["f_score"], row["links"]) == (1.0, 9)


def test_a_method_without_the_swept_setting_runs_once_per_seed(seen):
    methods = [Entry("spy", tune=False), Entry("bsum", SHORT, tune=False)]
    sweep = Experiment(Scenario(SMALL), methods, "directed", "alpha1", [1, 30], runs=2)
    table = sweep.run()
    assert (len(seen), len(table), sweep.total) == (2, 8, 8)
    links = table[table["method"] != "Spy"].groupby("alpha1")["links"].mean()
    assert links[30] < links[1]


def test_steps_per_sensor_sets_the_number_of_rows(seen):
    methods = [Entry("spy", tune=False)]
    Experiment(Scenario(generate(SMALL)), methods, "fill", "steps_per_sensor", [2, 8]).run()
    assert [len(problem.readings) for problem in seen] == [20, 80]


def test_rows_do_not_depend_on_the_worker_count(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_A_POOL_SECONDS", 0.0)
    methods = [Entry("bsum", SHORT), "interpolation"]
    sweep = Experiment(Scenario(SMALL), methods, "fill", "sampling_rate", [0.5, 0.9], runs=2)
    with parallel.workers(2):
        spread = sweep.run()
    alone = sweep.table(step for step in sweep.steps() if step is not None)
    pd.testing.assert_frame_equal(*(t.drop(columns="seconds") for t in (spread, alone)), rtol=0)


def test_a_stopped_sweep_tabulates_the_rows_that_it_finished():
    sweep = Experiment(Scenario(SMALL), ["interpolation"], "fill", "noise_variance", [0, 1], runs=3)
    part, whole = sweep.table(islice(sweep.outcomes(), 2)), sweep.run()
    assert list(part["mae"]) == list(whole[whole["run"] == 0]["mae"])


def test_the_summary_has_means_and_standard_errors():
    table = pd.DataFrame({"method": "m", "mae": [1.0, 3.0, np.nan], "error": ["", "", "failed"]})
    assert summarise(table).iloc[0].to_dict() == {"method": "m", "mae": 2, "mae_se": 1, "runs": 2}


def test_a_trace_ends_at_the_final_scores():
    plain = Experiment(Scenario(SMALL), [Entry("bsum", SHORT, tune=False)], "undirected")
    traced = replace(plain, trace=True).run()
    assert len(traced) > 1
    assert traced["seconds"].is_monotonic_increasing
    assert traced["relerr"].iloc[-1] == plain.run()["relerr"].item()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "at least one method"),
        ((["bsum", "bsum"],), "own label"),
        ((["bsum-l"], "fill"), "cannot do the task"),
        ((["bsum"], "juggle"), "task must be"),
        ((["bsum"], "fill", "tau"), "its values"),
        ((["interpolation"], "fill", "tau", [1]), "has the setting tau"),
        ((["bsum"], "fill", "sampling_rate", [2]), "sampling_rate must be"),
        ((["bsum"], "fill", "steps_per_sensor", [9]), "needs 90 steps"),
        ((["bsum"], "fill", None, (), 0), "runs must be"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(arguments, message):
    with pytest.raises(stsrgl.InputError, match=message):
        Experiment(Scenario(generate(SMALL)), *arguments)


def test_a_method_that_works_in_its_own_thread_is_charged_for_that_work(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("time.thread_time", lambda: 0.0)
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    experiment = Experiment(Scenario(SMALL), [Entry("iterative-imputer", {"max_iter": 1})])
    assert experiment.table(filter(None, experiment.steps()))["seconds"].item() > 0
