"""The one owner of what a visitor has chosen and brought, and the tables that follow from it.

Inputs (`binding`), the address (`address`) and file fields only show this and report changes.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st

from stsrgl.dashboard import jobs, sources
from stsrgl.dashboard.false_share import at_share, share_in
from stsrgl.dashboard.link_rules import among, without_rules
from stsrgl.dashboard.notices import NoDataError
from stsrgl.dashboard.own_files import READING_SLOT, OpenedRun, OwnFiles
from stsrgl.dashboard.review import Excerpt, Verdicts, accepted_of
from stsrgl.dashboard.url import Query
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import Reading
from stsrgl.errors import InputError
from stsrgl.export.results import ExportOptions
from stsrgl.fault_rows import Span, spans_of
from stsrgl.quantity import QUANTITIES, noted
from stsrgl.scene import NO_DAMAGE, SAVED, UPLOAD, Scene
from stsrgl.storage import SavedRun

T = TypeVar("T")

_OWN = {UPLOAD: "Your file", SAVED: "Saved run"}
_WHOLE: dict[str, Any] = {"rows": None, "sensors": (), "knocked_out": (), "quantities": ()}
_GONE = (
    "{} is gone: files are kept only until the page is reloaded or closed. "
    "Open it again on the Data page, or choose other data."
)


@dataclass(frozen=True)
class Focus:
    """The sensor and the rows on show in Results, of the table that has this `data_key`."""

    table: Hashable = None
    column: int | None = None
    rows: range | None = None


@dataclass
class VisitorState:
    scene: Scene = field(default_factory=Scene)
    last_public: Scene = field(default_factory=Scene)  # what closing one's own data goes back to
    files: OwnFiles = field(default_factory=OwnFiles)
    opened_run: OpenedRun | None = None
    exports: dict[str, dict[str, Any]] = field(default_factory=dict)  # as typed, by source
    reviews: dict[Hashable, Verdicts] = field(default_factory=dict)  # of faults, by whole table
    focus: Focus = field(default_factory=Focus)
    choices: Query = field(default_factory=dict)  # a page's own, as its address spells them

    # How far the server and the browser's history have followed each other.
    session: str = field(default_factory=lambda: uuid4().hex)
    page: str = ""
    moves: int = 0
    visits: int = 0
    link_notice: tuple[Scene, str] | None = None


def visitor() -> VisitorState:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = VisitorState()
    return st.session_state["visitor"]


def scene() -> Scene:
    """The current data, damage and settings."""
    return visitor().scene


def show(new: Scene) -> None:
    """Make a scene current as it is."""
    me = visitor()
    me.scene, me.last_public = new, new if new.public else me.last_public


def change(**fields: Any) -> None:
    """The visitor's move. Other data leaves behind whatever belonged to the old."""
    me = visitor()
    old, new = me.scene, replace(me.scene, **fields)
    if (new.source, new.synthetic) != (old.source, old.synthetic):
        new = replace(old, settings=without_rules(old.settings), **_WHOLE)
        if old.source == SAVED:
            new = replace(new, damage=me.last_public.damage, settings=Scene().settings)
        if fields.get("source") == SAVED and me.opened_run:
            new = _scene_of(me.opened_run.run)
        new = replace(new, **fields)
    elif new.rows != old.rows:
        new = replace(new, knocked_out=())
    if new.sensors and new.sensors != old.sensors:
        new = replace(new, settings=among(new.settings, new.sensors))
    me.moves += 1
    show(new)


def choose(key: str, texts: list[str] | None) -> None:
    """Set one of a page's own choices. None is its default."""
    me = visitor()
    others = {name: each for name, each in me.choices.items() if name != key}
    me.choices, me.moves = others | ({key: texts} if texts else {}), me.moves + 1


def focus() -> Focus:
    kept = visitor().focus
    return kept if kept.table == data_key() else Focus(data_key())


def look_at(**fields: Any) -> None:
    visitor().focus = replace(focus(), **fields)


def open_files(files: OwnFiles, *, another_table: bool = False) -> None:
    """Make these files the current data, whether or not they can be read. None closes them."""
    me = visitor()
    me.files = files
    if another_table:
        me.exports.pop(UPLOAD, None)
        me.scene = replace(me.scene, settings=without_rules(me.scene.settings))
    if files.readings:
        change(source=UPLOAD, **_WHOLE)
    elif me.scene.source == UPLOAD:
        change(source=me.last_public.source)
    jobs.discard(READING_SLOT)


