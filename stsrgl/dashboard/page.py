"""Navigation, and the set-up that every page shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from stsrgl.dashboard import address, state
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import app_folder
from stsrgl.phrases import counted

# No icons: Streamlit would fetch a page's icon from Google, as the tab's picture.
PAGES = {
    "explore": "Explore",
    "data": "Data",
    "results": "Results",
    "compare": "Compare",
    "graph_learning": "Graph learning",
    "learn": "Learn",
}
_WHAT_IT_IS = "**STSRGL** fills the gaps in sensor readings, and learns how the sensors are linked."
_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"


def navigation() -> Any:
    """Draw the menu, and return the page that the address asks for."""
    st.session_state["navigated"] = True
    pages = [_page(name) for name in PAGES if _script(name).exists()]
    # The default page lives at /, and /explore should reach it too.
    alias = st.Page(_go_home, title="Explore", url_path="explore", visibility="hidden")
    return st.navigation([*pages, alias], position="top")


@contextmanager
def page(
    title: str, intro: str = "", *, heading: bool = True, linked: bool = True
) -> Iterator[None]:
    """Wrap a page script: set it up, follow a link's settings, and word any InputError.

    The address of a `linked` page holds the scene.
    """
    st.set_page_config(f"{title} · STSRGL", Path(__file__).with_name("icon.svg"), layout="wide")
    if "navigated" not in st.session_state:
        # A fresh server runs a linked file in pages/ without app.py, until it has seen a menu.
        navigation()
        st.rerun()
    st.html(_STYLE)
    _introduce()
    if heading:
        st.title(title, anchor=False)
    if intro:
        st.caption(intro)
    with sentences():
        address.follow(title, any_query=linked)
        if linked:
            address.write()
            with st.container():  # always there, so that nothing moves when the reading ends
                state.read_files()
        yield


def name_data(dataset: Dataset, remark: str = "") -> None:
    steps, sensors = dataset.values.shape
    size = f"{counted(sensors, 'sensor')} × {counted(steps, 'step')}"
    variable = "" if dataset.variable in dataset.name else plain(dataset.variable)
    facts = " · ".join(filter(None, [variable, size, remark]))
    st.markdown(f"**{plain(dataset.name)}** &ensp; :gray[{facts}]")


def page_link(name: str, label: str) -> None:
    """A link to another page, by its file's stem."""
    st.page_link(_page(name), label=label)


def _introduce() -> None:
    """On every page, since a link can bring a newcomer to any. It sits beside the menu."""
    with st.container(key="introduction", horizontal=True, vertical_alignment="center"):
        st.markdown(_WHAT_IT_IS, width="stretch")
        page_link("data", "Open your own file →")


def _script(name: str) -> Path:
    return app_folder() / "pages" / f"{name}.py"


def _page(name: str) -> Any:
    home = name == "explore"
    return st.Page(
        _script(name), title=PAGES[name], url_path="home" if home else name, default=home
    )


def _go_home() -> None:
    st.switch_page(_page("explore"), query_params=address.arriving_query())
