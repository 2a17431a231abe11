"""The files that a visitor has opened, and what reading them gave. Kept across pages."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from stsrgl.dashboard import jobs, state
from stsrgl.data.reading import Reading, ReadOptions, Upload, read
from stsrgl.errors import InputError

_SLOT = "data.read"


@dataclass(frozen=True)
class Request:
    files: tuple[Upload, ...] = ()
    coordinates: Upload | None = None
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Opened:
    """The visitor's table, and the names of the files that it came from."""

    file_names: tuple[str, ...]
    coordinates_name: str | None
    reading: Reading


def request() -> Request:
    return st.session_state.setdefault("data.request", Request())


def change(**fields: Any) -> None:
    """Change what is to be read. The reading itself waits for `outcome`."""
    st.session_state["data.request"] = replace(request(), **fields)
    st.session_state.pop("data.outcome", None)
    jobs.discard(_SLOT)


def set_option(name: str, value: Any) -> None:
    change(options=request().options.replace(**{name: value}))


def outcome() -> Reading | InputError | None:
    """Read the request, once, and make its table the current data of every page."""
    asked = request()
    if asked.files and "data.outcome" not in st.session_state:
        found = _read_in_pool(asked)
        if isinstance(found, Reading):
            _make_current(asked, found)
        st.session_state["data.outcome"] = found
        jobs.discard(_SLOT)
    return st.session_state.get("data.outcome")


def last_opened() -> Opened | None:
    """Where the table last given to `state.set_upload` came from."""
    return st.session_state.get("data.opened")


def _read_in_pool(asked: Request) -> Reading | InputError:
    """Reading takes a worker like any other job, so a class's uploads cannot all run at once."""
    job = jobs.start(_SLOT, asked, partial(_attempt, asked))
    with st.spinner("Reading…"):
        notice = st.empty()
        while job.active:
            job.wait(0.5)
            # Drawing is also what lets Streamlit cut this wait short when the visitor moves on.
            if job.status == "waiting":
                notice.caption(jobs.WAITING)
            else:
                notice.empty()
    if job.status == "cancelled":
        st.stop()
    return job.latest if job.status == "done" else InputError(job.progress.error)


def _attempt(asked: Request) -> Iterator[Reading | InputError]:
    try:
        yield read(asked.files, coordinates=asked.coordinates, **asked.options.given())
    except InputError as error:
        # A new one, since a traceback would keep every array of the attempt alive.
        yield type(error)(*error.args)


def _make_current(asked: Request, reading: Reading) -> None:
    names = tuple(file.name for file in asked.files)
    places = asked.coordinates.name if asked.coordinates else None
    st.session_state["data.opened"] = Opened(names, places, reading)
    state.set_upload(reading.dataset)
