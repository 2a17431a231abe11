"""Lesson 8: false links, and what a chance means."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.figures import theme
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import blank, curves_figure, marked_figure, places_of
from stsrgl.lessons.demo import Demo, Stepwise, run, scene_on, tuned
from stsrgl.lessons.verdicts import amount

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
SCENE = scene_on(
    Synthetic("knn", 60, 150), configure("em", structure="laplacian"), Damage(sampling_rate=1.0)
)
_BINS = (0, 0.25, 0.5, 0.75, 0.95, 1)
_SURPRISING = 2  # standard deviations of the count of false edges


@dataclass(frozen=True, eq=False)
class Chances:
    demo: Demo
    edges: pd.DataFrame  # every candidate, with whether it is `real`

    def at(self, share: float) -> Demo:
        scene, fit = tuned(self.demo.scene, false_share=share), self.demo.fit
        return replace(self.demo, scene=scene, fit=fit.with_false_share(share))

    def drawn(self, share: float) -> pd.DataFrame:
        return self.edges.merge(self.at(share).fit.edges[["source", "target"]])

    @property
    def by_chance(self) -> pd.DataFrame:
        """For each range of chances, their mean and the share of those edges that are real."""
        bins = self.edges.groupby(pd.cut(self.edges["chance"], _BINS), observed=True)
        return bins[["chance", "real"]].mean().assign(count=bins.size())


def chances() -> Stepwise[Chances]:
    demo = yield from run(SCENE)
    edges, sensors = demo.fit.with_false_share(1).edges, demo.dataset.values.columns
    ends = tuple(sensors.get_indexer(edges[end]) for end in ("source", "target"))
    return Chances(demo, edges.assign(real=demo.true_weights[ends] > 0))


def show(board: Board) -> None:
    board.explain(
        "With many pairs and few steps, some pairs look linked by luck. So EM gives each link a "
        "**chance** $c$ of being real: of all links with a chance of 70%, seven in ten should be. "
        "It then draws the likeliest $k$, as many as keep",
        r"\text{expected false share} = \frac{1}{k} \sum_{i=1}^{k} (1 - c_i)",
        "within the share that you accept. That is a promise about the list, and about no single "
        "link. Asking for fewer false links means missing more true ones.",
    )
    share = board.dial("Share of false links accepted", "share", SHARES, 0.1)
    if not (result := board.result(chances)):
        return
    board.report(findings(result, share))
    demo = result.at(share)
    graph = marked_figure(demo, places_of(demo), 250, every=True)
    board.row(("**The edges drawn**, against the true graph", graph))
    false = pd.Series({each: 1 - result.drawn(each)["real"].mean() for each in SHARES})
    curves = {"turned out false": false, "accepted": pd.Series(SHARES, SHARES)}
    board.row(
        ("**False edges**, as a share", curves_figure(curves, "share accepted", 185, at=share)),
        ("**Real edges**, by their chance", _calibration_figure(result.by_chance, 185)),
    )
    board.link(demo.repeatable)


def findings(result: Chances, share: float) -> str:
    drawn, true = result.drawn(share), np.count_nonzero(result.demo.true_weights) // 2
    real, expected = int(drawn["real"].sum()), (1 - drawn["chance"]).sum()
    verdict, surprise = "", (len(drawn) - real - expected) / np.sqrt(max(expected, 1))
    if abs(surprise) > _SURPRISING:
        verdict = f" Here the chances are too {'bold' if surprise > 0 else 'cautious'}."
    return (
        f"Accepting {share:.0%}, the fit draws {amount(len(drawn), 'edge')}. Their chances say "
        f"to expect **{expected:.0f} false**, and there are **{len(drawn) - real}**.{verdict} It "
        f"finds **{real}** of the {true} true edges."
    )


def _calibration_figure(bins: pd.DataFrame, height: int) -> go.Figure:
    """Dots on the dotted line are chances that kept their word."""
    axis = {"tickformat": ".0%", "range": [-0.05, 1.08], "dtick": 0.5}
    figure = blank(height, showlegend=False, margin={"t": 8})
    line = {"color": theme.GREY, "dash": "dot"}
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=line, hoverinfo="skip")
    figure.add_scatter(
        x=bins["chance"],
        y=bins["real"],
        customdata=bins["count"],
        mode="markers",
        marker={"size": 12, "color": theme.BLUE},
        hovertemplate="%{y:.0%} of %{customdata} are real<extra></extra>",
    )
    return figure.update_xaxes(title={"text": "chance", "standoff": 4}, **axis).update_yaxes(axis)
