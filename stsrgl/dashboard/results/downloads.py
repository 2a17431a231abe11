"""A button for every output. web/downloads.js reports a click, and the file is then made."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from stsrgl.dashboard import jobs, scripts, state
from stsrgl.dashboard.live.wire import key_of
from stsrgl.dashboard.results import work
from stsrgl.dashboard.results.work import Checks
from stsrgl.dashboard.review import accepted_of
from stsrgl.errors import InputError
from stsrgl.export.outputs import Output, full_set
from stsrgl.export.results import ExportOptions, Results
from stsrgl.export.snippet import snippet
from stsrgl.progress import in_one_go

_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet"}
_COLUMNS = 3
_ALL = "download-all"
_UNDER_WAY = ("waiting", "running", "done")  # one may end while the page is being drawn
_AWAITED = "Ready once the checks have finished."
_Maker = Callable[[], Iterator[float | bytes]]  # the share that is done, and last the file


def downloads(checks: Checks) -> None:
    layout = ExportOptions.declarations()["long"]
    choices = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with choices:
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
    awaited = {name for name in missing if checks.jobs[name].status in _UNDER_WAY}
    obstacles = [_obstacle(results, *file, set(missing), awaited) for file in files]
    ready = [file for file, obstacle in zip(files, obstacles, strict=True) if not obstacle]
    makers: dict[str, _Maker] = {
        f"download-{at}": partial(in_one_go, _contents, results, *file)
        for at, file in enumerate(files)
    }
    makers[_ALL] = partial(_zipped, results, ready)
    blocked = [*obstacles, _AWAITED in obstacles]
    click = scripts.last_report("downloads") or {"number": 0, "buttons": []}
    made = _made(click, {k: makers[k] for k, no in zip(makers, blocked, strict=True) if not no})
    contents: dict[str, Any] = {key: made.get(key, partial(_file, makers[key])) for key in makers}
    for place, (key, file, obstacle) in enumerate(zip(makers, files, obstacles, strict=False)):
        if place % _COLUMNS == 0:
            row = st.columns(_COLUMNS)
        with row[place % _COLUMNS].container(gap="xsmall"):
            _button(key, contents[key], _stem(results), *file, obstacle)
    complete = set(obstacles) <= {None, _AWAITED}
    choices.space("stretch")
    choices.download_button(  # at the top, where its bar appears
        "All of these, zipped" if complete else "Those that can be made, zipped",
        contents[_ALL],
        f"{_stem(results)}-results.zip",
        key=_ALL,
        on_click="ignore",
        icon=":material/folder_zip:",
    )
    table = key_of((state.data_key(), accepted_of(state.verdicts())))
    scripts.mount("downloads", table=table, answered=click["number"], made=list(made))
    with st.expander("The Python snippet"):
        st.code(snippet(results), language="python")
    for name in missing:
        if name != "trust":  # its bar is at the top of the page
            work.follow(checks.jobs[name])


def _made(click: dict[str, Any], makers: dict[str, _Maker]) -> dict[str, bytes]:
    """The files that the last click waits for and that have been made, and a bar for the others."""
    made = {}
    with st.container():
        for key, maker in makers.items():
            if key not in click["buttons"]:
                jobs.discard(f"results.{key}")
                continue
            job = jobs.start(f"results.{key}", click["number"], maker)
            job.wait(0.5)  # most files take less, and need no bar
            if job.status == "done":
                made[key] = job.latest
            else:
                work.follow(job, "Making the file")
    return made


def _button(
    key: str, contents: Any, stem: str, output: Output, suffix: str, obstacle: str | None
) -> None:
    st.download_button(
        f"{output.title} ({suffix})",
        contents,
        f"{stem}-{output.name}{suffix}",
        key=key,
        on_click="ignore",
        type="primary" if output.name in ("filled", "report") else "secondary",
        icon=":material/download:",
        disabled=obstacle not in (None, _AWAITED),
        width="stretch",
    )
    st.caption(obstacle or output.meaning)


def _obstacle(
    results: Results, output: Output, suffix: str, missing: set[str], awaited: set[str]
) -> str | None:
    if needed := missing & set(output.checks):
        return _AWAITED if needed <= awaited else "This needs a check that did not finish."
    try:
        output.check_ready(results, suffix)
    except InputError as error:
        return str(error)
    return None


def _file(maker: _Maker) -> float | bytes:
    """For a click that comes before the page's script can hold it."""
    *_, contents = maker()
    return contents


def _contents(results: Results, output: Output, suffix: str) -> bytes:
    file = io.BytesIO()
    output.write(results, suffix, file)
    return file.getvalue()


def _zipped(results: Results, files: list[tuple[Output, str]]) -> Iterator[float | bytes]:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for done, (output, suffix) in enumerate(files):
            yield done / len(files)
            archive.writestr(output.name + suffix, _contents(results, output, suffix))
    yield packed.getvalue()


def _stem(results: Results) -> str:
    name = re.sub(r"\.\w{2,7}$", "", results.run.dataset.name)
    return re.sub(r"\W+", "-", name)[:60].strip("-") or "table"
