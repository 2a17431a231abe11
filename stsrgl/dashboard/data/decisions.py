"""Show how a file was read, ask what is unclear, and let the visitor overrule any of it."""

from dataclasses import replace
from functools import partial
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.own_files import OwnFiles, UnrelatedFilesError
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.widgets import bound
from stsrgl.data.reading import Ambiguous, Reading, ReadOptions
from stsrgl.data.reading.options import ALL, NONE, Option
from stsrgl.errors import InputError

_SUGGESTIONS = {
    "timezone": (NONE, "UTC", *sorted(zone for zone in available_timezones() if "/" in zone)),
    "time_step": (NONE, "1min", "10min", "15min", "1h", "1D", "B", "1W", "MS"),
    "missing": (NONE, "text", "-9999", "-999", "-1", "0"),
    "separator": (",", ";", "tab", "|", "space"),
    "encoding": ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949"),
    "variable": (ALL,),
    "mask": (NONE,),
    "time_columns": (NONE,),
}


def refusal(error: InputError) -> None:
    """Ask the reader's question with a button per answer, or say why the file cannot be used."""
    if isinstance(error, UnrelatedFilesError):
        _ask_about_joining(error)
        return
    if not isinstance(error, Ambiguous):
        st.error(plain(error), icon=":material/error:")
        return
    option = ReadOptions.declarations()[error.option]
    st.warning(plain(error.cause), icon=":material/help:")
    with st.container(horizontal=True):
        for value, meaning in error.choices.items():
            label = plain(f"{value}: {meaning}" if meaning else value)
            st.button(label, on_click=_answer, args=(option, value), type="primary")
    if not error.choices:
        _control(option, (), key="data.answer")


def _ask_about_joining(error: InputError) -> None:
    files = state.visitor().files
    last, joined = files.readings[-1], replace(files, join_unrelated=True)
    st.warning(plain(error), icon=":material/help:")
    with st.container(horizontal=True):
        alone = partial(state.open_files, OwnFiles((last,)), another_table=True)
        st.button(f"Open {plain(last.name)} alone", on_click=alone, type="primary")
        st.button("Join them anyway", on_click=state.open_files, args=(joined,))


def _answer(option: Option, value: str) -> None:
    """An answer about one missing code must not undo the answers about others."""
    earlier = state.visitor().files.options.missing or ()
    _set_option(option.name, (*earlier, value) if option.name == "missing" else value)


def _set_option(name: str, value: Any) -> None:
    _read_with(state.visitor().files.options.replace(**{name: value}))


def _read_with(options: ReadOptions) -> None:
    state.open_files(replace(state.visitor().files, options=options))


def decision_list(reading: Reading) -> None:
    """Each decision, with its control beside it where an option overrules it."""
    options = ReadOptions.declarations()
    for number, decision in enumerate(reading.decisions):
        with st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False):
            st.markdown(plain(decision.text), width="stretch")
            if decision.option:
                with st.popover("Change", type="tertiary", key=f"data.change.{number}"):
                    option = options[decision.option]
                    st.caption(plain(option.meaning))
                    _control(option, _offers(option, reading), key=f"data.decision.{number}")


def all_options(reading: Reading | None) -> None:
    given = state.visitor().files.options.given()
    options = list(ReadOptions.declarations().values())
    with st.expander("All reading options", icon=":material/tune:"):
        for first in range(0, len(options), 3):
            for place, option in zip(st.columns(3), options[first : first + 3], strict=False):
                with place:
                    _control(option, _offers(option, reading), key="data.option")
    if given:
        labels = ", ".join(option.label.lower() for option in options if option.name in given)
        st.button(
            f"Undo your choices ({labels})",
            icon=":material/undo:",
            type="tertiary",
            on_click=partial(_read_with, ReadOptions()),
        )


def _offers(option: Option, reading: Reading | None) -> tuple[str, ...]:
    if reading is None:
        return ()
    if option.name.endswith("_columns"):
        return tuple(filter(None, reading.columns))
    about = (each for each in reading.decisions if each.option == option.name)
    return tuple(choice for decision in about for choice in decision.choices)


def _control(option: Option, offers: tuple[str, ...], key: str) -> None:
    value: Any = getattr(state.visitor().files.options, option.name)
    show = partial(
        bound,
        key=f"{key}.{option.name}",
        on_change=lambda new: _set_option(option.name, None if new in ([], "") else new),
        label=option.label,
        help=plain(option.meaning),
        placeholder="automatic",
    )
    if option.kind is int:
        show(st.number_input, value, min_value=option.low, max_value=option.high, value=None)
        return
    chosen = list(value or ()) if option.kind is tuple else [value] * (value is not None)
    known = option.choices or (*offers, *_SUGGESTIONS.get(option.name, ()), *chosen)
    entries: Any = {"options": list(dict.fromkeys(known)), "accept_new_options": not option.choices}
    if option.kind is tuple:
        show(st.multiselect, chosen, **entries)
    else:
        show(st.selectbox, value, index=None, **entries)