def open_run(file_name: str, run: SavedRun) -> None:
    """Make a saved run current: its table as it was read, with its settings, options and faults."""
    me, options = visitor(), ExportOptions().replace(**run.options)
    if not run.fit.faults.empty:
        as_read = run.dataset.values.fillna(run.fit.on_grid.replaced)
        run = replace(run, dataset=replace(run.dataset, values=as_read))
    me.opened_run, me.exports[SAVED] = OpenedRun(file_name, run), options.to_dict()
    me.moves += 1
    show(_scene_of(run))
    judge(run.rejected, False)
    judge(_faults_of(run), True)


def _scene_of(run: SavedRun) -> Scene:
    given = tuple(sorted(noted(run.dataset.values, QUANTITIES).items()))
    return Scene(SAVED, damage=NO_DAMAGE, settings=run.fit.requested, quantities=given)


def _faults_of(run: SavedRun) -> list[Span]:
    return spans_of(run.dataset.values, run.fit.on_grid.faults)


def saved_run(of: Scene | None = None) -> SavedRun | None:
    """The opened run, while the scene still has its whole table, its settings and its faults."""
    of, opened = of or scene(), visitor().opened_run
    undamaged = replace(of, damage=NO_DAMAGE, knocked_out=(), synthetic=Scene().synthetic)
    run = opened and replace(opened.run, fit=at_share(opened.run.fit, share_in(of.settings)))
    if not run or undamaged != _scene_of(run):
        return None
    saved, accepted = _faults_of(run), accepted_of(verdicts(of))
    return run if {s[:3] for s in saved} == {s[:3] for s in accepted} else None


def judge(spans: Iterable[Span], accepted: bool | None) -> None:
    """Accept or reject some stretches of `dataset` as faults. None leaves them undecided."""
    reviews, (whole, part) = visitor().reviews, _part(scene())
    reviews[whole] = part.judged(reviews.get(whole, {}), spans, accepted)


def verdicts(of: Scene | None = None) -> Verdicts:
    """The visitor's verdicts on stretches of `dataset`."""
    whole, part = _part(of or scene())
    return part.seen(visitor().reviews.get(whole, {}))


def _part(of: Scene) -> tuple[Hashable, Excerpt]:
    """The whole table's key, and where in it `dataset` lies."""
    whole = whole_dataset(of).values
    rows = range(len(whole))[slice(*of.rows or (None,))]
    columns = whole.columns.get_indexer(dataset(of).values.columns).tolist()
    return data_key(replace(of, **_WHOLE)), Excerpt(rows, columns)


def source_titles() -> dict[str, str]:
    """What this visitor can choose from, by name. Titles are not yet escaped."""
    me, names = visitor(), {}
    if not me.scene.public:
        names[me.scene.source] = "gone"
    if me.files.readings:
        names[UPLOAD] = me.files.name
    if me.opened_run:
        names[SAVED] = me.opened_run.run.dataset.name
    return {own: f"{_OWN[own]}: {name}" for own, name in names.items()} | sources.public_sources()


def read_files() -> Reading | InputError | None:
    """Wait for the outcome of reading the visitor's files, if they are the current data."""
    files = visitor().files
    return files.outcome() if scene().source == UPLOAD and files.readings else None


def reading() -> Reading:
    """How the visitor's files were read."""
    files = visitor().files
    if not files.readings:
        raise NoDataError(_GONE.format("Your uploaded file"))
    outcome = files.outcome()
    if isinstance(outcome, InputError):
        cause = getattr(outcome, "cause", outcome)
        raise NoDataError(f"Your file has not been read. {cause} Settle this on the Data page.")
    return outcome


def opened_run() -> OpenedRun:
    if opened := visitor().opened_run:
        return opened
    raise NoDataError(_GONE.format("Your saved run"))


def whole_dataset(of: Scene | None = None) -> Dataset:
    """The source, before any choice of rows and sensors."""
    of = of or scene()
    if of.public:
        return sources.load(sources.origin(of))
    return reading().dataset if of.source == UPLOAD else opened_run().run.dataset


def data_key(of: Scene | None = None) -> Hashable:
    """Equal exactly when `dataset` is the same table."""
    of = of or scene()
    chosen = of.rows, of.sensors, of.quantities
    if of.public:
        return sources.origin(of), *chosen
    return (visitor().files if of.source == UPLOAD else opened_run()).token, *chosen


def damaged_key(of: Scene | None = None) -> Hashable:
    """Equal exactly when `damaged` is the same table."""
    of = of or scene()
    return data_key(of), of.damage, of.knocked_out


def dataset(of: Scene | None = None) -> Dataset:
    """The chosen rows and sensors, undamaged."""
    of = of or scene()
    whole = whole_dataset(of)
    if not (of.rows or of.sensors or of.quantities or noted(whole.values, QUANTITIES)):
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
