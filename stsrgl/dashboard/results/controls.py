"""The page's few choices, and a reminder of the settings in force."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from stsrgl.api import configure
from stsrgl.dashboard import state
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.page import page_link
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.experiments.trust import LEVELS
from stsrgl.export.results import ExportOptions, as_typed
from stsrgl.methods.registry import find_method
from stsrgl.phrases import listed

_DECLARED = ExportOptions.declarations()
_DECIMAL_COMMA = re.compile(r",(?=[^=;]*(;|$))")  # but not one in a name
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def export_fields() -> None:
    """The longest gap, the limit and the interval level, which belong to the current data."""
    # Text, because a browser's number field drops a decimal comma without a word.
    _field(st.text_input, "max_gap", _typed("max_gap"), placeholder="Any length")
    _field(st.text_input, "limit", _typed("limit"), placeholder="None")
    levels = sorted({*LEVELS, _level()})
    _field(st.select_slider, "level", _level(), options=levels, format_func=_percent)


def export_options() -> ExportOptions:
    return ExportOptions(max_gap=_number("max_gap"), limit=_number("limit"), level=_level())


def companions() -> Dataset | None:
    """The file's other variables, unless the visitor has turned their help off."""
    return None if _kept().get("alone") else state.dataset().companions


def companions_switch() -> None:
    others, method = state.dataset().companions, find_method(state.scene().settings.method)
    if others is None or not method.scales_itself or state.saved_run():
        return
    bound(
        st.toggle,
        not _kept().get("alone"),
        key="results.helped",
        on_change=lambda helped: _kept().update(alone=not helped),
        label="Let the other variables help",
        help=plain(f"Of {listed(others.nodes['variable'].unique())}, those that pay are used."),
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


def _field(widget: Callable[..., Any], name: str, shown: Any, **style: Any) -> None:
    declared = _DECLARED[name]
    bound(
        widget,
        shown,
        key=f"results.{name}",
        on_change=lambda value: _kept().update({name: value}),
        label=declared.label,
        help=declared.meaning,
        **style,
    )


def _kept() -> dict[str, Any]:
    return state.visitor().exports.setdefault(state.scene().source, {})


def _level() -> float:
    return _kept().get("level", ExportOptions().level)


def _percent(level: float) -> str:
    return f"{100 * level:g}%"


def _typed(name: str) -> str:
    return as_typed(_kept().get(name))


def _number(name: str) -> Any:
    """A comma is a decimal mark, unless it could as well set off thousands."""
    text, declared = _typed(name).strip(), _DECLARED[name]
    for number in (part.rpartition("=")[2].strip() for part in text.split(";")):
        if _THOUSANDS.fullmatch(number):
            ways = f"{number.replace(',', '')} or {number.replace(',', '.')}"
            raise InputError(f"{declared.label}: {number} can be read in two ways. Write {ways}.")
    try:
        return declared.parse(_DECIMAL_COMMA.sub(".", text)) if text else None
    except InputError:
        kind = "a whole number of steps" if declared.kind is int else "a number, such as 12.5"
        raise InputError(f"{declared.label} must be {kind}, not {text[:60]!r}.") from None
