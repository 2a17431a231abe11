"""A run's objective, each block's change and the error, by iteration."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from stsrgl.figures import theme
from stsrgl.figures.theme import Spec
from stsrgl.result import Fit

History = Sequence[Mapping[str, Any]]

_BLOCKS = {
    "signal": ("X", theme.BLUE, "solid"),
    "laplacian": ("L", theme.GREEN, "5px,2px"),
    "transition": ("A", theme.ORANGE, "2px,2px"),
}


def convergence_figure(fit: Fit, height: int = 320) -> go.Figure:
    """The objective and each block's relative change."""
    traces, layout = convergence_spec(fit.trace)
    return theme.styled(height=height, **layout).add_traces([go.Scatter(each) for each in traces])


def convergence_spec(history: History, scores: History = ()) -> tuple[list[Spec], Spec]:
    """Traces and layout. Rows of `scores` have an iteration and `mae`, the hidden-cell error."""
    blocks = {name: look for name, look in _BLOCKS.items() if any(name in row for row in history)}
    key = " ".join(theme.coloured(letter, colour) for letter, colour, _ in blocks.values())
    panels = {
        "Objective": [_curve(history, "objective", "objective", theme.GREY, by_stage=True)],
        f"Relative change in {key}": [
            _curve(history, name, *look) for name, look in blocks.items()
        ],
        "Error on hidden readings": [_curve(scores, "mae", "error", theme.PINK)],
    }
    panels = {
        title: curves
        for title, curves in panels.items()
        if any(np.isfinite(curve["y"]).any() for curve in curves)
    }
    axes = theme.stacked(max(len(panels), 1), gap=0.11)
    traces: list[Spec] = []
    layout: Spec = {
        "xaxis": {
            "anchor": axes[-1][0],
            "showgrid": False,
            "rangemode": "tozero",
            "nticks": 6,
            "tickformat": "d",
            "dtick": 1 if len(history) < 6 else None,
        },
        "annotations": [],
        "showlegend": False,
        "hovermode": "x",
    }
    for (title, curves), (axis, name, domain) in zip(panels.items(), axes, strict=False):
        traces += [curve | {"yaxis": axis} for curve in curves]
        scale = {"type": "log", "tickformat": "~g"} if key and key in title else {}
        layout[name] = {"domain": domain, "nticks": 3, "tickfont": {"size": 10}, **scale}
        layout["annotations"].append(theme.panel_title(title, domain[1]))
    return traces, layout


def _curve(
    rows: History, column: str, name: str, colour: str, dash: str = "solid", by_stage: bool = False
) -> Spec:
    points = np.array([(row["iteration"], row.get(column)) for row in rows], dtype=float).reshape(
        -1, 2
    )
    if by_stage:  # objectives of different stages do not compare, so no line joins them
        turns = [at for at, (a, b) in enumerate(pairwise(rows), 1) if a["stage"] != b["stage"]]
        points = np.insert(points, turns, np.nan, axis=0)
    return {
        "name": name,
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "lines+markers" if len(points) < 15 else "lines",
        "marker": {"size": 4},
        "line": {"color": colour, "width": 1.6, "dash": dash},
        "hovertemplate": f"{name} %{{y:.4~g}}<extra></extra>",
    }
