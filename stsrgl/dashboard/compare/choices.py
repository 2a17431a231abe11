"""What to compare: the task, the methods and their settings."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.compare import linked
from stsrgl.dashboard.compare.known_graph import KnownGraph
from stsrgl.dashboard.method_card import method_card
from stsrgl.dashboard.text import plain
from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.experiments.comparison import Entry, Scenario
from stsrgl.experiments.comparison.tasks import TASKS
from stsrgl.methods.registry import DEFAULT_METHOD, METHODS
from stsrgl.problem import Method
from stsrgl.scene import SYNTHETIC

_OPENING = {
    "fill": ("interpolation", "softimpute", DEFAULT_METHOD, "bsum"),
    "undirected": ("cgl", "gsp-log", DEFAULT_METHOD, "bsum"),
    "directed": ("var", "tirso", DEFAULT_METHOD, "bsum"),
}


@dataclass(frozen=True, eq=False)
class Plan:
    task: str
    dataset: Dataset
    scenario: Scenario
    entries: dict[Hashable, Entry]  # by a key that is equal exactly when the entry is
    key: Hashable  # the same for the task and the scenario
    public: bool


def task() -> str:
    return linked.one_of(
        st.segmented_control,
        "Task",
        "task",
        "fill",
        options=list(TASKS),
        required=True,
        format_func=lambda name: TASKS[name].title,
    )


def plan(task: str, known: KnownGraph) -> Plan:
    """Draw the controls for methods and tuning, and return what they ask for."""
    scene = state.scene()
    redrawn = scene.source == SYNTHETIC and not (scene.rows or scene.sensors or known.upload)
    source = scene.synthetic if redrawn else known.dataset
    scenario = replace(scene.scenario(known.dataset), source=source, give_graph=known.given)
    names = linked.several(
        "Methods",
        f"methods.{task}",
        list(dict.fromkeys(name for name in _OPENING[task] if name in METHODS)),
        [name for name, method in METHODS.items() if TASKS[task].output in method.outputs],
        format_func=lambda name: METHODS[name].title,
    )
    if not names:
        raise InputError("Choose at least one method.")
    with st.expander("Tuning, settings and equations"):
        tune = linked.switch("Tune every method", "tune", True)
        st.caption(_tuning_rule(task, redrawn) if tune else "Each method runs at its defaults.")
        entries = []
        for name, tab in zip(names, st.tabs([plain(METHODS[n].title) for n in names]), strict=True):
            with tab:
                entries.append(_entry(METHODS[name], tune))
    return Plan(
        task,
        known.dataset,
        scenario,
        {(each.method, each.tune, *each.fixed.items()): each for each in entries},
        (task, state.damaged_key(), known.upload, known.given),
        scene.public and known.upload is None,
    )


def _tuning_rule(task: str, synthetic: bool) -> str:
    if synthetic:
        practice = "a separate draw of the same generator, with the same damage"
    elif task == "fill":
        practice = "a tenth of the visible readings, hidden in the shape of the gaps"
    else:
        practice = "a synthetic nearest-neighbour network with this table's size and gaps"
    goal = "lowest error" if task == "fill" else "highest F-score"
    return (
        f"Each method tries its defaults and its grid on {practice}, and keeps the settings with "
        f"the {goal}. Tuning never sees the cells or the graph that are scored."
    )


def _entry(method: Method, tune: bool) -> Entry:
    method_card(method)
    with st.container(width=560):
        declared = method.defaults.declarations()
        if linked.switch("Set by hand", f"by_hand.{method.name}"):
            fixed = {
                name: linked.declared(f"{method.name}.{name}", each, getattr(method.defaults, name))
                for name, each in declared.items()
            }
            return Entry(method.name, fixed, tune=False)
        grid = [f"{declared[n].label} {', '.join(map(str, at))}" for n, at in method.tuning.items()]
        if grid:
            st.caption(plain(f"Grid: {'; '.join(grid)}."))
        if chosen := [each.label for each in declared.values() if each.automatic]:
            st.caption(plain(f"Chosen by the method from the readings: {', '.join(chosen)}."))
        elif not method.tuning:
            st.caption("Nothing to tune.")
    return Entry(method.name, tune=tune)
