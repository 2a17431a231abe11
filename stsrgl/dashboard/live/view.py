"""The live view on a page: answer the browser's asks and carry out its commands."""

from dataclasses import replace
from typing import Any

import streamlit as st

from stsrgl.dashboard import address, jobs, state
from stsrgl.dashboard.link_rules import with_rule
from stsrgl.dashboard.live import component
from stsrgl.dashboard.live.picture import Picture, stage_key
from stsrgl.dashboard.live.runs import LiveRun
from stsrgl.dashboard.live.signals import rows_between
from stsrgl.dashboard.live.wire import Ask, Parts, key_of
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.pool import Progress
from stsrgl.dashboard.url import MOST_KNOCKED_OUT
from stsrgl.figures.theme import Spec
from stsrgl.known_links import ARROW, EDGE, Link
from stsrgl.result import Fit

_FIRST_FRAME_SECONDS = 0.2
_PAUSE_MS, _PAUSE_WHEN_BUSY_MS = 80, 500


def show_run(run: LiveRun) -> None:
    """Show a started run, and let the visitor pin it and knock out readings."""
    key, current = f"{run.name}.view", state.scene()
    asked_before = Ask.read(component.last_ask(key)).number

    @st.fragment
    def answer() -> None:
        ask = Ask.read(component.last_ask(key))
        restarted = _obey(ask.command, run)
        # Rerunning halfway down the page would reset the controls that are drawn after this.
        ended = run.has_moved_on and ask.number != asked_before
        if restarted or ended or state.scene() != current or address.unfollowed_visit():
            st.rerun()
        (run.preview or run.job).wait(_FIRST_FRAME_SECONDS, until=lambda now: bool(now.items))
        with sentences():
            parts = Parts(ask.have, only_urgent=not ask.idle or ask.number == asked_before)
            status = _status(run, run.job.progress)
            picture = Picture(run, ask, parts, st.session_state.get(f"{run.name}.pin"))
            described = picture.describe()
            pause = _PAUSE_WHEN_BUSY_MS if jobs.spare_workers() < 0 else _PAUSE_MS
            reply = parts.reply(
                number=ask.number,
                obeyed=ask.command["id"] if ask.command else 0,
                askAgainIn=pause if run.underway or picture.studies.pending else None,
                status=status,
                picture=described,
            )
            component.mount(key, reply)

    answer()


def _status(run: LiveRun, progress: Progress) -> Spec:
    fit: Fit | None = progress.items[-1].fit if progress.items else None
    status, share = progress.status, 0.0
    if run.underway and not progress.active:
        status = "running"  # it has just ended, and the rest of the page has yet to catch up
    if status == "waiting":
        text = jobs.WAITING
    elif status == "failed":
        text = progress.error
    elif status == "cancelled":
        text = "Stopped before the end."
    elif fit is None:
        text = "Starting"
    elif status == "running":
        text, share = fit.snapshot.stage, fit.snapshot.progress or 0.0
    else:
        ending = "Converged" if fit.converged else "Finished"
        text = f"{ending} in {progress.seconds:.1f} s"
    return {"state": status, "text": text, "share": share, "run": key_of(run.job.key)}


def _obey(command: dict[str, Any] | None, run: LiveRun) -> bool:
    """Carry out a command once. True if the run has to be started anew."""
    done = f"{run.name}.obeyed"
    if not command or command["id"] <= st.session_state.get(done, 0):
        return False
    st.session_state[done] = command["id"]
    name, film = command["name"], run.job.latest
    if name == "stop" and command["run"] == key_of(run.job.key):
        run.job.cancel()
    elif name == "restart":
        jobs.discard(run.job.slot)
        return True
    elif name == "pin" and film:
        shown = film.frames[-1].at_share(run.false_share, run.dataset)
        kept = replace(shown, id=key_of(shown.id, run.false_share))
        st.session_state[f"{run.name}.pin"] = stage_key(run), kept
    elif name == "unpin":
        st.session_state.pop(f"{run.name}.pin", None)
    elif name == "restore":
        state.change(knocked_out=())
    elif name == "rule" and command["stage"] == stage_key(run):
        source, target = (
            str(run.dataset.values.columns[command[end]]) for end in ("source", "target")
        )
        link = Link(source, ARROW if command["directed"] else EDGE, target)
        state.change(settings=with_rule(state.scene().settings, link, command["rule"]))
    elif name == "knock out" and command["stage"] == stage_key(run):
        values = run.dataset.values
        first, stop = rows_between(values.index, command["window"])
        if first < stop:
            stretches = (
                *state.scene().knocked_out,
                (str(values.columns[command["sensor"]]), first, stop),
            )
            state.change(knocked_out=stretches[-MOST_KNOCKED_OUT:])
    return False
