"""What one visitor has chosen and uploaded. All of it survives a page switch."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from stsrgl.dashboard import sources
from stsrgl.dashboard.text import plain
from stsrgl.dashboard.url import Query, from_query, to_query
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.result import Fit
from stsrgl.scene import NO_DAMAGE, SAVED, UPLOAD, Scene

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Own:
    dataset: Dataset
    fit: Fit | None = None
    token: str = field(default_factory=lambda: uuid4().hex)


def scene() -> Scene:
    """The current data, damage and settings."""
    if "scene" not in st.session_state:
        st.session_state["scene"] = Scene()
    return st.session_state["scene"]


def change(**fields: Any) -> None:
    """Set fields of the current scene. Other data clears what referred to rows and sensors."""
    old = scene()
    new = replace(old, **fields)
    if (new.source, new.synthetic) != (old.source, old.synthetic):
        new = replace(replace(new, rows=None, sensors=(), knocked_out=()), **fields)
    elif new.rows != old.rows:
        new = replace(new, knocked_out=())
    st.session_state["scene"] = new


def source_titles() -> dict[str, str]:
    """What this visitor can choose from, by name. Titles are not yet escaped."""
    kinds = {UPLOAD: "Your file", SAVED: "Saved run"}
    own = {name: f"{kinds[name]}: {each.dataset.name}" for name, each in _own().items()}
    return own | sources.public_sources()


def own_data_key() -> str:
    """Changes whenever the visitor brings a table or a run."""
    return "".join(each.token for each in _own().values())


def set_upload(dataset: Dataset) -> None:
    """Keep the visitor's own table and make it the current data. Call it once per new table."""
    _own()[UPLOAD] = _Own(sources.in_one_block(dataset))
    change(source=UPLOAD, rows=None, sensors=(), knocked_out=())


def upload() -> Dataset | None:
    return _own()[UPLOAD].dataset if UPLOAD in _own() else None


def open_run(fit: Fit, dataset: Dataset) -> None:
    """Make a saved run current: its table, undamaged, with its settings."""
    _own()[SAVED] = _Own(dataset, fit)
    st.session_state["scene"] = Scene(SAVED, damage=NO_DAMAGE, settings=fit.settings)


def saved_run(of: Scene | None = None) -> Fit | None:
    """The opened run, while the scene still has its whole table and its settings."""
    of = of or scene()
    fit = _own()[SAVED].fit if of.source == SAVED else None
    return fit if fit and (of.rows, of.sensors, of.settings) == (None, (), fit.settings) else None


def whole_dataset(of: Scene | None = None) -> Dataset:
    """The source, before any choice of rows and sensors."""
    of = of or scene()
    return sources.load(sources.origin(of)) if of.public else _own()[of.source].dataset


def data_key(of: Scene | None = None) -> Hashable:
    """Equal exactly when `dataset` is the same table."""
    of = of or scene()
    return sources.origin(of) if of.public else _own()[of.source].token, of.rows, of.sensors


def damaged_key(of: Scene | None = None) -> Hashable:
    """Equal exactly when `damaged` is the same table."""
    of = of or scene()
    return data_key(of), of.damage, of.knocked_out


def dataset(of: Scene | None = None) -> Dataset:
    """The chosen rows and sensors, undamaged."""
    of = of or scene()
    whole = whole_dataset(of)
    if not (of.rows or of.sensors):
        return whole
    return remembered("dataset", data_key(of), lambda: sources.in_one_block(of.subset(whole)))


def damaged(of: Scene | None = None) -> Damaged:
    """`dataset` with the scene's noise added and its cells hidden."""
    of = of or scene()
    return remembered("damaged", damaged_key(of), lambda: of.scenario(dataset(of)).draw(0).damaged)


def remembered(slot: str, key: Hashable, build: Callable[[], T]) -> T:
    """`build()`, kept for this visitor until the slot is asked for another key."""
    kept = st.session_state.setdefault("remembered", {})
    if slot not in kept or kept[slot][0] != key:
        kept[slot] = key, build()
    return kept[slot][1]


def follow_link(page: str, any_query: bool) -> None:
    """Take the scene from the URL on arriving at a page, and on going back or forward.

    At other times the browser's URL may lag behind the scene, and following it would undo a move.
    """
    query, context = _query(), get_script_run_ctx()
    arrived = page != st.session_state.get("page") or (context and context.is_history_navigation)
    st.session_state["page"] = page
    if not (arrived and query and (any_query or "data" in query)):
        return
    linked, notices = from_query(query, source_titles())
    if linked.rows or linked.sensors:
        try:
            dataset(linked)
        except InputError as error:
            linked = replace(linked, rows=None, sensors=())
            notices.append(str(error)[:300])
    st.session_state["scene"] = linked
    if notices:
        st.session_state["link notice"] = linked, plain(" ".join(notices[:5]))


def link_notice() -> None:
    """Say what a link asked for in vain, until the visitor changes something."""
    about, notice = st.session_state.get("link notice", (None, ""))
    if about == scene():
        st.warning(f"Part of this link was ignored. {notice}", icon=":material/link_off:")


def write_link() -> None:
    """Make the URL reproduce the current scene."""
    query = to_query(scene())
    if query != _query() or query != st.session_state.get("link"):
        st.query_params.from_dict(query)
        st.session_state["link"] = query


def _query() -> Query:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _own() -> dict[str, _Own]:
    return st.session_state.setdefault("own data", {})
