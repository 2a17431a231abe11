"""The sidebar's damage and method controls."""

from dataclasses import replace

import streamlit as st

from stsrgl.api import configure
from stsrgl.dashboard import picker, state
from stsrgl.dashboard.binding import bound
from stsrgl.dashboard.explore.known import known_links
from stsrgl.dashboard.explore.penalty_curve import penalty_curve
from stsrgl.dashboard.link_rules import DISTANCE, LISTS, takes_rules, without_rules
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.widgets import controls, section
from stsrgl.data.damage import Damage
from stsrgl.methods.registry import METHODS
from stsrgl.settings import Settings

_MAIN_METHODS = {"em": "Default (EM)", "bsum": "Algorithm 1"}
_MAIN_DAMAGE = ("sampling_rate", "noise_variance")
_FAULTS = ("faults", "fault_kind")


def damage_section() -> None:
    picker.damage_controls(_MAIN_DAMAGE)
    others = [name for name in Damage.declarations() if name not in _MAIN_DAMAGE + _FAULTS]
    section("Outages and blackouts", lambda: picker.damage_controls(others))
    section("Planted faults", lambda: picker.damage_controls(_FAULTS))


def method_section(run: LiveRun | None) -> None:
    """The method and its settings, penalties first."""
    settings = state.scene().settings
    bound(
        st.segmented_control,
        settings.method if settings.method in _MAIN_METHODS else None,
        key="scene.method",
        on_change=_use_method,
        label="Method",
        options=list(_MAIN_METHODS),
        format_func=_MAIN_METHODS.get,
        width="stretch",
        help="EM chooses its own settings and says how sure it is. Algorithm 1 is the paper's.",
    )
    if settings.method not in _MAIN_METHODS:
        st.caption(f"Running {plain(METHODS[settings.method].title)}.")
    declared = settings.declarations()
    penalties = [name for name, each in declared.items() if "penalty" in each.label.lower()]
    placed = [*penalties, *LISTS, DISTANCE]
    advanced = [name for name, each in declared.items() if each.advanced and name not in placed]
    chosen = _last_choices(settings, run)

    def show(names: list[str]) -> None:
        controls(
            f"scene.{settings.method}", settings, picker.setter("settings"), names, chosen=chosen
        )

    for name in penalties:
        show([name])
        penalty_curve(declared[name], run)
    show([name for name in declared if name not in placed + advanced])
    if takes_rules(settings):
        section("Links that you know", known_links)
    section("More settings", lambda: show(advanced))
    section("Other methods", _any_method)
    st.button(
        "Reset the settings",
        on_click=lambda: state.change(settings=configure(settings.method)),
        disabled=settings == configure(settings.method),
        width="stretch",
    )


def _any_method() -> None:
    bound(
        st.selectbox,
        state.scene().settings.method,
        key="scene.any_method",
        on_change=_use_method,
        label="Method to run",
        options=list(METHODS),
        format_func=lambda name: METHODS[name].title,
    )


def _use_method(name: str | None) -> None:
    """Switch method, and come back to a method as it was left."""
    left = st.session_state.setdefault("settings by method", {})
    now = state.scene()
    left[now.settings.method] = state.data_key(replace(now, rows=None)), now.settings
    if name:
        data, settings = left.get(name, (None, configure(name)))
        is_same = data == left[now.settings.method][0]
        state.change(settings=settings if is_same else without_rules(settings))


def _last_choices(settings: Settings, run: LiveRun | None) -> Settings | None:
    """Sliders stay at the previous choices while the method makes new ones."""
    choices = st.session_state.setdefault("choices by method", {})
    if run and run.chosen:
        choices[settings.method] = run.chosen
    return choices.get(settings.method)
