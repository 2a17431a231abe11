"""The current table and its gaps."""

import pandas as pd
import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.data.quantities import quantities_of
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.data.gaps import GapSummary, summarise_gaps
from stsrgl.figures.gaps import gap_length_figure, gap_map_figure, missing_share_figure
from stsrgl.phrases import counted, listed

_MOST_ROWS, _MOST_COLUMNS = 1000, 200


def overview(dataset: Dataset) -> None:
    """What the table is, in two lines."""
    values, gaps = dataset.values, _summary(dataset)
    first, last = values.index[[0, -1]].astype(str)
    unit = f", in {dataset.unit}" if dataset.unit else ""
    st.subheader(plain(dataset.name), anchor=False)
    st.markdown(
        f"**{counted(values.shape[1], 'sensor')} × {counted(len(values), 'time step')}**"
        + plain(f", from {first} to {last}{unit}.")
        + " "
        + _gap_sentence(gaps)
    )
    if silent := gaps.share_by_sensor.index[gaps.share_by_sensor == 1].tolist():
        st.info(plain(f"No readings at all, so nothing to fill from: {listed(silent)}."))


def _gap_sentence(gaps: GapSummary) -> str:
    if not gaps.cells:
        return "No cell is missing."
    share = f"{gaps.share:.1%}" if gaps.share >= 0.001 else "under 0.1%"
    blackouts = f" No sensor reported at {counted(gaps.empty_steps, 'step')}."
    return (
        f"**Missing: {counted(gaps.cells, 'cell')}** ({share}) in {counted(gaps.count, 'gap')}, "
        f"the longest of {counted(gaps.longest, 'step')}.{blackouts if gaps.empty_steps else ''}"
    )


def gap_charts(dataset: Dataset) -> None:
    gaps = _summary(dataset)
    if not gaps.cells:
        st.caption("There are no gaps to show. Explore can hide readings, to try the filling.")
        return
    picture = state.remembered("data.map", state.data_key(), lambda: gap_map_figure(dataset.values))
    st.caption("Orange is missing. A streak along a row is an outage, and a column a blackout.")
    chart(picture, key="data.map")
    left, right = st.columns(2)
    with left:
        st.markdown("**Share missing per sensor**")
        chart(missing_share_figure(gaps), key="data.share", toolbar=False)
    with right:
        st.markdown("**Gap lengths**")
        chart(gap_length_figure(gaps), key="data.lengths", toolbar=False)


def table(dataset: Dataset) -> None:
    values = dataset.values
    shown = values.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    if shown.shape != values.shape:
        steps, sensors = counted(len(shown), "time step"), counted(shown.shape[1], "sensor")
        st.caption(f"The first {steps} of {sensors}.")
    labels = pd.Index(shown.index.astype(str), name=shown.index.name)
    exact = st.column_config.NumberColumn(format="plain")
    st.dataframe(
        shown.set_axis(labels).rename(columns=str),
        column_config=dict.fromkeys(map(str, shown.columns), exact),
        placeholder="",
    )


def sensors(dataset: Dataset) -> None:
    gaps = _summary(dataset)
    described = dataset.nodes.reindex(dataset.values.columns)
    st.caption("The lowest and highest readings show up a missing code that was read as a number.")
    st.dataframe(
        state.remembered(
            "data.sensors",
            state.data_key(),
            lambda: described.assign(
                quantity=quantities_of(dataset)["kind"],
                missing=gaps.share_by_sensor,
                lowest=dataset.values.min(),
                highest=dataset.values.max(),
            ).rename_axis("sensor"),
        ),
        column_config={"missing": st.column_config.ProgressColumn(format="percent", max_value=1.0)},
        placeholder="",
    )


def _summary(dataset: Dataset) -> GapSummary:
    return state.remembered("data.gaps", state.data_key(), lambda: summarise_gaps(dataset.values))
