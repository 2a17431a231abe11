"""The data that every visitor can choose from, loaded once per server."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from stsrgl.dashboard.notices import NoDataError
from stsrgl.data import epa
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import describe_folder, read_folder, sample_folders
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.errors import InputError
from stsrgl.scene import EPA, SYNTHETIC, Scene

# A recipe, or a file and the time of its last change.
MadeFrom = Synthetic | tuple[Path, int]


def public_sources() -> dict[str, str]:
    """The title of each source, by name."""
    titles = {name: describe_folder(folder)["title"] for name, folder in sample_folders().items()}
    return titles | {SYNTHETIC: "Synthetic, with known graphs", EPA: f"{epa.TITLE} (EPA)"}


def origin(scene: Scene) -> MadeFrom:
    """What a public table is made from."""
    if scene.source == SYNTHETIC:
        return scene.synthetic
    if scene.source == EPA:
        file = epa.cached_file()
        if not file.exists():
            raise NoDataError(f"{epa.TITLE} is not here yet. Press Download in the sidebar.")
    elif folder := sample_folders().get(scene.source):
        file = folder / "values.csv"
    else:
        raise InputError(f"The data {scene.source} is no longer there. Choose another.")
    return file, file.stat().st_mtime_ns


@st.cache_resource(max_entries=8, show_spinner="Reading the data")
def load(made_from: MadeFrom) -> Dataset:
    if isinstance(made_from, Synthetic):
        return generate(made_from)
    file = made_from[0]
    return in_one_block(
        epa.california_pm25() if file == epa.cached_file() else read_folder(file.parent)
    )


def in_one_block(dataset: Dataset) -> Dataset:
    """A table as read has an array per column, which makes every later step many times slower."""
    return replace(dataset, values=dataset.values.copy())
