"""The layout that lessons share: words on the left, the experiment on the right."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlencode

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stsrgl.dashboard import jobs, widgets
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.url import to_query
from stsrgl.data.dataset import Dataset
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.lessons.setup import Experiment, Setup
from stsrgl.scene import SYNTHETIC, Scene

T = TypeVar("T")

METHOD_NAMES = {"bsum": "Algorithm 1", "em": "EM"}
_LAPTOP_WIDTH, _LAPTOP_HEIGHT = 1366, 768  # figures are sized for this, and grow with the screen
_QUICK_SECONDS = 1.0  # an experiment that ends within this replaces the picture with no bar between


@dataclass(frozen=True)
class Board:
    words: DeltaGenerator
    controls: DeltaGenerator
    pictures: DeltaGenerator
    links: DeltaGenerator
    _figures: Iterator[int] = field(default_factory=count)

    @classmethod
    def draw(cls, title: str) -> "Board":
        left, right = st.columns([2, 3], gap="medium")
        words = left.container(key="lesson-words")
        words.title(title, anchor=False)
        with right.container(key="lesson-bench"):
            controls = st.container(horizontal=True, vertical_alignment="top", gap="medium")
            return cls(words, controls, st.container(), st.container(horizontal=True))

    def explain(self, before: str, equation: str, after: str) -> None:
        self.words.markdown(before)
        self.words.latex(equation)
        self.words.markdown(after)

    def report(self, findings: str) -> None:
        unbroken = re.sub(r"(?<=\d) (?=°C|km)", "&nbsp;", findings)
        self.words.container(key="lesson-findings").markdown(unbroken)

    def credit(self, dataset: Dataset) -> None:
        with self.words.popover("About the data", type="tertiary"):
            st.markdown(plain(dataset.credit))

    def choice(self, label: str, key: str, options: Sequence[T], **more: Any) -> T:
        """Buttons, with the first chosen at the start. The address follows them."""
        chosen: Any = self.controls.segmented_control(
            label,
            options,
            default=options[0],
            required=True,
            wrap=True,
            key=key,
            bind="query-params",
            **more,
        )
        return chosen

    def dial(self, label: str, key: str, options: Sequence[T], default: T) -> T:
        """A slider over a few numbers. The address follows it."""
        return self.controls.select_slider(
            label, options, default, format_func="{:g}".format, key=key, bind="query-params"
        )

    def result(
        self, experiment: Callable[..., Experiment[T]], *arguments: Hashable, shared: bool = True
    ) -> T | None:
        """The experiment's result, from the pool. Until it is ready, the one before it."""
        key = experiment.__name__, arguments
        kept = st.session_state.setdefault("lesson results", {})
        job = jobs.start("learn", key, partial(_items, experiment, arguments), public=shared)
        job.wait(_QUICK_SECONDS)
        status = self.pictures.container()
        if job.status == "done":
            kept[experiment.__name__] = job.latest
        else:
            with status:
                jobs.follow(job, progress=_progress)
        return kept.get(experiment.__name__) if job.active or job.status == "done" else None

    def row(self, *panels: tuple[str, go.Figure], widths: Sequence[float] | None = None) -> None:
        """Figures side by side, each under its title."""
        columns = self.pictures.columns(widths or len(panels))
        for column, (title, figure) in zip(columns, panels, strict=True):
            with column:
                st.markdown(title)
                key, height = f"lesson-figure-{next(self._figures)}", figure.layout.height
                pixel = f"max(1px, min(100vw / {_LAPTOP_WIDTH}, 100vh / {_LAPTOP_HEIGHT}))"
                rule = f"height: calc({height} * {pixel}); flex: none;"
                st.html(f"<style>.st-key-{key} {{ {rule} }}</style>")
                if figure.layout.yaxis.scaleanchor:  # or else each resize would zoom it out
                    figure.update_xaxes(constrain="domain").update_yaxes(constrain="domain")
                figure.update_layout(dragmode=False, height=None)
                widgets.chart(figure, key, toolbar=False, height="stretch")

    def link(self, setup: Setup, label: str = "Open this in Explore") -> None:
        """In a new tab, which leaves the lesson and the visitor's own data as they are."""
        query = urlencode(to_query(scene_of(setup)), doseq=True)
        self.links.link_button(label, f"./?{query}", icon=":material/open_in_new:")


def scene_of(setup: Setup) -> Scene:
    made = setup.source
    source, recipe = (SYNTHETIC, made) if isinstance(made, Synthetic) else (made, Synthetic())
    return Scene(source, recipe, setup.rows, setup.sensors, setup.damage, (), setup.settings)


def _items(experiment: Callable[..., Experiment[Any]], arguments: tuple[Any, ...]) -> Iterator[Any]:
    """The shares done, and then the result."""
    result = yield from experiment(*arguments)
    yield result


def _progress(item: object) -> tuple[float, str]:
    return item if isinstance(item, float) else 1.0, "Running the experiment"
