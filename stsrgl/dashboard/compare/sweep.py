"""Vary one thing over several seeds, with curves that grow as results arrive."""

from functools import partial

import streamlit as st

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.compare import linked
from stsrgl.dashboard.compare.choices import Plan
from stsrgl.dashboard.compare.tally import Tally, download, show_failures, show_scores, tallies
from stsrgl.dashboard.notices import sentences
from stsrgl.data.synthetic import Synthetic
from stsrgl.errors import InputError
from stsrgl.experiments.comparison import Experiment, summarise
from stsrgl.experiments.comparison.experiment import DEFAULT_VALUES, PARAMETER_LABELS
from stsrgl.experiments.comparison.tasks import TASKS
from stsrgl.figures.comparison import Panel, scores_figure

_SLOT, _ASKED = "compare.sweep", "compare.sweep asked for"
_MOST_VALUES, _MOST_SEEDS = 12, 50


def sweep(plan: Plan) -> None:
    what, where, seeds, go = st.columns([3, 6, 2, 2], vertical_alignment="bottom")
    with what:
        parameter = linked.one_of(
            st.selectbox,
            "Vary",
            "vary",
            list(PARAMETER_LABELS)[1],
            options=list(PARAMETER_LABELS),
            format_func=PARAMETER_LABELS.__getitem__,
            help="A method that lacks the setting is drawn as a level line. Penalties have "
            "each method's own scale: Algorithm 1's α0 is the paper's α0 / T.",
        )
    with where:
        typed = _values(parameter, plan)
    with seeds:
        runs = linked.count("Seeds", "seeds", 3, _MOST_SEEDS)
    key = plan.key, *plan.entries, parameter, *typed, runs
    # Noted in a callback, since a value typed just before the click can restart the script.
    note_click = partial(st.session_state.update, {_ASKED: True})
    go.button("Run sweep", type="primary", width="stretch", on_click=note_click)
    if st.session_state.pop(_ASKED, False):
        with sentences():
            methods, values = list(plan.entries.values()), _numbers(typed, parameter)
            experiment = Experiment(plan.scenario, methods, plan.task, parameter, values, runs)
            jobs.start(_SLOT, key, partial(tallies, experiment), public=plan.public, again=True)
    job = jobs.current(_SLOT)
    if job is None:
        st.info(
            "A sweep repeats the comparison at each value, with fresh damage for every seed. "
            "Press **Run sweep**. You can stop at any time and keep what has finished."
        )
        return
    with st.container():  # always there, so that the curves below keep their place
        if job.key != key:
            st.caption("This sweep was run with earlier choices. Press **Run sweep** to update it.")
    jobs.follow(job, lambda job: _results(job.latest), progress=Tally.progress, every=1.0)


def _values(parameter: str, plan: Plan) -> list[str]:
    offered = DEFAULT_VALUES[parameter]
    steps, sensors = plan.scenario.shape
    if parameter == "steps_per_sensor" and not isinstance(plan.scenario.source, Synthetic):
        whole = round(steps / sensors - 0.005, 2)
        offered = (*(each for each in offered if each < whole), *[whole] * (whole <= offered[-1]))
    options = [f"{each:g}" for each in offered]
    return linked.several(
        "Values",
        f"values.{parameter}",
        options[1::2] if len(options) > 5 else options,
        options,
        max_selections=_MOST_VALUES,
        accept_new_options=True,
        help="Pick from the list, or type a number of your own.",
    )


def _numbers(typed: list[str], parameter: str) -> list[float]:
    try:
        values = [float(each) for each in typed]
    except ValueError as error:
        raise InputError("Each value must be one number, such as 0.25.") from error
    most = DEFAULT_VALUES[parameter][-1]
    if parameter == "steps_per_sensor" and max(values, default=0) > most:
        raise InputError(f"On this page T/n can be {most:g} at most.")
    return values


def _results(tally: Tally) -> None:
    if not tally.outcomes:
        return
    experiment = tally.experiment
    table = state.remembered("compare.rows", tally, lambda: tally.table)
    measures = (*TASKS[experiment.task].measures, "seconds")
    if panels := [Panel(experiment, table, name) for name in measures if table[name].notna().any()]:
        # A chart each, so that they stack on a phone.
        figures = state.remembered(
            "compare.curves", tally, lambda: [scores_figure([each], 230) for each in panels]
        )
        for position, figure in enumerate(figures):
            if position % 2 == 0:
                row = st.columns(2)
            with row[position % 2]:
                chart(figure, key=f"compare.curves.{position}")
        st.caption(
            "Lines are means over the seeds, and bands reach one standard error either side."
            + " Links under 5% of the largest are not counted." * (experiment.task != "fill")
        )
    show_failures(table)
    download(tally, "sweep")
    with st.expander("The means as a table"):
        parameter = str(experiment.parameter)
        columns = {parameter: PARAMETER_LABELS[parameter], "runs": "Seeds"}
        show_scores(summarise(table, ("method", parameter)), **columns)
