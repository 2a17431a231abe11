"""The files that a visitor has opened, and what reading them gave. Kept across pages."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.data.reading import Reading, ReadOptions, Upload, read
from stsrgl.errors import InputError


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


def set_option(name: str, value: Any) -> None:
    change(options=request().options.replace(**{name: value}))


def outcome() -> Reading | InputError | None:
    """Read the request, once, and make its table the current data of every page."""
    asked = request()
    if asked.files and "data.outcome" not in st.session_state:
        with st.spinner("Reading…"):
            st.session_state["data.outcome"] = _attempt(asked)
    return st.session_state.get("data.outcome")


def last_opened() -> Opened | None:
    """Where the table last given to `state.set_upload` came from."""
    return st.session_state.get("data.opened")


def _attempt(asked: Request) -> Reading | InputError:
    try:
        reading = read(asked.files, coordinates=asked.coordinates, **asked.options.given())
    except InputError as error:
        # A new one, since a traceback would keep every array of the attempt alive.
        return type(error)(*error.args)
    names = tuple(file.name for file in asked.files)
    places = asked.coordinates.name if asked.coordinates else None
    st.session_state["data.opened"] = Opened(names, places, reading)
    state.set_upload(reading.dataset)
    return reading
