"""Keep a Streamlit input in step with a value that lives elsewhere.

The browser sends every input's value with every message, so a value that the server has replaced
would come back looking like a move. The server therefore never sets an input: it draws a new one
in its place. Only the visitor can then change what an input reports. page.css knows such an input
by the word "edition" in its key, and hides the one before.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from stsrgl.dashboard.notices import sentences


@dataclass
class _Input:
    edition: int
    stands_for: Any
    reported: Any


def bound(
    widget: Callable[..., Any],
    shown: Any,
    /,
    *,
    key: str,
    on_change: Callable[[Any], None],
    **options: Any,
) -> None:
    """Draw `widget` at the value `shown`, and call `on_change` with the visitor's moves."""
    inputs = st.session_state.setdefault("bound inputs", {})

    def key_of(each: _Input) -> str:
        return f"{key}~edition~{each.edition}" if each.edition else key

    def take_move(each: _Input) -> bool:
        value = st.session_state.get(key_of(each), each.reported)
        if value == each.reported:
            return False
        with sentences():
            on_change(value)
        each.stands_for = each.reported = value
        return True

    def on_message(each: _Input) -> None:
        take_move(each)

    current = inputs.setdefault(key, _Input(0, shown, shown))
    if take_move(current):  # a newer message can cut the callback short
        st.rerun()
    if current.stands_for != shown:
        current = inputs[key] = _Input(current.edition + 1, shown, shown)
    options |= _as_default(widget, shown, options)
    current.reported = widget(key=key_of(current), on_change=on_message, args=(current,), **options)


def _as_default(widget: Callable[..., Any], shown: Any, options: dict[str, Any]) -> dict[str, Any]:
    takes = inspect.signature(widget).parameters
    if "index" in takes:
        listed = list(options["options"])
        return {"index": listed.index(shown) if shown in listed else None}
    return {"default" if "default" in takes else "value": shown}
