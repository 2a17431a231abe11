"""Lesson 3: Algorithm 1, one block at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from stsrgl.data.damage import Damage
from stsrgl.figures import theme
from stsrgl.intake.layout import Layout
from stsrgl.lessons.board import Board
from stsrgl.lessons.charts import (
    blank,
    both_graphs,
    series_of,
)
from stsrgl.lessons.demo import MIDWEST, STATIONS, Demo, Stepwise, drawn, scene_on, tuned
from stsrgl.lessons.verdicts import amount
from stsrgl.methods.bsum import BsumSettings
from stsrgl.methods.registry import find_method
from stsrgl.problem import Estimand, Scaling, Snapshot
from stsrgl.result import Fit
from stsrgl.solvers.algebra import laplacian_of
from stsrgl.solvers.bsum import Penalties, iterate, starting_weights

BLOCKS: tuple[Estimand, ...] = ("signal", "transition", "laplacian")
ROUNDS = 20
# At the paper's σ of 0.1 the fills move too slowly to watch.
_SETTINGS = BsumSettings("bsum", noise=0.3, alpha1=5.0)
SCENE = scene_on(
    STATIONS, _SETTINGS, Damage(sampling_rate=0.7), rows=(0, 120), sensors=tuple(MIDWEST)
)
_LETTERS = {"signal": "X", "transition": "A", "laplacian": "w"}
_STATION, _SHOWN_ROWS = "USW00094989", (0, 45)
_OBJECTIVE = (
    r"\begin{aligned} f = {} & \tfrac{1}{\sigma^2}\|Y - M \odot X\|^2"
    r" + \sum_t \varepsilon_t^\top L\,\varepsilon_t \\"
    r" & - T \log\det(L + J) + 2\alpha_0 \|L\|_{1,\text{off}} + 2\alpha_1 \|A\|_1 \end{aligned}"
)


@dataclass(frozen=True, eq=False)
class Step:
    """The state after one block's update. The start has no block, and is round 0."""

    round: int
    block: Estimand | None
    objective: float
    demo: Demo  # its scene stops at the end of this round


def block_steps() -> Stepwise[list[Step]]:
    dataset, damaged = drawn(SCENE)
    scaling = Scaling.of(damaged.table, standardize=True)
    readings = scaling.problem(damaged.table).readings
    penalties = Penalties(_SETTINGS.noise, _SETTINGS.alpha0, _SETTINGS.alpha1, _SETTINGS.tau)
    zeros, no_arrows = np.nan_to_num(readings), np.zeros((readings.shape[1],) * 2)

    def updated(state: Snapshot, blocks: Collection[Estimand]) -> Snapshot:
        after = next(iterate(readings, penalties, blocks, no_arrows, state))
        moved = {name: getattr(after, name) for name in ("signal", "transitions", "laplacian")}
        changes = {name: value for name, value in moved.items() if value is not None}
        return replace(state, objective=after.objective, **changes)

    def step(number: int, block: Estimand | None, state: Snapshot) -> Step:
        assert state.objective is not None
        scene = tuned(SCENE, max_iter=max(number, 1))
        layout, settings = Layout.plain(damaged.table), scene.settings
        fit = Fit(layout, find_method("bsum"), settings, settings, scaling, state)
        return Step(number, block, state.objective, Demo(scene, dataset, damaged, fit))

    state = Snapshot(0, zeros, laplacian_of(starting_weights(zeros)), no_arrows[None])
    steps = [step(0, None, updated(state, ()))]
    for number in range(1, ROUNDS + 1):
        for block in BLOCKS:
            state = updated(state, [block])
            steps.append(step(number, block, state))
        yield number / ROUNDS
    return steps


def savings(steps: list[Step]) -> dict[Estimand, float]:
    """How much each block has taken off the objective over these steps."""
    saved = dict.fromkeys(BLOCKS, 0.0)
    for before, after in pairwise(steps):
        assert after.block is not None
        saved[after.block] += before.objective - after.objective
    return saved


