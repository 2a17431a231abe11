"""The graphs over time for the browser: each period's, and how they differ from one period's."""

import numpy as np
import pandas as pd

from stsrgl.dashboard.live import networks
from stsrgl.dashboard.live.link_lists import numbered, weights_in
from stsrgl.experiments.over_time import SHORTEST_WINDOW, GraphsOverTime
from stsrgl.figures.edges import FALSE, MISSED, Edges, edges_of
from stsrgl.figures.series import time_axis
from stsrgl.figures.theme import Spec
from stsrgl.phrases import counted

_PARTS = (2, 4, 8, 16)  # of the table, that a window may be
_KINDS = ("edge", "arrow")


def windows_for(steps: int) -> list[int]:
    """The lengths on offer. A table that is too short gets one, and then the reason."""
    return sorted({max(steps // parts, SHORTEST_WINDOW) for parts in _PARTS}, reverse=True)


def periods(graphs: GraphsOverTime, index: pd.Index) -> list[Spec]:
    described, sensors = [], graphs.fit.table.columns
    for number, (first, stop) in enumerate(graphs.steps):
        lists = [
            numbered(each[each["period"] == number], sensors)
            for each in (graphs.edges, graphs.arrows)
        ]
        edges, arrows = (weights_in(each, len(sensors)) for each in lists)
        ends = index[[first, stop - 1]]
        described.append(
            {
                "label": " to ".join(ends.astype(str)),
                "span": time_axis(index)[0][[first, stop - 1]].tolist(),
                "graphs": networks.learned((edges, arrows), final=False, lists=lists),
            }
        )
    return described


def changes(graphs: GraphsOverTime, against: int) -> list[list[Spec]]:
    """Per period and per graph, the links that differ from those of the period `against`."""
    described, sensors = [], graphs.fit.table.columns
    for number in range(len(graphs.steps)):
        found = graphs.differences(against, number)
        described.append(
            [_differing(found[found["kind"] == kind], sensors, kind) for kind in _KINDS]
        )
    return described


def _differing(found: pd.DataFrame, sensors: pd.Index, kind: str) -> Spec:
    """The same links for each side, in one stroke where they are higher and another where lower."""
    links = numbered(found.rename(columns={"score": "weight"}), sensors)
    edges = edges_of(weights_in(links, len(sensors)), directed=kind == "arrow")
    sides = []
    for sign in (-1, 1):
        stroke = np.where(sign * edges.weight > 0, FALSE, MISSED)
        marked = Edges(edges.source, edges.target, sign * edges.weight, edges.rank, stroke)
        marks = [
            {"stroke": each, "text": f"{(stroke == each).sum():,} {words}"}
            for each, words in ((FALSE, "higher here"), (MISSED, "lower here"))
        ]
        sides.append(networks.packed(marked, final=False) | {"marks": marks})
    many = counted(len(edges), kind) if len(edges) else f"No single {kind}"
    verb = "differ" if len(edges) > 1 else "differs"
    return {"sides": sides, "text": f"{many} {verb} by more than chance."}
