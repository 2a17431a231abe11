"""Controls built from `Setting` declarations."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.notices import sentences
from stsrgl.settings import Declared, Setting, Value

Group = TypeVar("Group", bound=Declared)

_ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 7)


def choice(label: str, key: str, options: Iterable[str], default: str = "", **more: Any) -> str:
    """Buttons, with the first or `default` chosen at the start. The choice outlasts the page."""
    names, more = list(options), {"key": key, "persist_state": "session", **more}
    return st.segmented_control(label, names, default=default or names[0], required=True, **more)


def section(label: str, draw: Callable[[], object]) -> None:
    """An expander whose contents cost nothing while it is closed."""
    expander = st.expander(label, key=f"section {label}", on_change="rerun")
    if expander.open:
        with expander, sentences():
            draw()


def edit(key: str, default: Group, names: Iterable[str] | None = None) -> Group:
    """Controls for a group of settings that this visitor keeps under `key`, across pages."""
    kept = st.session_state.setdefault("edited", {})
    slot = key, default

    def store(name: str, value: Value) -> None:
        kept[slot] = kept.get(slot, default).replace(**{name: value})

    controls(key, kept.get(slot, default), store, names)
    return kept.get(slot, default)


def controls(
    key: str,
    group: Declared,
    on_change: Callable[[str, Value], None],
    names: Iterable[str] | None = None,
    *,
    chosen: Declared | None = None,
) -> None:
    """A control for each named setting. Automatic ones start at their value in `chosen`."""
    declared = group.declarations()
    for name in declared if names is None else names:
        value, automatic = getattr(group, name), getattr(chosen, name, None)
        control(f"{key}.{name}", declared[name], value, partial(on_change, name), automatic)


def control(
    key: str,
    setting: Setting,
    value: Value,
    on_change: Callable[[Value], None],
    chosen: Value = None,
) -> None:
    """A slider, switch, list or field that shows `value`, or `chosen` where that is None."""
    label = setting.label + (" :gray[· auto]" if value is None else "")
    shown: Any = chosen if value is None else value
    show = partial(bound, key=key, on_change=on_change, label=label, help=setting.meaning)
    if setting.choices:
        show(st.selectbox, shown, options=setting.choices, placeholder="chosen from the data")
    elif setting.kind is bool:
        show(st.toggle, bool(shown))
    elif setting.kind is str:
        show(st.text_input, shown)
    elif setting.log or shown is None:
        stops = {
            _label(stop): stop
            for stop in (*slider_stops(setting), chosen, shown)
            if stop is not None
        }
        options = [None] * (shown is None) + sorted(stops.values())
        show(st.select_slider, shown, options=options, format_func=_label)
    else:
        low, high = setting.slider_range
        low, high = setting.kind(min(low, shown)), setting.kind(max(high, shown))
        style: dict[str, Any] = (
            {} if setting.kind is int else {"step": _step(setting), "format": "%.3g"}
        )
        if (low, high) != setting.slider_range:  # other ends make another widget
            style["key"] = f"{key}.widened"
        show(st.slider, shown, min_value=low, max_value=high, **style)


def slider_stops(setting: Setting) -> list[Any]:
    """The round values along a numeric setting's slider."""
    low, high = setting.slider_range
    if setting.log:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        inner = [float(f"{digits}e{power}") for power in powers for digits in _ROUND_NUMBERS]
    else:
        step = _step(setting)
        inner = [round(low + step * count, 10) for count in range(int((high - low) / step))]
    return sorted({setting.kind(stop) for stop in (low, *inner, high) if low <= stop <= high})


def _step(setting: Setting) -> float:
    low, high = setting.slider_range
    step = 10.0 ** math.floor(math.log10((high - low) / 20))
    return max(step, 1) if setting.kind is int else step


def _label(stop: Any) -> str:
    return "auto" if stop is None else f"{stop:.0f}" if stop >= 1000 else f"{stop:.3g}"
