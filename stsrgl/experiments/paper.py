"""The paper's Table II and figures 1 to 17, each as the experiments behind it."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import read_folder, sample, sample_folders
from stsrgl.data.synthetic import Synthetic
from stsrgl.errors import InputError
from stsrgl.experiments.comparison import Entry, Experiment, Scenario
from stsrgl.experiments.comparison.experiment import DEFAULT_VALUES

PAPER_RUNS, QUICK_RUNS = 50, 2
_QUICK_SENSORS, _QUICK_STEPS = 30, 240

_RIVALS = {
    "undirected": ("cgl", "gsp-log", "gsp-l2", "gle-mm", "ngl", "gl-lrss"),
    "directed": ("jisg", "tiso", "tirso", "var"),
    "fill": ("softimpute", "jisg", "tvgs", "graph-tikhonov"),
}
_VARIANTS = {
    "undirected": ("bsum-l",),
    "directed": ("bsum-a",),
    "fill": ("bsum-x", "bsum-x-identity"),
}
_AS_PUBLISHED = {"standardize": False}  # the tables are standardised before they are damaged
_TABLE_FAMILIES = {"barabasi-albert": "Barabási–Albert", "erdos-renyi": "Erdős–Rényi", "knn": "kNN"}
# The paper's tables: how many rows it uses, and the bundled sample that can stand in.
_REAL_TABLES = {
    "us_temperature": (450, "us_stations_2025"),
    "pm25_california": (300, "pm10_germany_2003"),
}
_GRAPHS = ("undirected", "directed")


@dataclass(frozen=True)
class Study:
    """One table or figure. It has a row of panels for each task and each source."""

    title: str
    tasks: tuple[str, ...]
    parameter: str | None = None
    sources: tuple[str, ...] = ("block",)  # graph families, or keys of _REAL_TABLES
    measures: tuple[str, ...] = ()  # the paper's two for the task, unless given
    trace: bool = False

    @property
    def shown(self) -> tuple[str, ...]:
        return self.measures or (("snr", "nmse") if "fill" in self.tasks else ("f_score", "relerr"))


def _against_damage(first: int, subject: str, task: str, source: str = "block") -> dict[str, Study]:
    """The paper's pairs of figures: against noise, then against the sampling rate."""
    axes = {"noise_variance": "noise", "sampling_rate": "the sampling rate"}
    return {
        f"fig{number}": Study(f"{subject} against {axes[parameter]}", (task,), parameter, (source,))
        for number, parameter in enumerate(axes, start=first)
    }


STUDIES = {
    "table2": Study("L on three graph families", ("undirected",), None, tuple(_TABLE_FAMILIES)),
    **_against_damage(1, "L", "undirected"),
    "fig3": Study("Error of L and A against CPU time", _GRAPHS, measures=("relerr",), trace=True),
    **_against_damage(4, "A", "directed"),
    **_against_damage(6, "Recovery", "fill"),
    "fig8": Study("L against T/n", ("undirected",), "steps_per_sensor"),
    "fig9": Study("A against T/n", ("directed",), "steps_per_sensor"),
    "fig10": Study("CPU time against T/n", _GRAPHS, "steps_per_sensor", measures=("seconds",)),
    "fig11": Study("L against α0 / T", ("undirected",), "alpha0"),
    "fig12": Study("A against α1", ("directed",), "alpha1"),
    "fig13": Study("L and A against τ", _GRAPHS, "tau"),
    **_against_damage(14, "Recovery of temperatures", "fill", "us_temperature"),
    **_against_damage(16, "Recovery of particulate matter", "fill", "pm25_california"),
}


@dataclass(frozen=True, eq=False)
class Part:
    """One experiment of a study. Studies that need the same experiment get the same Part."""

    data: str  # what it runs on, in words
    experiment: Experiment


class Reproduction:
    """Turns studies into experiments, at the paper's size or, with `quick`, a small one."""

    def __init__(self, runs: int | None = None, quick: bool = False, data: Path | None = None):
        self.runs = (QUICK_RUNS if quick else PAPER_RUNS) if runs is None else runs
        self.quick, self.data = quick, data
        self._folders = sample_folders(data)
        self._part = cache(self._plan)

    def parts(self, study: Study) -> list[Part]:
        return [
            self._part(task, source, study.parameter, study.trace)
            for task in study.tasks
            for source in study.sources
        ]

    def _plan(self, task: str, source: str, parameter: str | None, trace: bool) -> Part:
        table, described = self._real(source) if source in _REAL_TABLES else self._synthetic(source)
        scenario = Scenario(table, equal_rows=True, rule="paper")
        values = () if parameter is None else DEFAULT_VALUES[parameter]
        experiment = Experiment(
            scenario,
            _entries(task, parameter),
            task,
            parameter,
            values[::3] if self.quick else values,
            runs=1 if trace else self.runs,
            criterion="snr" if task == "fill" else None,
            trace=trace,
        )
        return Part(described, experiment)

    def _synthetic(self, family: str) -> tuple[Synthetic, str]:
        small = {"sensors": _QUICK_SENSORS, "steps": _QUICK_STEPS} if self.quick else {}
        recipe = Synthetic(family).replace(**small)
        return recipe, f"{_TABLE_FAMILIES.get(family, 'Block model')}, n = {recipe.sensors}"

    def _real(self, name: str) -> tuple[Dataset, str]:
        rows, stand_in = _REAL_TABLES[name]
        if name in self._folders:
            dataset, described = read_folder(self._folders[name]).subset(slice(rows)), name
        elif self.data is None:
            dataset = sample(stand_in)
            described = f"The bundled {stand_in} in place of the paper's table"
        else:
            raise InputError(
                f"{self.data} has no {name}/values.csv. Without --data, a bundled sample stands in."
            )
        if self.quick:
            sensors = list(dataset.values.columns[:_QUICK_SENSORS])
            dataset = dataset.subset(slice(_QUICK_STEPS), sensors)
        values = dataset.values.loc[:, dataset.values.std() > 0]
        standardised = (values - values.mean()) / values.std(ddof=0)
        steps, count = values.shape
        return replace(dataset, values=standardised), f"{described} ({count} × {steps})"


def _entries(task: str, parameter: str | None) -> list[Entry]:
    published = Entry("bsum", _AS_PUBLISHED, tune=False, label="STSRGL")
    if parameter in ("alpha0", "alpha1", "tau"):
        return [published]
    return [
        *map(Entry, _RIVALS[task]),
        *(Entry(name, _AS_PUBLISHED, tune=False) for name in _VARIANTS[task]),
        published,
        replace(published, tune=True, label="STSRGL, tuned"),
        Entry("em", label="Default estimator"),
    ]
