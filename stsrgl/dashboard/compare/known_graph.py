"""The visitor's own graph: upload it, to score against or to give to methods."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from uuid import uuid4

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.compare import linked
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import Upload
from stsrgl.errors import InputError
from stsrgl.experiments.comparison.edge_list import read_known_graph

_KEPT, _WIDGET = "compare.edge list", "compare.edge file"
_MOST_MEGABYTES = 20
_WAY_OUT = "Replace or remove it under Known graph."


@dataclass(frozen=True, eq=False)
class KnownGraph:
    dataset: Dataset  # the current data, with the uploaded graph if there is one
    upload: Hashable | None  # identifies that upload
    given: bool


def controls(task: str) -> KnownGraph:
    dataset, token = state.dataset(), None
    with st.expander("Known graph", expanded=_KEPT in st.session_state):
        st.file_uploader(
            "Edge list",
            key=f"{_WIDGET}{st.session_state.get(_WIDGET, 0)}",
            on_change=_keep,
            max_upload_size=_MOST_MEGABYTES,
            help="One row per edge: source, target and, optionally, weight. For the directed "
            "task the source leads the target.",
        )
        if _KEPT in st.session_state:
            identity, file = st.session_state[_KEPT]
            st.button(f"Remove {plain(file.name)}", on_click=st.session_state.pop, args=(_KEPT,))
            key = identity, task == "directed", state.data_key()
            try:
                dataset, said = state.remembered(
                    _KEPT, key, lambda: _read(file, task == "directed")
                )
            except InputError as error:
                # No other graph may stand in for the one that the visitor meant.
                raise InputError(f"{file.name} was refused. {error} {_WAY_OUT}") from error
            token = identity
            st.caption(plain(said + " Graphs are scored against this list." * (task != "fill")))
        given = task == "fill" and linked.switch(
            "Give it to the methods that take a graph",
            "give",
            disabled=dataset.laplacian is None,
            help="Otherwise they learn one from the damaged data. For synthetic data with no "
            "upload, this gives them the true graph.",
        )
    return KnownGraph(dataset, token, given and dataset.laplacian is not None)


def _keep() -> None:
    """Move the file out of its widget, which a page switch would empty."""
    generation = st.session_state.get(_WIDGET, 0)
    if file := st.session_state[f"{_WIDGET}{generation}"]:
        st.session_state[_KEPT] = uuid4().hex, Upload(file.name, file.getvalue())
        st.session_state[_WIDGET] = generation + 1


def _read(file: Upload, directed: bool) -> tuple[Dataset, str]:
    """The list may name sensors that are in the table but not in the current choice."""
    chosen = state.dataset().values
    whole, said = read_known_graph(state.whole_dataset(), file, directed)
    return replace(whole.subset(sensors=list(chosen.columns)), values=chosen), said
