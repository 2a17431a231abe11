"""Navigation, and the set-up that every page shares."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.sources import NotDownloadedError
from stsrgl.dashboard.text import plain
from stsrgl.data.samples import app_folder
from stsrgl.errors import InputError

# No icons: Streamlit would fetch a page's icon from Google, as the tab's picture.
PAGES = {
    "explore": "Explore",
    "data": "Data",
    "results": "Results",
    "compare": "Compare",
    "graph_learning": "Graph learning",
    "learn": "Learn",
}
_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"


def navigation() -> Any:
    """Draw the menu, and return the page that the address asks for."""
    st.session_state["navigated"] = True
    pages = [_page(name) for name in PAGES if _script(name).exists()]
    # The default page lives at /, and /explore should reach it too.
    alias = st.Page(_go_home, title="Explore", url_path="explore", visibility="hidden")
    return st.navigation([*pages, alias], position="top")


@contextmanager
def page(title: str, intro: str = "", *, heading: bool = True) -> Iterator[None]:
    """Wrap a page script: set it up, follow a link's settings, and word any InputError."""
    st.set_page_config(f"{title} · STSRGL", Path(__file__).with_name("icon.svg"), layout="wide")
    if "navigated" not in st.session_state:
        # A fresh server runs a linked file in pages/ without app.py, until it has seen a menu.
        navigation()
        st.rerun()
    st.session_state["run began"] = time.monotonic()
    st.html(_STYLE)
    if heading:
        st.title(title, anchor=False)
    if intro:
        st.caption(intro)
    with sentences():
        state.follow_link(title, any_query=title == "Explore")
        with st.container():
            state.link_notice()
        yield


@contextmanager
def sentences() -> Iterator[None]:
    """Show bad input as a sentence, and carry on after the block."""
    try:
        yield
    except NotDownloadedError as error:
        st.info(plain(error), icon=":material/download:")
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
    except MemoryError:
        st.error("There is not enough memory for this. Use fewer rows or sensors.")


def page_link(name: str, label: str) -> None:
    """A link to another page, by its file's stem."""
    st.page_link(_page(name), label=label)


def _script(name: str) -> Path:
    return app_folder() / "pages" / f"{name}.py"


def _page(name: str) -> Any:
    home = name == "explore"
    return st.Page(
        _script(name), title=PAGES[name], url_path="home" if home else name, default=home
    )


def _go_home() -> None:
    query = {key: st.query_params.get_all(key) for key in st.query_params}
    st.switch_page(_page("explore"), query_params=query)
