"""The bundled samples, and folders of the same form."""

import os
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import Ambiguous, ReadOptions, read
from stsrgl.errors import InputError

DATA_VARIABLE = "STSRGL_DATA"
DEFAULT_SAMPLE = "us_stations_2025"


def app_folder() -> Path:
    """Where app.py, pages/ and sample_data/ are: inside a wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def sample_folders(extra: str | Path | None = None) -> dict[str, Path]:
    """Each sample's folder by name: the bundled ones, then those in `extra` or $STSRGL_DATA."""
    roots = [app_folder() / "sample_data"]
    if extra := extra or os.environ.get(DATA_VARIABLE):
        if not Path(extra).is_dir():
            raise InputError(f"The data folder {extra} does not exist.")
        roots.append(Path(extra).resolve())
    folders: dict[str, Path] = {}
    for root in roots:
        for values in [*root.glob("values.csv"), *sorted(root.glob("*/values.csv"))]:
            name = values.parent.name
            folders[f"{root.name}/{name}" if name in folders else name] = values.parent
    return folders


def sample(name: str = DEFAULT_SAMPLE, folder: str | Path | None = None) -> Dataset:
    """A bundled sample, or one of your own.

    Args:
        name: The name of the sample's folder. A wrong one gets the list of names.
        folder: Where to look for more, each a subfolder with a values.csv.

    Returns:
        The (T, n) readings as `values`, with the sensors' places, the unit and the credit.
    """
    folders = sample_folders(folder)
    if name not in folders:
        raise InputError(f"There is no sample {name!r}. Use one of: {', '.join(folders)}.")
    return read_folder(folders[name])


def _about(folder: Path) -> dict[str, Any]:
    path = folder / "about.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def describe_folder(folder: Path) -> dict[str, str]:
    """The title, unit and credit from a folder's about.toml.

    A faulty file is reported when the folder is opened, so that it cannot break a list of folders.
    """
    described = {"title": folder.name, "unit": "", "credit": ""}
    with suppress(InputError):
        described |= {key: str(text) for key, text in _about(folder).items() if key in described}
    return described


def read_folder(folder: Path) -> Dataset:
    """Open values.csv, with nodes.csv, all_variables.csv and about.toml where the folder has them.

    In about.toml, `[reading]` holds options for the reader, `variable` says which of
    all_variables.csv is the one in values.csv, and `[units]` gives the units of the others.
    """
    nodes, every = folder / "nodes.csv", folder / "all_variables.csv"
    dataset = _read(folder / "values.csv", nodes if nodes.exists() else None)
    if every.exists() and (variable := _about(folder).get("variable")) is not None:
        companions = _read(every, None, variable=variable).companions
        dataset = replace(dataset, variable=str(variable))
        if companions:
            stated = companions.nodes["variable"].map(_section(folder, "units"))
            described = companions.nodes.assign(unit=stated.fillna(companions.nodes["unit"]))
            values = companions.values.reindex(dataset.values.index)
            dataset = replace(
                dataset, companions=replace(companions, values=values, nodes=described)
            )
    about = describe_folder(folder)
    unit = about["unit"] or dataset.unit
    return replace(dataset, name=about["title"], unit=unit, credit=about["credit"])


def _section(folder: Path, name: str) -> dict[str, Any]:
    section = _about(folder).get(name, {})
    if not isinstance(section, dict):
        raise InputError(f"In {folder / 'about.toml'}, {name} must be a table: [{name}].")
    return section


def _read(file: Path, coordinates: Path | None, **chosen: Any) -> Dataset:
    options = ReadOptions().replace(**_section(file.parent, "reading") | chosen)
    try:
        return read(file, coordinates=coordinates, **options.given()).dataset
    except Ambiguous as error:
        about = file.with_name("about.toml")
        raise InputError(f"{error} Put that under [reading] in {about}.") from error
