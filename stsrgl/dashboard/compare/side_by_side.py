"""One run of each method: a table of scores, and the fills or graphs beside each other."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.compare import linked
from stsrgl.dashboard.compare.choices import Plan
from stsrgl.dashboard.compare.tally import Tally, download, show_failures, show_scores, tallies
from stsrgl.dashboard.text import number, plain
from stsrgl.experiments.comparison import Experiment, Outcome
from stsrgl.experiments.comparison.experiment import changed_settings
from stsrgl.experiments.comparison.tasks import MEASURES, TASKS
from stsrgl.figures import graphs
from stsrgl.figures.comparison import fills_figure
from stsrgl.figures.places import place
from stsrgl.result import Fit

_SLOT, _FINISHED = "compare.side by side", "compare.finished"
_STEPS_SHOWN = 150


def side_by_side(plan: Plan) -> None:
    experiment = Experiment(plan.scenario, list(plan.entries.values()), plan.task)
    # Adding or changing one method does not rerun the others.
    finished: dict = state.remembered(_FINISHED, plan.key, dict)
    for stale in finished.keys() - plan.entries.keys():
        del finished[stale]
    work = partial(tallies, experiment, tuple(finished.values()))
    job = jobs.start(_SLOT, (plan.key, *plan.entries), work, public=plan.public)
    tally: Tally | None = None

    def redraw_on_news(job: jobs.Job) -> None:
        """Only on later ticks: cutting the page's own run short would drop what it has drawn."""
        if tally and len(job.latest.outcomes) > len(tally.outcomes):
            st.rerun()

    jobs.follow(job, redraw_on_news, progress=Tally.progress)
    tally = job.latest or Tally(experiment)
    by_label = {each.label: each for each in tally.outcomes}
    arrived = {key: by_label[e.label] for key, e in plan.entries.items() if e.label in by_label}
    finished.update(arrived)
    if arrived:
        _scores(tally, plan)
        if fits := {each.label: each.fit for each in arrived.values() if each.fit is not None}:
            (_fills if plan.task == "fill" else _graphs)(fits, plan)
        download(tally, "comparison")


def _scores(tally: Tally, plan: Plan) -> None:
    table, lead = tally.table, TASKS[plan.task].measures[0]
    ranked = table[table["error"] == ""].sort_values(lead, ascending=MEASURES[lead].better < 0)
    if len(ranked):
        told = {each.label: _told(each) for each in tally.outcomes}
        ranked = ranked.assign(settings=ranked["method"].map(told))
        changed = "What tuning or you changed from the defaults, or else what the method chose."
        show_scores(ranked, settings=st.column_config.TextColumn("Settings", help=changed))
        so_far = " Other methods have yet to finish." * (len(table) < len(plan.entries))
        st.caption(plain(_reading(ranked.iloc[0], plan) + so_far))
    show_failures(table)


def _told(outcome: Outcome) -> str:
    """The settings in short; the download has every digit."""
    changed = [
        f"{name}={number(value) if isinstance(value, float) else value}"
        for name, value in changed_settings(outcome).items()
    ]
    chose = outcome.used not in (None, outcome.settings)
    return "Chose " * chose + ", ".join(changed) or "Defaults"


def _reading(best: pd.Series, plan: Plan) -> str:
    if plan.task == "fill":
        if pd.isna(best["mae"]):
            return "No reading is hidden, so fills cannot be scored. Lower the sampling rate."
        error = f"{number(best['mae'])} {plan.dataset.unit}".strip()
        return f"Closest on the hidden readings: {best['method']}, off by {error} on average."
    rule = "Links under 5% of the largest are not counted."
    if pd.isna(best["f_score"]):
        return f"To score these graphs, upload a known graph or choose synthetic data. {rule}"
    return f"Closest to the known graph: {best['method']}, F-score {best['f_score']:.2f}. {rule}"


def _fills(fits: dict[str, Fit], plan: Plan) -> None:
    damaged = state.damaged()
    columns, steps = damaged.table.columns, len(damaged.table)
    labels = graphs.sensor_labels(columns, plan.dataset.nodes)
    left, right = st.columns(2)
    sensor = left.selectbox("Sensor", range(len(columns)), format_func=labels.__getitem__)
    first = 0
    if steps > _STEPS_SHOWN:
        first = right.slider(f"{_STEPS_SHOWN} rows, from row", 1, steps - _STEPS_SHOWN + 1) - 1
    cells = slice(first, first + _STEPS_SHOWN), sensor
    fills = {label: fit.filled.iloc[cells] for label, fit in fits.items()}
    figure = fills_figure(damaged.truth.iloc[cells], damaged.table.iloc[cells], fills)
    chart(figure, "compare.fills")


def _graphs(fits: dict[str, Fit], plan: Plan) -> None:
    output, nodes = TASKS[plan.task].output, plan.dataset.nodes
    known = getattr(plan.dataset, output)
    matrices = {} if known is None else {"Known graph": known}
    matrices |= {label: getattr(fit, output) for label, fit in fits.items()}
    left, right = st.columns(2, vertical_alignment="bottom")
    with right:
        heat = linked.switch("Heat maps", "heat")
    per_node = left.slider("Strongest links drawn per node", 1, 10, 2, disabled=heat)
    draw: Callable = partial(graphs.matrix_figure, laplacian=output == "laplacian")
    if not heat:
        reference = next(iter(matrices.values()))
        places = state.remembered("compare.places", plan.key, lambda: place(reference, nodes))
        network = graphs.undirected_figure if output == "laplacian" else graphs.directed_figure
        draw = partial(network, nodes=nodes, places=places, per_node=per_node)
    for position, (label, matrix) in enumerate(matrices.items()):
        if position % 2 == 0:
            row = st.columns(2)
        with row[position % 2]:
            st.markdown(f"**{plain(label)}**")
            chart(draw(matrix, height=320), key=f"compare.graph.{label}")
