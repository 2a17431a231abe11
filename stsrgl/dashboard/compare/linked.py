"""Inputs whose values are part of the Compare page's address."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import streamlit as st

from stsrgl.dashboard import state, widgets
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.notices import ignored_in_link
from stsrgl.dashboard.url import as_text, parse_setting
from stsrgl.errors import InputError
from stsrgl.settings import Setting, Value


def one_of(widget: Callable[..., Any], label: str, name: str, default: str, **options: Any) -> str:
    setting = Setting(name, default, label, "", str, choices=tuple(options["options"]))
    return _single(widget, setting, **options)


def switch(label: str, name: str, default: bool = False, **options: Any) -> bool:
    return _single(st.toggle, Setting(name, default, label, "", bool), **options)


def count(label: str, name: str, default: int, most: int) -> int:
    setting = Setting(name, default, label, "", int, 1, most)
    return _single(st.number_input, setting, min_value=1, max_value=most)


def declared(name: str, setting: Setting, default: Value) -> Value:
    value = _value(name, setting, default)
    widgets.control(f"compare.{name}", setting, value, partial(_store, name, default))
    return value


def several(
    label: str, name: str, default: list[str], offered: Collection[str], **options: Any
) -> list[str]:
    key = f"compare.{name}"
    asked = [each for each in dict.fromkeys(state.visitor().choices.get(key, default)) if each]
    allowed = [each for each in asked if each in offered or options.get("accept_new_options")]
    chosen = allowed[: options.get("max_selections")]
    if dropped := [each for each in asked if each not in chosen]:
        ignored_in_link(f"{label} cannot include {dropped[0][:60]!r}.")
    bound(
        st.multiselect,
        chosen,
        key=key,
        # An address has no empty list, so a blank stands for one.
        on_change=lambda new: state.choose(key, None if new == default else new or [""]),
        label=label,
        options=list(dict.fromkeys([*offered, *chosen])),
        **options,
    )
    return chosen


def _single(widget: Callable[..., Any], setting: Setting, **options: Any) -> Any:
    name, default = setting.name, setting.default
    value, store = _value(name, setting, default), partial(_store, name, default)
    bound(widget, value, key=f"compare.{name}", on_change=store, label=setting.label, **options)
    return value


def _value(name: str, setting: Setting, default: Value) -> Value:
    texts = state.visitor().choices.get(f"compare.{name}")
    try:
        return parse_setting(setting, texts[-1]) if texts else default
    except InputError as error:
        ignored_in_link(str(error)[:300])
        return default


def _store(name: str, default: Value, value: Value) -> None:
    state.choose(f"compare.{name}", None if value == default else [as_text(value)])
