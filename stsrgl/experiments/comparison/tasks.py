"""What methods are compared on: the three tasks and their measures."""

from dataclasses import dataclass

import numpy as np

from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.scores import (
    Rule,
    graph_scores,
    scored_laplacian,
    scored_transition,
    signal_scores,
)
from stsrgl.problem import Estimand
from stsrgl.result import Fit


@dataclass(frozen=True)
class Measure:
    label: str
    meaning: str
    better: int = 0  # 1 where higher is better, −1 where lower is

    @property
    def directed_label(self) -> str:
        return self.label + {1: ", higher is better", -1: ", lower is better", 0: ""}[self.better]


MEASURES = {
    "mae": Measure("Error", "Mean absolute error on the hidden cells, in the data's units.", -1),
    "snr": Measure("SNR (dB)", "Signal over error, in all cells of the standardised table.", 1),
    "nmse": Measure("NMSE", "Squared error over squared signal, averaged over the steps.", -1),
    "f_score": Measure("F-score", "1 when exactly the true links are found, 0 when none is.", 1),
    "relerr": Measure("RelErr", "Distance from the true matrix, as a share of its size.", -1),
    "links": Measure("Links", "Edges or arrows between sensors that are strong enough to count."),
    "seconds": Measure("CPU time (s)", "Processor time of the scored fit, without its tuning.", -1),
}


@dataclass(frozen=True)
class Task:
    title: str
    output: Estimand
    measures: tuple[str, ...]


TASKS = {
    "fill": Task("Fill gaps", "signal", ("mae", "snr", "nmse")),
    "undirected": Task("Undirected graph", "laplacian", ("f_score", "relerr", "links")),
    "directed": Task("Directed graph", "transition", ("f_score", "relerr", "links")),
}


def score(task: Task, fit: Fit, dataset: Dataset, damaged: Damaged, rule: Rule) -> dict[str, float]:
    """The task's measures; those that need a true graph are left out where none is known."""
    if task.output == "signal":
        return signal_scores(fit, damaged)
    if task.output == "laplacian":
        links = np.triu(scored_laplacian(fit.laplacian.to_numpy(), rule), 1)
    else:
        matrix = scored_transition(fit.transition.to_numpy(), rule)
        links = matrix - np.diag(np.diag(matrix))
    known = graph_scores(fit, dataset, rule)
    names = {"f_score": f"{task.output}_f", "relerr": f"{task.output}_relerr"}
    scores = {name: known[source] for name, source in names.items() if source in known}
    return {**scores, "links": int(np.count_nonzero(links))}
