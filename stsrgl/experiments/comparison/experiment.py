"""Methods × values × runs: plan the trials, run them, and tabulate what has finished."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stsrgl.errors import InputError
from stsrgl.experiments.comparison.scenario import DATA_PARAMETERS, MAX_RUNS, Scenario
from stsrgl.experiments.comparison.tasks import MEASURES, TASKS
from stsrgl.experiments.comparison.trial import Entry, Outcome, Trial
from stsrgl.methods.registry import find_method
from stsrgl.parallel import run_jobs
from stsrgl.settings import Setting

RUNS = Setting("runs", 1, "Runs", "Seeds to average over.", int, 1, MAX_RUNS)

PARAMETER_LABELS = {
    "noise_variance": "Noise variance",
    "sampling_rate": "Sampling rate",
    "steps_per_sensor": "Steps per sensor T/n",
    "alpha0": "Edge penalty α0",
    "alpha1": "Arrow penalty α1",
    "tau": "Damping τ",
}
DEFAULT_VALUES: dict[str, tuple[float, ...]] = {
    "noise_variance": (0.01, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
    "sampling_rate": (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    "steps_per_sensor": (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0),
    "alpha0": (0.001, 0.003, 0.01, 0.1, 0.3, 1.0, 10.0),
    "alpha1": (1.0, 3.0, 10.0, 20.0, 50.0, 100.0, 300.0),
    "tau": (0.1, 1.0, 10.0, 50.0, 200.0, 1000.0, 10_000.0),
}

Runner = Callable[[Sequence[Trial]], Iterable[Outcome | None]]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Compare `methods` on a `task`: once, or at each of the `values` of a `parameter`.

    `parameter` is one of DATA_PARAMETERS, or a setting of at least one of the methods.
    `criterion` is the measure that tuning optimises; the task's first by default. On a table's
    own readings it is always the error on hidden cells.
    `trace` adds rows for the iterations before the last, to show how each method converges.
    """

    scenario: Scenario
    methods: Sequence[str | Entry]
    task: str = "fill"
    parameter: str | None = None
    values: Sequence[float] = ()
    runs: int = 1
    criterion: str | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "runs", RUNS.check(self.runs))
        object.__setattr__(self, "values", tuple(sorted(set(self.values))))
        if self.task not in TASKS:
            raise InputError(f"task must be one of {', '.join(TASKS)}, not {self.task!r}.")
        task, labels = TASKS[self.task], [entry.label for entry in self.entries]
        if not labels or len(set(labels)) < len(labels):
            raise InputError("Choose at least one method, and give a repeated one its own label.")
        for entry in self.entries:
            if task.output not in find_method(entry.method).outputs:
                raise InputError(f'Method "{entry.method}" cannot do the task "{self.task}".')
        if self.criterion not in (None, *task.measures):
            raise InputError(f"criterion must be one of {', '.join(task.measures)}.")
        if (self.parameter is None) == bool(self.values):
            raise InputError("A sweep needs both a parameter and its values.")
        if self.parameter is not None and not any(map(self._varies, self.entries)):
            raise InputError(f"None of these methods has the setting {self.parameter}.")
        self._first_runs()  # refuses values that are out of range before any work starts

    @property
    def entries(self) -> list[Entry]:
        return [Entry(each) if isinstance(each, str) else each for each in self.methods]

    @property
    def total(self) -> int:
        """The number of outcomes of the whole experiment."""
        return len(self.methods) * max(len(self.values), 1) * self.runs

    def run(self) -> pd.DataFrame:
        """Run everything and return the table."""
        return self.table(self.outcomes())

    def outcomes(self) -> Generator[Outcome, None, None]:
        """Outcomes as they finish, in parallel. Stop iterating to cancel."""
        return (each for each in self._through(_in_parallel) if each is not None)

    def steps(self) -> Iterator[Outcome | None]:
        """The same outcomes in this thread, with None after each iteration of a solver."""
        return self._through(lambda trials: (step for each in trials for step in each.steps()))

    def table(self, outcomes: Iterable[Outcome]) -> pd.DataFrame:
        """One row per outcome, in an order that does not depend on which finished first."""
        place = {entry.label: number for number, entry in enumerate(self.entries)}
        ordered = sorted(outcomes, key=lambda each: (place[each.label], each.value or 0, each.run))
        swept = [self.parameter] if self.parameter else []
        rows = [
            {
                "method": each.label,
                **dict.fromkeys(swept, each.value),
                "run": each.run,
                **scores,
                "settings": ", ".join(f"{k}={v!r}" for k, v in changed_settings(each).items()),
                "error": each.error,
            }
            for each in ordered
            for scores in (*each.path, each.scores)
        ]
        measures = [*TASKS[self.task].measures, "seconds"]
        table = pd.DataFrame(
            rows, columns=["method", *swept, "run", *measures, "settings", "error"]
        )
        return table.astype(dict.fromkeys(measures, float))

    def _through(self, runner: Runner) -> Iterator[Outcome | None]:
        first_runs = {(each.entry.label, each.value): each for each in self._first_runs()}
        output = TASKS[self.task].output
        for outcome in runner(list(first_runs.values())):
            yield from self._spread(outcome)
            # One run's visible readings are another's scored cells, so a choice made on them
            # cannot be carried over. A choice made on a synthetic draw can.
            if outcome is not None and not self.scenario.practises_on_own_readings(output):
                trial = first_runs[outcome.label, outcome.value]
                chosen = outcome.settings.to_dict()
                del chosen["method"]
                settled = replace(trial.entry, fixed=chosen, tune=False)
                first_runs[outcome.label, outcome.value] = replace(trial, entry=settled)
        later = [replace(each, run=n) for n in range(1, self.runs) for each in first_runs.values()]
        for outcome in runner(later):
            yield from self._spread(outcome)

    def _first_runs(self) -> list[Trial]:
        task = TASKS[self.task]
        criterion = self.criterion or task.measures[0]
        plain = [
            Trial(self.scenario, task, criterion, entry, trace=self.trace) for entry in self.entries
        ]
        if self.parameter is None:
            return [replace(trial, keep_fit=self.runs == 1) for trial in plain]
        varying = [trial for trial in plain if self._varies(trial.entry)]
        steady = [trial for trial in plain if trial not in varying]
        return steady + [_at(each, self.parameter, x) for x in self.values for each in varying]

    def _varies(self, entry: Entry) -> bool:
        declared = find_method(entry.method).defaults.declarations()
        return self.parameter in DATA_PARAMETERS or self.parameter in declared

    def _spread(self, outcome: Outcome | None) -> Sequence[Outcome | None]:
        """A method without the swept setting runs once, and stands at every value."""
        if outcome is None or outcome.value is not None or not self.values:
            return [outcome]
        return [replace(outcome, value=value) for value in self.values]


