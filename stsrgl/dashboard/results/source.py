"""Where the page's table comes from: a saved run to open, and the code that would load it."""

from dataclasses import dataclass, replace

import streamlit as st

from stsrgl.dashboard import state
from stsrgl.dashboard.data.opened import last_opened
from stsrgl.dashboard.page import sentences
from stsrgl.export.results import Origin
from stsrgl.export.snippet import call, reading_code
from stsrgl.scene import EPA, SAVED, SYNTHETIC, UPLOAD
from stsrgl.settings import Settings
from stsrgl.storage import SUFFIX, SavedRun, read_run


@dataclass(frozen=True)
class _Opened:
    file_name: str
    run: SavedRun


def run_opener() -> None:
    """A file field for a saved run."""

    def open_file() -> None:
        if file := st.session_state["results.file"]:
            with sentences():
                run = read_run(file, file.name)
                run = replace(run, fit=run.fit.on_grid)  # pages show every step
                st.session_state["results.opened"] = _Opened(file.name, run)
                state.open_run(run.fit, run.dataset)

    label = f"Open a saved run ({SUFFIX})"
    st.file_uploader(label, type=SUFFIX, key="results.file", on_change=open_file)


def opened_run() -> SavedRun | None:
    """The saved run, while it is the current data with its own settings."""
    return st.session_state["results.opened"].run if state.saved_run() else None


def without_saved_choices(settings: Settings) -> Settings:
    """Reopen what a saved run chose from its data, which a fair check must choose again."""
    opened = st.session_state.get("results.opened")
    if opened is None or opened.run.fit.requested.method != settings.method:
        return settings
    asked, chosen = opened.run.fit.requested.to_dict(), opened.run.fit.settings.to_dict()
    kept = settings.to_dict()
    return settings.replace(**{n: None for n in asked if asked[n] is None and kept[n] == chosen[n]})


def origin() -> Origin:
    if state.saved_run():
        return Origin("", model_file=st.session_state["results.opened"].file_name)
    scene = state.scene()
    upload = last_opened() if scene.source == UPLOAD else None
    if upload:
        options = upload.reading.options.given()
        code = reading_code(upload.file_names, upload.coordinates_name, options)
    elif scene.source == SAVED:
        code = f"table = stsrgl.load({st.session_state['results.opened'].file_name!r}).table"
    elif scene.source == SYNTHETIC:
        recipe = call("recipe = Synthetic", [], scene.synthetic.to_dict())
        code = "from stsrgl.data.synthetic import Synthetic, generate\n\n"
        code += f"{recipe}\ntable = generate(recipe).values"
    elif scene.source == EPA:
        code = "from stsrgl.data.epa import california_pm25\n\ntable = california_pm25().values"
    else:
        code = f"table = stsrgl.sample({scene.source!r}).values"
    if scene.rows:
        code += f"\ntable = table.iloc[{scene.rows[0]}:{scene.rows[1]}]"
    if scene.sensors:
        code += f"\ntable = table[{state.dataset().values.columns.tolist()!r}]"
    return Origin(code, tuple(map(str, upload.reading.decisions)) if upload else ())
