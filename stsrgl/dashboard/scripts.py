"""Run one of the small, invisible modules in `web/` in the visitor's browser."""

from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str, **data: Any) -> None:
    """Call the module with `data`, now and whenever that changes."""
    code = (Path(__file__).with_name("web") / f"{name}.js").read_text(encoding="utf-8")
    component = st.components.v2.component(f"stsrgl_{name}", js=code, isolate_styles=False)
    component(key=f"script-{name}", data=data, on_report_change=lambda: None)


def last_report(name: str) -> Any:
    return st.session_state.get(f"script-{name}", {}).get("report")