def summarise(table: pd.DataFrame, by: Sequence[str] = ("method",)) -> pd.DataFrame:
    """Each measure's mean over the runs that succeeded, its standard error (`_se`), and `runs`."""
    measures = [name for name in MEASURES if name in table]
    groups = table[table["error"] == ""].groupby(list(by), sort=False)[measures]
    parts = [groups.mean(), groups.sem().add_suffix("_se"), groups.size().rename("runs")]
    return pd.concat(parts, axis=1).reset_index()


def changed_settings(outcome: Outcome) -> dict[str, Any]:
    """What was fixed, tuned or chosen away from the method's defaults, as `stsrgl.fit` takes it."""
    settings = outcome.used or outcome.settings
    defaults = find_method(settings.method).defaults.to_dict()
    return {name: value for name, value in settings.to_dict().items() if value != defaults[name]}


def _in_parallel(trials: Sequence[Trial]) -> Iterator[Outcome]:
    return (outcome for _, outcome in run_jobs(Trial.outcome, trials)) if trials else iter(())


def _at(trial: Trial, parameter: str, value: float) -> Trial:
    if parameter in DATA_PARAMETERS:
        return replace(trial, value=value, scenario=trial.scenario.at(parameter, value))
    entry = replace(trial.entry, fixed={**trial.entry.fixed, parameter: value})
    return replace(trial, value=value, entry=entry)
