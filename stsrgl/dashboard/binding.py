"""Keep a Streamlit input in step with a value that lives elsewhere.

The browser sends every input's value with every message, and Streamlit takes any difference for
a move. So a value that the server sets must reach the browser, and until it has, the old value
must not be mistaken for the visitor's choice.
"""

import inspect
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from stsrgl.dashboard.page import sentences

_SENT_WITHIN_SECONDS = 0.5  # a run that begins sooner may have dropped the message
_APPLIED_WITHIN_SECONDS = 2.0


@dataclass
class _Memory:
    value: Any  # the last one shown or reported
    replaced: Any = None
    replaced_at: float = -math.inf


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
    session = st.session_state
    memory = session.setdefault("bound inputs", {}).setdefault(key, _Memory(shown))

    def report() -> None:
        value = session[key]
        if value == memory.value:
            return  # no move: Streamlit also calls back for a late value of an input that is gone
        recent = time.monotonic() - memory.replaced_at < _APPLIED_WITHIN_SECONDS
        if not (recent and value == memory.replaced):
            with sentences():
                on_change(value)
            memory.value, memory.replaced_at = value, -math.inf
        else:
            session[key] = memory.value

    if key in session and session[key] != memory.value:
        report()  # the callback is skipped when a newer request interrupts it
        st.rerun()
    if key in session and session[key] != shown:
        memory.replaced, memory.replaced_at = session[key], time.monotonic()
        session[key] = shown
    elif (
        key not in session
        or memory.replaced_at > session.get("run began", 0) - _SENT_WITHIN_SECONDS
    ):
        session[key] = shown
    memory.value = shown
    widget(key=key, on_change=report, **options | _as_default(widget, shown, options))


def _as_default(widget: Callable[..., Any], shown: Any, options: dict[str, Any]) -> dict[str, Any]:
    """A widget that is new to the browser starts at its default if the set value gets dropped."""
    takes = inspect.signature(widget).parameters
    if "index" in takes:
        listed = list(options["options"])
        return {"index": listed.index(shown) if shown in listed else None}
    return {"default" if "default" in takes else "value": shown}
