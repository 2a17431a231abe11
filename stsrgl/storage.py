"""A run in one file: an uncompressed zip of `run.json` and NumPy arrays, with no pickle."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from stsrgl.api import configure
from stsrgl.candidates import Candidates
from stsrgl.carried import CARRIED
from stsrgl.companions.aligning import aligned
from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.purpose import what_it_is
from stsrgl.data.reading.sources import MAX_BYTES, RUN_MANIFEST, Upload
from stsrgl.errors import InputError
from stsrgl.fault_rows import Span, fault_table, spans_of
from stsrgl.faults.accepting import NONE_ACCEPTED, Accepted
from stsrgl.files import atomic_write
from stsrgl.intake.layout import Layout
from stsrgl.json_codec import decode_index, decode_label, encode_index, encode_label
from stsrgl.methods.registry import find_method
from stsrgl.migration import from_version_1
from stsrgl.problem import Array, Scaling, Snapshot
from stsrgl.quantity import Quantity, note, noted
from stsrgl.release import __version__
from stsrgl.result import Fit
from stsrgl.settings import Settings
from stsrgl.tables import as_table

FORMAT, VERSION, SUFFIX = "stsrgl run", 2, ".stsrgl"

_SCALING = ("center", "scale", "modelled")
_ESTIMATES = ("signal", "laplacian", "transitions", "precision", "aside")
_ABOUT = ("name", "unit", "credit", "variable")
_MODEL, _LINKS = "model/", "links/"


@dataclass(frozen=True, eq=False)
class SavedRun:
    """A fit, and the data that it describes."""

    fit: Fit
    dataset: Dataset
    options: Mapping[str, Any] = field(default_factory=dict)  # of its exports, such as max_gap
    decisions: tuple[str, ...] = ()  # the reader's
    rejected: tuple[Span, ...] = ()  # suspect stretches of `dataset` that a user judged sound

    @classmethod
    def of(cls, fit: Fit, dataset: Dataset | None = None) -> "SavedRun":
        table = fit.on_grid.table.copy(deep=False)
        dataset = dataset or Dataset("Your table", table)
        nodes = dataset.nodes.reindex(table.columns)
        return cls(fit, replace(dataset, values=table, nodes=nodes, companions=fit.companions))

    def applied_to(self, dataset: Dataset, faults: pd.DataFrame | None = None) -> "SavedRun":
        """This run's model on other rows. What they do not say of the sensors comes from here."""
        # A file's names are always text, while the model's may be numbers.
        names = {str(sensor): sensor for sensor in self.fit.layout.grid.columns}
        if faults is not None:
            faults = faults.assign(sensor=[names.get(each, each) for each in faults["sensor"]])
        fit = self.fit.apply(dataset.values.rename(columns=names), faults, dataset.companions)
        fit = fit.on_grid
        # Not a refusal, because files spell one unit in many ways.
        if dataset.unit and self.dataset.unit not in ("", dataset.unit):
            note = f"The model is in {self.dataset.unit}, but these rows are in {dataset.unit}."
            fit = replace(fit, snapshot=replace(fit.snapshot, notes=(note, *fit.snapshot.notes)))
        nodes = dataset.nodes.rename(index=names).combine_first(self.dataset.nodes)
        known = replace(dataset, nodes=nodes, unit=dataset.unit or self.dataset.unit)
        return SavedRun.of(fit, known)


def save(fit: Fit, path: str | PathLike[str], dataset: Dataset | None = None) -> None:
    """Write a fit to one file, whole or not at all.

    Args:
        fit: The fit, which is saved with its readings.
        path: The file, by custom ending in .stsrgl.
        dataset: Adds the data's name, coordinates, unit and credit.
    """
    if not isinstance(fit, Fit):
        raise InputError("Give the fit first, then the file: stsrgl.save(fit, path).")
    with atomic_write(Path(path)) as temporary, temporary.open("wb") as file:
        write_run(SavedRun.of(fit, dataset), file)


def load(path: str | PathLike[str]) -> Fit:
    """Open a saved fit. Nothing is refitted, and no code in the file can run.

    Args:
        path: A file from `save`, the command or the dashboard.

    Returns:
        The fit as it was saved, ready for `apply` and `forecast`.
    """
    return load_run(path).fit


