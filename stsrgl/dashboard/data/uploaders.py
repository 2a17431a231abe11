"""The fields that take a visitor's files."""

import streamlit as st

from stsrgl.dashboard.data import opened
from stsrgl.dashboard.text import plain
from stsrgl.data.reading import ReadOptions, Upload


def file_fields() -> None:
    """Streamlit empties these fields on a page switch, so their files are kept elsewhere."""
    round_ = st.session_state.setdefault("data.round", 0)
    files_key, places_key = f"data.files.{round_}", f"data.places.{round_}"

    def take_files() -> None:
        files = tuple(Upload(file.name, file.getvalue()) for file in st.session_state[files_key])
        # Coordinates that are no longer in their field belonged to the earlier files.
        opened.change(files=files, options=ReadOptions())
        take_places()

    def take_places() -> None:
        file = st.session_state.get(places_key)
        opened.change(coordinates=file and Upload(file.name, file.getvalue()))

    left, right = st.columns([3, 2])
    left.file_uploader(
        "Readings: CSV or other text, Excel, Parquet, NetCDF, .mat or .npz",
        accept_multiple_files=True,
        key=files_key,
        on_change=take_files,
        help="A column per sensor, or a row per reading. Zipped files open too, and several files "
        "of one network are joined. They stay in the server's memory, for you alone.",
    )
    right.file_uploader(
        "Coordinates (optional)",
        key=places_key,
        on_change=take_places,
        help="A row per sensor with its name, and latitude and longitude or x and y. "
        "With these, the graphs are drawn on a map.",
    )


def open_files() -> None:
    """Name the files in use once their field no longer does, with a button that closes them."""
    asked = opened.request()
    if not asked.files or st.session_state.get(f"data.files.{st.session_state['data.round']}"):
        return
    names = [file.name for file in asked.files[:3]]
    names += [f"{len(asked.files) - 3} more"] * (len(asked.files) > 3)
    places = f", with coordinates from {asked.coordinates.name}" if asked.coordinates else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Open:** {plain(', '.join(names) + places)}", width="content")
        st.button("Close", icon=":material/close:", type="tertiary", on_click=_close)


def _close() -> None:
    opened.change(files=(), coordinates=None, options=ReadOptions())
    st.session_state["data.round"] += 1  # New keys are the only way to empty the fields.
