"""The review of faults: each suspect stretch beside what the other sensors say, and a verdict."""

from functools import partial

import pandas as pd
import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.results import work
from stsrgl.dashboard.results.panels import show_table
from stsrgl.dashboard.results.suspects import Suspects, start_search
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.widgets import section
from stsrgl.export import wording
from stsrgl.export.naming import named
from stsrgl.export.tables import filled_table
from stsrgl.fault_rows import KINDS, Span, fault_table
from stsrgl.figures.faults import fault_figure, worst_first
from stsrgl.phrases import counted
from stsrgl.storage import SavedRun

_PER_PAGE, _ACROSS = 6, 2
_CHOICES = {"Accept": True, "Reject": False}
_STATES = {True: "accepted", False: "rejected", None: "undecided"}
_HOW = (
    "**Accept** a fault to have its readings refilled, and marked in every download. **Reject** "
    "it, or leave it, to keep them: a real event at one sensor alone looks like a fault too."
)


def review(run: SavedRun | None, max_gap: int | None) -> None:
    """`run` is None while the table is being refitted, and the review goes on meanwhile."""
    search = start_search()
    if search.status != "done":
        work.follow(search)
        return
    suspects: Suspects = search.latest
    listed = suspects.listed(state.verdicts())
    if not listed:
        st.success("Found no faulty stretches.", icon=":material/check_circle:")
        st.caption(wording.HOW_FAULTS_FOUND)
        return
    shown = worst_first(suspects.table, suspects.expected, _tally_and_filter(listed))
    st.caption(_HOW)
    cards = st.container()
    pages = -(-len(shown) // _PER_PAGE)
    number = st.pagination(pages, key=f"results.faults.of {pages}") if pages > 1 else 1
    refill = filled_table(run.fit, max_gap) if run and "signal" in run.fit.method.outputs else None
    for place, span in enumerate(shown[(number - 1) * _PER_PAGE : number * _PER_PAGE]):
        if place % _ACROSS == 0:
            row = cards.columns(_ACROSS)
        with row[place % _ACROSS].container(border=True, gap="xsmall"):
            _card(suspects, span, listed[span], refill)
    section("All of them, as a table", partial(_table, suspects, shown, listed))


def _tally_and_filter(listed: dict[Span, bool | None]) -> list[Span]:
    """The counts, a choice of kind, and one verdict for all the undecided of that kind."""
    verdicts = list(listed.values())
    tally = ", ".join(f"{verdicts.count(each):,} {word}" for each, word in _STATES.items())
    kinds = [kind for kind in KINDS if any(span.kind == kind for span in listed)]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(listed), 'suspect')}:** {tally}.", width="stretch")
        kind = st.pills("Kind", kinds, label_visibility="collapsed") if len(kinds) > 1 else None
        shown = [span for span in listed if kind in (None, span.kind)]
        undecided = [span for span in shown if listed[span] is None]
        for label, verdict in _CHOICES.items():
            rest = undecided, verdict
            st.button(f"{label} the rest", on_click=state.judge, args=rest, disabled=not undecided)
        st.button("Clear", on_click=state.judge, args=(shown, None), disabled=undecided == shown)
    return shown


def _card(
    suspects: Suspects, span: Span, verdict: bool | None, refill: pd.DataFrame | None
) -> None:
    dataset, key = state.dataset(), "results.fault.{}.{}.{}".format(*span)
    rows = fault_table(suspects.table, [span])
    unit = dataset.measurands()["unit"].iloc[span.column]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        what, when = wording.fault_title(named(rows, dataset).iloc[0], unit)
        st.markdown(f"**{plain(what)}**  \n:gray[{plain(when)}]", width="stretch")
        bound(
            st.segmented_control,
            next((label for label, each in _CHOICES.items() if each is verdict), None),
            key=key,
            on_change=lambda label: state.judge([span], _CHOICES.get(label)),
            label="Verdict",
            options=list(_CHOICES),
            label_visibility="collapsed",
        )
    figure = fault_figure(
        suspects.table, suspects.expected, rows.iloc[0], unit, refill if verdict else None
    )
    chart(figure.update_layout(height=230), f"{key}.chart", toolbar=False)


def _table(suspects: Suspects, shown: list[Span], listed: dict[Span, bool | None]) -> None:
    rows = named(fault_table(suspects.table, shown), state.dataset())
    show_table(rows.assign(verdict=[_STATES[listed[span]] for span in shown]))
