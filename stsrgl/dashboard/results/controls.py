"""The page's few choices, and a reminder of the settings in force."""

from typing import Any

import streamlit as st

from stsrgl.api import configure
from stsrgl.dashboard import state
from stsrgl.dashboard.page import page_link
from stsrgl.dashboard.text import plain
from stsrgl.experiments.trust import LEVELS
from stsrgl.export.results import ExportOptions
from stsrgl.methods.registry import find_method

_DECLARED = ExportOptions.declarations()


def export_options() -> ExportOptions:
    """The longest gap, the limit and the interval level."""
    level = _DECLARED["level"]
    return ExportOptions(
        max_gap=_optional_number("max_gap", "Any length", step=1, min_value=0),
        limit=_optional_number("limit", "None", step=1.0, format="%g"),
        level=st.select_slider(
            level.label,
            LEVELS,
            ExportOptions().level,
            format_func="{:.0%}".format,
            help=level.meaning,
            key="results.level",
            persist_state="session",
        ),
    )


def settings_in_force() -> None:
    settings = state.scene().settings
    method = find_method(settings.method)
    changed = [
        f"{declared.label} = {getattr(settings, name)}"
        for name, declared in settings.declarations().items()
        if getattr(settings, name) != getattr(method.defaults, name)
    ]
    detail = "saved settings" if state.saved_run() else "; ".join(changed) or "default settings"
    st.caption(plain(f"Method: {method.title}, with {detail}."))
    if settings != configure():
        st.button("Use the defaults", on_click=state.change, kwargs={"settings": configure()})
    page_link("explore", "Change it in Explore")


def _optional_number(name: str, placeholder: str, **style: Any) -> Any:
    declared = _DECLARED[name]
    return st.number_input(
        declared.label,
        value=None,
        placeholder=placeholder,
        help=declared.meaning,
        key=f"results.{name}",
        persist_state="session",
        **style,
    )
