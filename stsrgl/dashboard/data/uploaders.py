"""The fields that take a visitor's files. A file goes where it belongs, whichever field got it."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.notices import sentences
from stsrgl.dashboard.own_files import OwnFiles, is_coordinates, is_saved_run
from stsrgl.dashboard.text import plain
from stsrgl.data.reading import Upload
from stsrgl.errors import InputError
from stsrgl.storage import SUFFIX, read_run

_REPLACE, _JOIN = "replaces what is open", "is joined to it"
_NEXT_FILE = "data.next file"
_MOST_LISTED = 8


def file_fields() -> None:
    left, right = st.columns([3, 2])
    with left:
        _field(
            "Readings: CSV or other text, Excel, Parquet, NetCDF, .mat or .npz",
            "data.files",
            _take_readings,
            accept_multiple_files=True,
            help="A column per sensor, or a row per reading. Zipped files and saved runs open too, "
            "and several files of one network are joined. They stay in the server's memory, "
            "for you alone.",
        )
    with right:
        _field(
            "Coordinates (optional)",
            "data.places",
            _take_coordinates,
            help="A row per sensor with its name, and latitude and longitude or x and y. "
            "With these, the graphs are drawn on a map.",
        )


def saved_run_field() -> None:
    _field(f"Open a saved run ({SUFFIX})", "results.file", _refuse_as_run)


def open_files() -> None:
    """Name the files in use, each with a button that removes it, and ask about the next."""
    files = state.visitor().files
    if not (files.readings or files.coordinates):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Open:**", width="content")
        for place, file in enumerate(files.readings[:_MOST_LISTED]):
            others = files.readings[:place] + files.readings[place + 1 :]
            _remover(file.name, place, replace(files, readings=others) if others else OwnFiles())
        if unlisted := files.readings[_MOST_LISTED:]:
            st.markdown(f"and {len(unlisted)} more", width="content")
        if files.coordinates:
            label = f"coordinates from {files.coordinates.name}"
            _remover(label, -1, replace(files, coordinates=None))
        st.button("Close", type="tertiary", on_click=state.open_files, args=(OwnFiles(),))
    if files.readings:
        st.radio("The next file of readings", [_REPLACE, _JOIN], key=_NEXT_FILE, horizontal=True)
    else:
        st.info("These are coordinates. Now open the readings that they belong to.")


def _remover(label: str, place: int, rest: OwnFiles) -> None:
    st.button(
        plain(label),
        f"data.remove.{state.visitor().files.token}.{place}",
        help="Remove this file",
        on_click=state.open_files,
        args=(rest,),
        icon=":material/close:",
    )


def _field(label: str, name: str, take: Callable[[list[Upload]], None], **options: Any) -> None:
    """A field hands its files over and is empty again, so that it never lists other ones."""
    session = st.session_state
    edition = session.setdefault(f"{name}.edition", 0)
    key = f"{name}.{edition}"

    def hand_over() -> None:
        given = session.get(key)
        if not given or session[f"{name}.edition"] != edition:
            return
        listed = given if isinstance(given, list) else [given]
        refusal = None
        try:
            _sort([Upload(file.name, file.getvalue()) for file in listed], take)
        except InputError as error:
            refusal = state.visitor().moves, str(error)
        session.update({f"{name}.edition": edition + 1, f"{name}.refusal": refusal})

    if st.file_uploader(label, key=key, on_change=hand_over, **options):
        hand_over()  # a newer message can cut the callback short
        st.rerun()
    moves, refusal = session.get(f"{name}.refusal") or (None, "")
    if moves == state.visitor().moves:
        with sentences():
            raise InputError(refusal)


def _sort(files: list[Upload], take: Callable[[list[Upload]], None]) -> None:
    run = next(filter(is_saved_run, files), None)
    if run is None:
        take(files)
    elif len(files) > 1:
        raise InputError(f"{run.name} is a saved run, which cannot be joined. Open it alone.")
    else:
        state.open_run(run.name, read_run(io.BytesIO(run.data), run.name))


def _take_readings(new: list[Upload]) -> None:
    files = state.visitor().files
    if len(new) == 1 and is_coordinates(new[0]):
        _take_coordinates(new)
    elif not files.readings:
        state.open_files(OwnFiles(tuple(new), files.coordinates), another_table=True)
    elif st.session_state.get(_NEXT_FILE) == _JOIN:
        state.open_files(replace(files, readings=(*files.readings, *new), join_unrelated=False))
    else:
        state.open_files(OwnFiles(tuple(new)), another_table=True)


def _take_coordinates(new: list[Upload]) -> None:
    state.open_files(replace(state.visitor().files, coordinates=new[0]))


def _refuse_as_run(new: list[Upload]) -> None:
    kind = "lists coordinates, and is" if is_coordinates(new[0]) else "is"
    raise InputError(
        f"{new[0].name} {kind} not a saved run. Open readings and coordinates on the Data page."
    )
