"""The words around the live view: what is on show, and how to read it."""

import streamlit as st

from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.method_card import method_card
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.widgets import section
from stsrgl.methods.registry import find_method
from stsrgl.phrases import counted

_READING = """
- **Moving together** joins sensors whose surprises coincide within one time step, after allowing
  for all the other sensors. A dashed edge is negative: one goes up as the other goes down.
- **Who leads whom** has an arrow where one sensor's past helps to predict another. An arrow is not
  proof of a cause. The method never sees the coordinates.
- **Point at a link** for its chance of being real, and click it to forbid or require it. The
  sidebar's share of false links decides how many are drawn.
- **The series** shows what the method was given in grey, what was hidden from it in orange, and its
  fills in blue. Only readings hidden on purpose are scored; those that were really missing are not.
- **The curves** follow the run. The default method first tries out settings, so its objective may
  rise until the break in the line, where the final fit begins. A last step in the error is the
  learned correction, which never changes the graphs.
- **The graph scores** count entries under 5% of the largest as absent.
- Click a sensor to open it, and shift-click to add it. The address bar holds this view's data,
  damage and settings, so a link to a sample or to synthetic data gives everyone the same result.
"""


def headline(run: LiveRun) -> None:
    steps, sensors = run.dataset.values.shape
    hidden, readings = run.damaged.hidden.sum(), run.dataset.values.count().sum()
    facts = [f"{counted(sensors, 'sensor')} × {counted(steps, 'step')}"]
    if (missing := 1 - readings / (steps * sensors)) >= 0.005:
        facts.append(f"{missing:.0%} really missing")
    if hidden:
        share = f"{counted(hidden, 'reading')} ({hidden / readings:.0%})"
        facts.append(f"{share} hidden to test the fills")
    else:
        facts.append("nothing hidden, so the fills are not scored")
    st.markdown(f"**{plain(run.dataset.name)}** &ensp; :gray[{' · '.join(facts)}]")


def notes(run: LiveRun) -> None:
    for note in run.fit.notes if run.fit else ():
        st.caption(f":material/info: {plain(note)}")
    section("How to read this page", lambda: st.markdown(_READING))
    method = find_method(run.scene.settings.method)
    section(f"The method: {plain(method.title)}", lambda: method_card(method))
    if run.dataset.credit:
        st.caption(plain(run.dataset.credit))
