"""Beside a penalty's slider, on request: the error and the edge count along its range."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from stsrgl.dashboard import jobs, state, widgets
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.linear import corrects, stream_linear, without_correction
from stsrgl.experiments.scores import graph_scores, signal_scores
from stsrgl.figures import theme
from stsrgl.result import Fit
from stsrgl.settings import Setting, Settings

Points = tuple[dict[str, float], ...]

_POINTS = 7
_PANELS = {
    "Error on hidden readings": {"mae": ("error", theme.PINK)},
    "Count of": {"edges": ("edges", theme.GREEN), "arrows": ("arrows", theme.ORANGE)},
    "F-score of": {"laplacian_f": ("L", theme.GREEN), "transition_f": ("A", theme.ORANGE)},
}


def penalty_curve(setting: Setting, run: LiveRun | None) -> None:
    slot = f"curve.{setting.name}"
    meaning = f"Refit at {_POINTS} values of this penalty, with the other settings as they are."
    if not st.toggle(":small[Show its effect]", key=slot, help=meaning) or run is None:
        jobs.discard(slot)
        return
    settings = run.settings
    if settings is None:
        st.caption("This starts once the settings have been chosen.")
        return
    if corrects(settings):
        st.caption("These refits leave out the learned correction.")
    settings = without_correction(settings)
    stops = widgets.slider_stops(setting)
    values = [stops[at] for at in np.unique(np.linspace(0, len(stops) - 1, _POINTS).astype(int))]
    dataset, damaged, now = run.dataset, run.damaged, getattr(settings, setting.name)
    job = jobs.start(
        slot,
        (state.damaged_key(run.scene), settings.replace(**{setting.name: values[0]})),
        lambda: along(dataset, damaged, settings, setting.name, values),
        public=run.scene.public,
    )

    def draw(job: jobs.Job) -> None:
        if job.latest:
            figure = _figure(job.latest, setting, now)
            chart(figure, f"{slot}.chart", toolbar=False)

    jobs.follow(job, draw, progress=lambda done: (len(done) / len(values), "Refitting"))


def along(
    dataset: Dataset, damaged: Damaged, settings: Settings, name: str, values: list[float]
) -> Iterator[Points]:
    """The scores of a cold fit at each value so far, after every iteration."""
    points: Points = ()
    for value in values:
        for fit in stream_linear(damaged.table, settings.replace(**{name: value})):
            yield points
            last = fit
        scores = signal_scores(last, damaged) | graph_scores(last, dataset) | _counts(last)
        yield (points := (*points, {"value": value, **scores}))


def _counts(fit: Fit) -> dict[str, float]:
    counts: dict[str, float] = {}
    if fit.snapshot.has_edges:
        counts["edges"] = len(fit.edges)
    if fit.snapshot.has_arrows:
        pairs = fit.arrows.drop_duplicates(["source", "target"])
        counts["arrows"] = int((pairs.source != pairs.target).sum())
    return counts


def _figure(points: Points, setting: Setting, now: float) -> go.Figure:
    panels = {
        title: known
        for title, curves in _PANELS.items()
        if (known := {k: v for k, v in curves.items() if np.isfinite(points[0].get(k, np.nan))})
    }
    axes = theme.stacked(len(panels), gap=0.11)
    ends = np.log10(setting.slider_range) if setting.log else np.array(setting.slider_range)
    figure = theme.styled(
        height=30 + 85 * len(panels),
        margin={"l": 0, "r": 4, "t": 18, "b": 0},
        showlegend=False,
        dragmode=False,
        hovermode="x",
        xaxis={
            "type": "log" if setting.log else "linear",
            "range": ends + np.ptp(ends) * np.array([-0.03, 0.03]),
            "anchor": axes[-1][0],
            "dtick": 1 if setting.log and np.ptp(ends) >= 2 else None,
        },
    )
    cursor = {"color": theme.GREY, "dash": "dot", "width": 1.2}
    figure.add_shape(type="line", x0=now, x1=now, yref="paper", y0=0, y1=1, line=cursor)
    for (title, curves), (axis, key, domain) in zip(panels.items(), axes, strict=True):
        for (score, (name, colour)), symbol in zip(
            curves.items(), ("circle", "diamond"), strict=False
        ):
            figure.add_scatter(
                x=[point["value"] for point in points],
                y=[point[score] for point in points],
                name=name,
                yaxis=axis,
                mode="lines+markers",
                marker={"color": colour, "size": 5, "symbol": symbol},
                line={"width": 1.5},
            )
        if title.endswith(" of"):
            title += " " + ", ".join(theme.coloured(*look) for look in curves.values())
        figure.update_layout({key: {"domain": domain, "nticks": 4}})
        figure.add_annotation(theme.panel_title(title, domain[1]))
    return figure
