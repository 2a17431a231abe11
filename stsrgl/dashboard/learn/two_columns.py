"""The layout that lessons share: words on the left, the experiment on the right."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlencode

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stsrgl.dashboard import jobs
from stsrgl.dashboard.charts import chart
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.url import to_query
from stsrgl.data.dataset import Dataset
from stsrgl.lessons.demo import Stepwise
from stsrgl.progress import share_done
from stsrgl.scene import Scene

T = TypeVar("T")

_LAPTOP_WIDTH, _LAPTOP_HEIGHT = 1366, 768  # figures are sized for this, and grow with the screen
_QUICK_SECONDS = 1.0  # an experiment that ends within this replaces the picture with no bar between


@dataclass(frozen=True)
class TwoColumns:
    """The `Board` that a lesson is shown on."""

    words: DeltaGenerator
    controls: DeltaGenerator
    pictures: DeltaGenerator
    links: DeltaGenerator
    _figures: Iterator[int] = field(default_factory=count)

    @classmethod
    def draw(cls, title: str) -> "TwoColumns":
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
        more |= {"default": options[0], "required": True, "wrap": True, "bind": "query-params"}
        return self.controls.segmented_control(label, options, key=key, **more)

    def dial(self, label: str, key: str, options: Sequence[T], default: T) -> T:
        """A slider over a few numbers. The address follows it."""
        return self.controls.select_slider(
            label, options, default, format_func="{:g}".format, key=key, bind="query-params"
        )

    def toggles(self, label: str, key: str, names: Mapping[T, str], on: Sequence[T]) -> list[T]:
        more: Any = {"format_func": names.get, "wrap": True, "key": key, "bind": "query-params"}
        return self.controls.pills(label, list(names), selection_mode="multi", default=on, **more)

    def stepper(self, label: str, key: str, moves: Sequence[str], default: int) -> int:
        """A slider over the `moves` made so far, and a button that makes the next."""
        at = self.controls.slider(label, 0, len(moves) - 1, default, key=key, bind="query-params")

        def move() -> None:
            st.session_state[key] = (st.session_state[key] + 1) % len(moves)

        self.controls.button(moves[at], "learn.next", on_click=move, type="primary", width=150)
        return at

    def result(
        self, experiment: Callable[..., Stepwise[T]], *arguments: Hashable, shared: bool = True
    ) -> T | None:
        """The experiment's result, from the pool. Until it is ready, the one before it."""
        key = experiment.__name__, arguments
        kept = st.session_state.setdefault("lesson results", {})
        job = jobs.start("learn", key, partial(_items, experiment, arguments), public=shared)
        job.wait(_QUICK_SECONDS)
        with self.pictures.container():
            if job.status != "done":
                jobs.follow(job, progress=lambda item: (share_done(item), "Running the experiment"))
        if job.status == "done":  # which it may have become before its bar was up
            kept[experiment.__name__] = job.latest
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
                chart(figure, key, toolbar=False)

    def gloss(self, equation: str, words: str) -> None:
        left, right = self.pictures.columns(2, vertical_alignment="center")
        left.latex(equation)
        right.markdown(words)

    def footnote(self, words: str) -> None:
        self.links.caption(words)

    def link(self, scene: Scene, label: str = "Open this in Explore") -> None:
        """In a new tab, which leaves the lesson and the visitor's own data as they are."""
        query = urlencode(to_query(scene), doseq=True)
        self.links.link_button(label, f"./?{query}", icon=":material/open_in_new:")


def _items(experiment: Callable[..., Stepwise[Any]], arguments: tuple[Any, ...]) -> Iterator[Any]:
    """The shares done, and then the result."""
    result = yield from experiment(*arguments)
    yield result