def show(board: Board) -> None:
    board.explain(
        "The paper looks for the signal $X$, the arrows $A$ and the edge weights $w$ that make one "
        "objective small. Here $M$ marks the readings $Y$, $\\varepsilon_t = x_t - A x_{t-1}$, and "
        "every entry of $J$ is $1/n$.",
        _OBJECTIVE,
        "With two blocks held still, $f$ is convex in the third. So Algorithm 1 takes turns. Each "
        "update minimises a simple bound that touches $f$ from above, and therefore cannot raise "
        "it.",
    )
    moves = [f"Update {_LETTERS[block]}" for block in BLOCKS] * ROUNDS
    at = board.stepper("Block updates done", "step", [*moves, "Back to the start"], len(BLOCKS))
    if not (steps := board.result(block_steps)):
        return
    step = steps[at]
    board.report(findings(steps[: at + 1]))
    board.row(
        (
            f"**The signal** $X$ at {MIDWEST[_STATION]}, °C",
            series_of(step.demo, _STATION, _SHOWN_ROWS, 220),
        ),
        ("**The objective** $f$", _staircase_figure([each.objective for each in steps], at, 220)),
    )
    board.row(*both_graphs(step.demo, 200))
    board.link(step.demo.repeatable)
    board.credit(step.demo.dataset)
    if step.block != BLOCKS[-1]:
        board.footnote(f"Explore shows whole rounds, and stops after round {step.round or 1}.")


def findings(steps: list[Step]) -> str:
    """What the last of these steps did, and all of them together."""
    now = steps[-1]
    if now.block is None:
        return (
            "**The start.** Each gap holds its sensor's mean, which is off by "
            f"{now.demo.error:.2f} °C. There are {amount(now.demo.arrows, 'arrow')}, and "
            f"the inverse covariance suggests {amount(now.demo.edges, 'edge')}. The objective "
            f"is {now.objective:,.0f}."
        )
    before, after = steps[-2].demo, now.demo
    what = {
        "signal": "A gradient step pulls the fills towards what the graphs expect. Their error "
        f"goes from {before.error:.2f} to {after.error:.2f} °C.",
        "transition": "A gradient step, and then small entries are set to zero. That leaves "
        f"{amount(after.arrows, 'arrow')}, after {before.arrows}.",
        "laplacian": "Each weight is multiplied by a factor, so a zero stays zero. The total goes "
        f"from {before.total_weight:.2f} to {after.total_weight:.2f}.",
    }[now.block]
    saved = savings(steps)
    shares = ", ".join(f"${_LETTERS[block]}$ gave {saved[block]:,.0f}" for block in BLOCKS)
    rises = sum(new.objective > old.objective for old, new in pairwise(steps))
    return (
        f"**Round {now.round}, block ${_LETTERS[now.block]}$.** {what}\n\n"
        f"The objective has gone from {steps[0].objective:,.0f} to **{now.objective:,.0f}**, with "
        f"{amount(rises, 'rise')} on the way. Of that fall, {shares}."
    )


def _staircase_figure(objectives: Sequence[float], at: int, height: int) -> go.Figure:
    """The objective after every block update, with each drop in its block's colour."""
    values = np.asarray(objectives)
    figure = blank(height, margin={"t": 30}, hovermode="closest")
    for block, (name, colour) in enumerate(
        [("X", theme.BLUE), ("A", theme.ORANGE), ("w", theme.GREEN)]
    ):
        after = np.arange(block + 1, len(values), 3)
        figure.add_bar(
            x=after,
            y=values[after - 1] - values[after],
            base=values[after],
            name=name,
            marker={"color": colour, "line": {"color": colour, "width": 1.5}},
            marker_opacity=np.where(after <= at, 1.0, 0.4),
            width=0.8,
            hovertemplate=f"{name} brings it to %{{base:,.0f}}<extra></extra>",
        )
    ring = {"symbol": "circle-open", "size": 14, "color": theme.PINK, "line": {"width": 3}}
    line = {"color": theme.translucent(theme.GREY, 0.6), "width": 1.5}
    figure.add_scatter(y=values, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    figure.add_scatter(x=[at], y=[values[at]], mode="markers", marker=ring, showlegend=False)
    figure.update_xaxes(title={"text": "block updates", "standoff": 4}, showgrid=False)
    return figure.update_layout(barmode="overlay")
