"""One method's graph, or those of the two sparsity penalties beside each other."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stsrgl.api import stream
from stsrgl.dashboard import jobs, state, widgets
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.graph_learning.book import GraphSummary, summarise_graph
from stsrgl.dashboard.graph_learning.examples import MOONS, Example
from stsrgl.dashboard.method_card import method_card
from stsrgl.dashboard.text import plain
from stsrgl.figures import graphs
from stsrgl.figures.places import place
from stsrgl.methods.registry import BOOK_FAMILIES, METHODS
from stsrgl.phrases import counted
from stsrgl.problem import Method
from stsrgl.settings import Settings

_PENALTIES = ("laplacian-glasso", "sparse-gmrf")
_NEED_A_SERIES = ("correlation", "partial-correlation", "glasso")  # two coordinates are too few
_ALWAYS_CONNECTED = "A Laplacian likelihood allows only one component, so the moons stay joined."
_QUICK_FIT_SECONDS = 0.7  # a fit that ends within this replaces the picture with no bar between


def one_method(example: Example, heat_map: bool) -> None:
    names = [name for name, method in METHODS.items() if method.family in BOOK_FAMILIES]
    if example.kind == MOONS:
        names = [name for name in names if name not in _NEED_A_SERIES]
    controls, picture = st.columns([1, 2], gap="large")
    with controls:
        name = st.selectbox(
            "Method",
            names,
            names.index("log-degrees" if example.kind == MOONS else "sparse-gmrf"),
            format_func=lambda name: METHODS[name].title,
            key=f"learning.method.{example.kind}",
            persist_state="session",
        )
        method = METHODS[name]
        settings = _settings(method, example, st.container())
        if example.kind == MOONS and name in _PENALTIES:
            st.caption(_ALWAYS_CONNECTED)
    with picture:
        if (laplacian := _learned("learning.one", example, settings)) is not None:
            _show(laplacian, laplacian, example, heat_map, "one")
    method_card(method)


def two_penalties(example: Example, heat_map: bool) -> None:
    if example.kind == MOONS:
        st.caption(f"{_ALWAYS_CONNECTED} The two penalties differ most on the market.")
    pictures, learned = {}, {}
    for name, column in zip(_PENALTIES, st.columns(2, gap="large"), strict=True):
        with column:
            st.markdown(f"**{plain(METHODS[name].title)}**")
            first, pictures[name] = st.container(), st.container()
            settings = _settings(METHODS[name], example, first)
            method_card(METHODS[name])
        with pictures[name]:
            learned[name] = _learned(f"learning.{name}", example, settings)
    ready = {name: laplacian for name, laplacian in learned.items() if laplacian is not None}
    for name, laplacian in ready.items():
        with pictures[name]:
            _show(laplacian, [*ready.values()][-1], example, heat_map, name)


def _settings(method: Method, example: Example, first: DeltaGenerator) -> Settings:
    """The method's own first setting goes in `first`, and the others in an expander."""
    # Standardising a point's two coordinates would leave only the sign of their difference.
    defaults = method.defaults.replace(standardize=example.kind != MOONS)
    key, declared = f"learning.{method.name}", defaults.declarations()
    names = sorted(declared, key=lambda name: declared[name].advanced)
    with first:
        widgets.edit(key, defaults, names[:1])
    with st.expander("More settings"):
        return widgets.edit(key, defaults, names[1:])


def _learned(slot: str, example: Example, settings: Settings) -> pd.DataFrame | None:
    """The finished graph; while one is being fitted, the one before it on the same data."""
    work = partial(stream, example.dataset.values, settings=settings)
    job = jobs.start(slot, (example.key, settings), work, public=example.public)
    job.wait(_QUICK_FIT_SECONDS)
    status = st.container()  # always there, so that the graph below keeps its place
    if job.status != "done":
        with status:
            jobs.follow(job, progress=lambda fit: (fit.snapshot.progress, "Learning the graph"))
    shown: dict[str, pd.DataFrame] = state.remembered(slot, example.key, dict)
    if job.status == "done":
        shown["graph"] = job.latest.laplacian
        for note in job.latest.notes:
            status.caption(plain(note))
    elif not job.active:
        shown.clear()
    return shown.get("graph")


def _show(
    laplacian: pd.DataFrame, layout: pd.DataFrame, example: Example, heat_map: bool, key: str
) -> None:
    nodes = example.dataset.nodes
    st.markdown(_reading(summarise_graph(laplacian, nodes)))
    if heat_map:
        figure = graphs.matrix_figure(laplacian, laplacian=True, height=340)
    else:
        same = example.key, hash(layout.to_numpy().tobytes())
        places = state.remembered("learning.places", same, lambda: place(layout, nodes))
        figure = graphs.undirected_figure(
            laplacian, nodes, places=places, per_node=None, height=340
        )
    chart(figure, key=f"learning.graph.{key}")


def _reading(graph: GraphSummary) -> str:
    edges, components = counted(graph.edges, "edge"), counted(graph.components, "component")
    words = f"**{edges}** of {graph.pairs:,} possible, in **{components}**."
    if graph.across_groups == 0:
        return f"{words} No edge joins different groups."
    if graph.across_groups is not None and graph.weight_within is not None:
        share = f"{1 - graph.weight_within:.1%}" if graph.weight_within < 0.999 else "under 0.1%"
        across = counted(graph.across_groups, "edge")
        return f"{words}  \nBetween groups: {across}, with {share} of the weight."
    return words
