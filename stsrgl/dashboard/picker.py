"""Controls for the current scene, for any page's sidebar."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from urllib.parse import urlsplit

import streamlit as st

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.widgets import controls, section
from stsrgl.data import epa
from stsrgl.figures.graphs import sensor_labels
from stsrgl.scene import EPA, SYNTHETIC
from stsrgl.settings import Value


def data_picker() -> None:
    """The source, with its recipe if synthetic, and a choice of rows and sensors."""
    scene, titles = state.scene(), state.source_titles()
    bound(
        st.selectbox,
        scene.source,
        key=f"scene.source{list(titles.values())}",  # the browser reports a choice by its title
        on_change=lambda source: state.change(source=source),
        label="Data",
        options=list(titles),
        format_func=titles.get,
        help="To use a file of your own, open it on the Data page.",
    )
    if scene.source == SYNTHETIC:
        section(
            "Graph and size",
            lambda: controls("scene.synthetic", scene.synthetic, setter("synthetic")),
        )
    if scene.source == EPA and not epa.cached_file().exists():
        _download_controls()
        return
    section("Rows and sensors", _subset_controls)


def damage_controls(names: Iterable[str] | None = None) -> None:
    """The named damage settings of the current scene, or all of them."""
    controls("scene.damage", state.scene().damage, setter("damage"), names)


def setter(field: str) -> Callable[[str, Value], None]:
    """A callback that changes one value in the scene's synthetic, damage or settings."""

    def store(name: str, value: Value) -> None:
        state.change(**{field: getattr(state.scene(), field).replace(**{name: value})})

    return store


def _download_controls() -> None:
    slot = "epa download"
    job = jobs.current(slot)
    st.caption(
        f"The paper's second data set, fetched once from {plain(urlsplit(epa.URL).hostname)}."
    )
    if st.button("Download", type="primary", disabled=bool(job and job.active)):
        job = jobs.start(slot, epa.URL, epa.download, public=True, again=True)
    if job:
        jobs.follow(job, progress=_download_progress)
    if epa.cached_file().exists():
        st.rerun()


def _download_progress(bytes_so_far: tuple[int, int | None]) -> tuple[float | None, str]:
    done, total = bytes_so_far
    words = f"{done / 1e6:.1f}" + (f" of {total / 1e6:.1f}" if total else "") + " MB"
    return done / total if total else None, words


def _subset_controls() -> None:
    scene, whole = state.scene(), state.whole_dataset()
    index, columns = whole.values.index, whole.values.columns
    steps = len(index)
    first, stop = scene.rows or (0, steps)
    stop = min(stop, steps)

    def set_rows(rows: tuple[int, int]) -> None:
        state.change(rows=None if rows == (1, steps) else (rows[0] - 1, rows[1]))

    if steps > 1:
        bound(
            st.slider,
            (first + 1, stop),
            key=f"scene.rows.{steps}",
            on_change=set_rows,
            label="Rows",
            min_value=1,
            max_value=steps,
        )
    ends = index[[first, stop - 1]].astype(str)
    st.caption(plain(f"From {ends[0]} to {ends[1]}."))
    labels = dict(zip(map(str, columns), sensor_labels(columns, whole.nodes), strict=True))
    bound(
        st.multiselect,
        list(scene.sensors),
        key=f"scene.sensors.{state.data_key(replace(scene, rows=None, sensors=()))}",
        on_change=lambda sensors: state.change(sensors=tuple(sensors)),
        label="Sensors",
        options=list(labels),
        format_func=labels.get,
        placeholder=f"All {len(labels):,}",
    )
