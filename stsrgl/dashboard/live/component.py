"""Mount the modules in `web/` that draw: the live view, and charts."""

from pathlib import Path

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2.types import ComponentRenderer

# A version 2 component lives in the page, but can serve no files of its own without a build
# step. Declaring a folder as a version 1 component serves it, here the modules and plotly.js.
_FOLDERS = {
    "web": Path(__file__).with_name("web"),
    f"plotly-{plotly.__version__}": Path(plotly.__file__).with_name("package_data"),
}
_LOADER = """
const [web, plotly] = {folders}.map((name) => new URL(`component/${{name}}/`, document.baseURI));
const main = import(new URL("{module}.js", web));
export default (component) => void main.then(({{ show }}) => show(component, plotly));
"""


@st.cache_resource(show_spinner=False)
def renderer(module: str) -> ComponentRenderer:
    names = [declare_component(name, path=folder).name for name, folder in _FOLDERS.items()]
    loader = _LOADER.format(folders=names, module=module)
    return st.components.v2.component(f"stsrgl_{module}", js=loader, isolate_styles=False)


def preload() -> None:
    renderer("preload")(key="script-preload")


def mount(key: str, reply: bytes) -> None:
    renderer("main")(key=key, data=reply, on_ask_change=lambda: None)


def last_ask(key: str) -> dict[str, object] | None:
    return st.session_state.get(key, {}).get("ask")