def load_run(path: str | PathLike[str]) -> SavedRun:
    """Like `load`, with the name, coordinates, unit and credit too."""
    try:
        with Path(path).open("rb") as file:
            return read_run(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error


def write_run(run: SavedRun, file: IO[bytes]) -> None:
    fit, snapshot, dataset = run.fit, run.fit.snapshot, run.dataset
    layout, codec, others = fit.layout, fit.method.codec, fit.companions
    model = codec.to_arrays(snapshot.model) if codec and snapshot.model else {}
    links = snapshot.links.to_arrays() if snapshot.links else {}
    named = {
        "table": layout.table.to_numpy(),
        **({} if layout.is_plain else _grid_arrays(layout)),
        **{name: getattr(fit.scaling, name) for name in _SCALING},
        **{name: getattr(snapshot, name) for name in _ESTIMATES},
        "replaced": fit.accepted.readings if fit.accepted.spans else None,
        "companions": None if others is None else others.values.to_numpy(),
        "joint": None if fit.joint is None else _packed(fit.joint),
        **{_MODEL + name: array for name, array in model.items()},
        **{_LINKS + name: array for name, array in links.items()},
    }
    arrays = {name: np.asarray(array) for name, array in named.items() if array is not None}
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"stsrgl {__version__}",
        "about": {key: getattr(dataset, key) for key in _ABOUT},
        "settings": fit.settings.to_dict(),
        "requested": fit.requested.to_dict(),
        "options": dict(run.options),
        "decisions": run.decisions,
        **_encoded_axes(layout.table),
        "grid": None if layout.is_plain else _encoded_axes(layout.grid),
        "layout_notes": (*layout.doubts, *layout.notes),
        "nodes": [encode_index(pd.Index(column)) for _, column in dataset.nodes.items()],
        "companions": others and others.nodes.to_dict("index"),
        "arrays": list(arrays),
        "state": {
            "iteration": snapshot.iteration,
            "objective": snapshot.objective,
            "changes": dict(snapshot.changes),
            "stage": snapshot.stage,
            "progress": snapshot.progress,
            "converged": snapshot.converged,
        },
        "notes": snapshot.notes,
        "faults": fit.accepted.spans,
        "rejected_faults": run.rejected,
        "quantities": [
            [each.kind, each.lower, each.upper, each.reason, each.firm]
            for each in snapshot.quantities
        ],
        **{name: noted(layout.grid, key) for name, key in CARRIED.items()},
        "trace": [{key: encode_label(value) for key, value in row.items()} for row in fit.trace],
    }
    # A ZipInfo carries no clock time, so the same run always gives the same bytes.
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(manifest, default=np.generic.item)
        archive.writestr(zipfile.ZipInfo(RUN_MANIFEST), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_run(file: IO[bytes], name: str) -> SavedRun:
    """Open a run from a seekable file. `name` is what error messages call it."""
    try:
        size = file.seek(0, io.SEEK_END)
        with zipfile.ZipFile(file) as archive:
            # Since nothing is compressed, a small file cannot ask for much memory.
            if sum(member.file_size for member in archive.infolist()) > size:
                raise ValueError("the members are larger than the file")
            manifest = json.loads(archive.read(RUN_MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("another format")
            if manifest["version"] > VERSION:
                raise InputError("a newer stsrgl saved it. Upgrade stsrgl.")
            # Reading a member whole is what checks its checksum.
            arrays = {
                key: np.load(io.BytesIO(archive.read(f"{key}.npy")), allow_pickle=False)
                for key in manifest["arrays"]
            }
        if manifest["version"] == 1:
            from_version_1(manifest, arrays)
        return _restored(manifest, arrays)
    except InputError as error:
        raise InputError(f"Cannot open {name}: {error}") from error
    except Exception as error:  # zipfile, json, NumPy and pandas each fail in several ways
        file.seek(0)
        if other := what_it_is(Upload(name, file.read(MAX_BYTES))):
            raise InputError(f"Cannot open {name}, which is not a saved run: {other}") from None
        raise InputError(
            f"Cannot open {name}: it is not a saved run, or it is damaged or cut short. "
            "Copy it again, or save the run again."
        ) from error


def _restored(manifest: dict[str, Any], arrays: dict[str, Array]) -> SavedRun:
    _check_shapes(arrays)
    layout = _layout(manifest, arrays)
    settings, requested = (_settings(**manifest[key]) for key in ("settings", "requested"))
    method = find_method(settings.method)
    model, links = (
        {name.removeprefix(folder): arrays[name] for name in arrays if name.startswith(folder)}
        for folder in (_MODEL, _LINKS)
    )
    snapshot = Snapshot(
        **manifest["state"],
        **{name: arrays.get(name) for name in _ESTIMATES},  # type: ignore[arg-type]
        links=Candidates.from_arrays(links, arrays["modelled"].sum()) if links else None,
        settings=settings,
        quantities=tuple(
            Quantity(str(kind), float(lower), float(upper), str(reason), bool(firm))
            for kind, lower, upper, reason, firm in manifest["quantities"]
        ),
        notes=tuple(map(str, manifest["notes"])),
        model=method.codec.from_arrays(model) if method.codec and model else None,
    )
    scaling = Scaling(*(arrays[name] for name in _SCALING))
    trace = tuple({key: decode_label(row[key]) for key in row} for row in manifest["trace"])
    accepted = _accepted(manifest, arrays, layout)
    fit = Fit(layout, method, settings, requested, scaling, snapshot, trace, accepted)
    table = fit.on_grid.table
    if "companions" in arrays:
        described = pd.DataFrame.from_dict(manifest["companions"], "index")
        values = pd.DataFrame(arrays["companions"], table.index, described.index)
        companions = aligned(Dataset("Companions", values, described), table)
        fit = replace(fit, companions=companions, joint=_joint(arrays, fit))
    nodes = pd.DataFrame(
        {each.name: each for each in map(decode_index, manifest["nodes"])}, table.columns
    )
    name, unit, credit, variable = (str(manifest["about"].get(key, "")) for key in _ABOUT)
    options, decisions = dict(manifest["options"]), manifest["decisions"]
    dataset = Dataset(
        name, table, nodes, unit, credit, variable=variable, companions=fit.companions
    )
    return SavedRun(fit, dataset, options, tuple(map(str, decisions)), _rejected(manifest, table))


def _packed(joint: Fit) -> Array:
    """The bytes of a run of its own."""
    file = io.BytesIO()
    write_run(SavedRun.of(joint), file)
    return np.frombuffer(file.getbuffer(), np.uint8)


def _joint(arrays: dict[str, Array], fit: Fit) -> Fit | None:
    if "joint" not in arrays:
        return None
    joint = read_run(io.BytesIO(arrays["joint"].tobytes()), "its joint model").fit
    steps = len(joint.layout.grid) == len(fit.layout.grid)
    if not steps or joint.scaling.modelled.sum() < fit.scaling.modelled.sum():
        raise ValueError("the joint model does not fit the table")
    return joint


def _accepted(manifest: dict[str, Any], arrays: dict[str, Array], layout: Layout) -> Accepted:
    if "replaced" not in arrays:
        return NONE_ACCEPTED
    accepted = Accepted(tuple(Span(*each) for each in manifest["faults"]), arrays["replaced"])
    accepted.on(layout)  # fails where the faults do not fit the table
    return accepted


def _rejected(manifest: dict[str, Any], table: pd.DataFrame) -> tuple[Span, ...]:
    spans = (Span(*each) for each in manifest.get("rejected_faults", ()))
    return tuple(spans_of(table, fault_table(table, spans)))  # fails where they do not fit it


def _grid_arrays(layout: Layout) -> dict[str, Array | None]:
    return {"grid": layout.grid.to_numpy(), "rows": layout.rows, "columns": layout.columns}


def _encoded_axes(table: pd.DataFrame) -> dict[str, Any]:
    return {"index": encode_index(table.index), "columns": encode_index(table.columns)}


def _table(values: Array, axes: dict[str, Any]) -> pd.DataFrame:
    labels = decode_index(axes["index"]), decode_index(axes["columns"])
    return as_table(pd.DataFrame(values, *labels, copy=False))


def _layout(manifest: dict[str, Any], arrays: dict[str, Array]) -> Layout:
    """As it was stored, so that a run opens alike however later versions read its times."""
    table, notes = _table(arrays["table"], manifest), manifest["layout_notes"]
    layout = Layout.plain(table)
    if "grid" in arrays:
        grid = _table(arrays["grid"], manifest["grid"])
        layout = Layout(table, grid, arrays["rows"], arrays.get("columns"))
        layout.at_rows(grid.to_numpy())  # fails where the rows and columns do not fit
    for name, key in CARRIED.items():
        note(layout.grid, key, manifest.get(name, {}))
    return replace(layout.carrying(layout.grid), notes=tuple(map(str, notes)))


def _settings(method: str, **values: Any) -> Settings:
    return configure(method, None, **values)


def _check_shapes(arrays: dict[str, Array]) -> None:
    steps, columns = arrays.get("grid", arrays["table"]).shape
    modelled = int(arrays["modelled"].sum())
    expected = {
        **dict.fromkeys(_SCALING, (columns,)),
        "signal": (steps, modelled),
        "laplacian": (modelled, modelled),
        "precision": (modelled, modelled),
        "transitions": (len(arrays.get("transitions", ())), modelled, modelled),
        "aside": (steps, modelled),
    }
    if any(arrays[name].shape != shape for name, shape in expected.items() if name in arrays):
        raise ValueError("the arrays do not fit the table")
