"""Lesson 3: Algorithm 1, one block at a time."""

from itertools import pairwise

import streamlit as st

from stsrgl.dashboard.learn.board import Board
from stsrgl.dashboard.learn.panels import both_graphs, series_of
from stsrgl.dashboard.learn.phrases import counted
from stsrgl.experiments.lessons.blocks import BLOCKS, ROUNDS, Step, block_steps, savings
from stsrgl.experiments.lessons.setup import MIDWEST
from stsrgl.figures.lessons import staircase_figure

_LAST = ROUNDS * len(BLOCKS)
_LETTERS = {"signal": "X", "transition": "A", "laplacian": "w"}
_STATION, _SHOWN_ROWS = "USW00094989", (0, 45)
_OBJECTIVE = (
    r"\begin{aligned} f = {} & \tfrac{1}{\sigma^2}\|Y - M \odot X\|^2"
    r" + \sum_t \varepsilon_t^\top L\,\varepsilon_t \\"
    r" & - T \log\det(L + J) + 2\alpha_0 \|L\|_{1,\text{off}} + 2\alpha_1 \|A\|_1 \end{aligned}"
)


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
    at = board.controls.slider("Block updates done", 0, _LAST, 3, key="step", bind="query-params")
    board.controls.button(
        f"Update {_LETTERS[BLOCKS[at % len(BLOCKS)]]}" if at < _LAST else "Back to the start",
        type="primary",
        on_click=lambda: st.session_state.update(step=(st.session_state["step"] + 1) % (_LAST + 1)),
        key="learn.next block",
        width=150,
    )
    if not (steps := board.result(block_steps)):
        return
    step = steps[at]
    board.report(findings(steps[: at + 1]))
    board.row(
        (
            f"**The signal** $X$ at {MIDWEST[_STATION]}, °C",
            series_of(step.outcome, _STATION, _SHOWN_ROWS, 220),
        ),
        ("**The objective** $f$", staircase_figure([each.objective for each in steps], at, 220)),
    )
    board.row(*both_graphs(step.outcome, 200))
    board.link(step.outcome.repeatable)
    board.credit(step.outcome.dataset)
    if step.block != BLOCKS[-1]:
        board.links.caption(f"Explore shows whole rounds, and stops after round {step.round or 1}.")


def findings(steps: list[Step]) -> str:
    """What the last of these steps did, and all of them together."""
    now = steps[-1]
    if now.block is None:
        return (
            "**The start.** Each gap holds its sensor's mean, which is off by "
            f"{now.outcome.error:.2f} °C. There are {counted(now.outcome.arrows, 'arrow')}, and "
            f"the inverse covariance suggests {counted(now.outcome.edges, 'edge')}. The objective "
            f"is {now.objective:,.0f}."
        )
    before, after = steps[-2].outcome, now.outcome
    what = {
        "signal": "A gradient step pulls the fills towards what the graphs expect. Their error "
        f"goes from {before.error:.2f} to {after.error:.2f} °C.",
        "transition": "A gradient step, and then small entries are set to zero. That leaves "
        f"{counted(after.arrows, 'arrow')}, after {before.arrows}.",
        "laplacian": "Each weight is multiplied by a factor, so a zero stays zero. The total goes "
        f"from {before.total_weight:.2f} to {after.total_weight:.2f}.",
    }[now.block]
    saved = savings(steps)
    shares = ", ".join(f"${_LETTERS[block]}$ gave {saved[block]:,.0f}" for block in BLOCKS)
    rises = sum(new.objective > old.objective for old, new in pairwise(steps))
    return (
        f"**Round {now.round}, block ${_LETTERS[now.block]}$.** {what}\n\n"
        f"The objective has gone from {steps[0].objective:,.0f} to **{now.objective:,.0f}**, with "
        f"{counted(rises, 'rise')} on the way. Of that fall, {shares}."
    )
