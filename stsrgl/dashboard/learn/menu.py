"""The lessons in order, and the one that the address asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from stsrgl.dashboard.widgets import bound
from stsrgl.lessons import (
    blocks,
    chances,
    knobs,
    pitfalls,
    smoothness,
    sparsity,
    two_graphs,
    weather,
)
from stsrgl.lessons.board import Board


class Lesson(NamedTuple):
    label: str
    title: str
    show: Callable[[Board], None]


LESSONS = {
    "laplacian": Lesson("Laplacian", "What a Laplacian says", smoothness.show),
    "two-graphs": Lesson("Two graphs", "Why two graphs", two_graphs.show),
    "algorithm": Lesson("Algorithm 1", "Algorithm 1, one block at a time", blocks.show),
    "settings": Lesson("Settings", "What σ, α0, α1 and τ each do", knobs.show),
    "sparsity": Lesson(
        "Sparsity", "Why ℓ1 does not thin a Laplacian, and what does", sparsity.show
    ),
    "weather": Lesson("Weather", "The weather moves east", weather.show),
    "pitfalls": Lesson("Pitfalls", "How it misleads", pitfalls.show),
    "chances": Lesson("Chances", "False links, and what a chance means", chances.show),
}
_STYLE = f"<style>{Path(__file__).with_name('learn.css').read_text(encoding='utf-8')}</style>"


def choose_lesson() -> Lesson:
    """The lesson in the address, or else the first."""
    st.html(_STYLE)
    names = list(LESSONS)
    asked = st.query_params.get("lesson")
    name = asked if asked in LESSONS else names[0]
    with st.container(key="lesson-menu"):
        bound(
            st.segmented_control,
            name,
            key="learn.lesson",
            on_change=_open,
            label="Lesson",
            label_visibility="collapsed",
            options=names,
            format_func=lambda name: f"{names.index(name) + 1} · {LESSONS[name].label}",
            required=True,
            width="stretch",
        )
        if asked not in (None, name):
            st.warning("This link names a lesson that does not exist.", icon=":material/link_off:")
    return LESSONS[name]


def _open(name: str) -> None:
    st.query_params["lesson"] = name
