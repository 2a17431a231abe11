"""A button for every output. Files are built on the click, in memory."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial

import streamlit as st

from stsrgl.dashboard.results import work
from stsrgl.dashboard.results.work import Checks
from stsrgl.errors import InputError
from stsrgl.export.outputs import Output, full_set
from stsrgl.export.results import ExportOptions, Results
from stsrgl.export.snippet import snippet

_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet"}
_COLUMNS = 3


def downloads(checks: Checks) -> None:
    layout = ExportOptions.declarations()["long"]
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        suffix = st.radio(
            "Tables as",
            list(_FORMATS),
            format_func=_FORMATS.__getitem__,
            horizontal=True,
            key="results.format",
            persist_state="session",
        )
        long = st.toggle(
            layout.label, help=layout.meaning, key="results.long", persist_state="session"
        )
    results = replace(checks.results, options=checks.results.options.replace(long=long))
    missing = [name for name in checks.jobs if getattr(results, name) is None]
    files = full_set(results.run.fit.method, suffix)
    obstacles = [_obstacle(results, output, each, missing) for output, each in files]
    for first in range(0, len(files), _COLUMNS):
        row = zip(st.columns(_COLUMNS), files[first:], obstacles[first:], strict=False)
        for column, (output, each), obstacle in row:
            with column.container(gap="xsmall"):
                _button(results, output, each, obstacle)
    ready = [file for file, obstacle in zip(files, obstacles, strict=True) if not obstacle]
    st.download_button(
        "All of these, zipped" if len(ready) == len(files) else "Those that are ready, zipped",
        partial(_zipped, results, ready),
        f"{_stem(results)}-results.zip",
        on_click="ignore",
        icon=":material/folder_zip:",
    )
    with st.expander("The Python snippet"):
        st.code(snippet(results), language="python")
    for name in missing:
        if name != "trust":  # its bar is at the top of the page
            work.follow(checks.jobs[name])


def _button(results: Results, output: Output, suffix: str, obstacle: str | None) -> None:
    st.download_button(
        f"{output.title} ({suffix})",
        partial(_contents, results, output, suffix),
        f"{_stem(results)}-{output.name}{suffix}",
        key=f"results.download.{output.name}{suffix}",
        on_click="ignore",
        type="primary" if output.name in ("filled", "report") else "secondary",
        icon=":material/download:",
        disabled=obstacle is not None,
        width="stretch",
    )
    st.caption(obstacle or output.meaning)


def _obstacle(results: Results, output: Output, suffix: str, missing: list[str]) -> str | None:
    if set(output.checks) & set(missing):
        return "Ready once the checks have finished."
    try:
        output.check_ready(results, suffix)
    except InputError as error:
        return str(error)
    return None


def _contents(results: Results, output: Output, suffix: str) -> bytes:
    file = io.BytesIO()
    output.write(results, suffix, file)
    return file.getvalue()


def _zipped(results: Results, files: list[tuple[Output, str]]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for output, suffix in files:
            archive.writestr(output.name + suffix, _contents(results, output, suffix))
    return packed.getvalue()


def _stem(results: Results) -> str:
    name = re.sub(r"\.\w{2,7}$", "", results.run.dataset.name)
    return re.sub(r"\W+", "-", name)[:60].strip("-") or "table"
