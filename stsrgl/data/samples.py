"""The bundled samples, and folders of the same form."""

import os
import tomllib
from pathlib import Path

import pandas as pd

from stsrgl.data.dataset import Dataset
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
    """A bundled sample, or one from the subfolders of `folder`."""
    folders = sample_folders(folder)
    if name not in folders:
        raise InputError(f"There is no sample {name!r}. Use one of: {', '.join(folders)}.")
    return read_folder(folders[name])


def describe_folder(folder: Path) -> dict[str, str]:
    """The title, unit and credit from a folder's about.toml."""
    about = folder / "about.toml"
    described = tomllib.loads(about.read_text(encoding="utf-8")) if about.exists() else {}
    return {"title": folder.name, "unit": "", "credit": "", **described}


def read_folder(folder: Path) -> Dataset:
    """Open values.csv, with nodes.csv and about.toml where the folder has them."""
    values = pd.read_csv(folder / "values.csv", index_col=0, parse_dates=True).astype(float)
    nodes = pd.DataFrame(index=values.columns)
    if (folder / "nodes.csv").exists():
        listed = pd.read_csv(folder / "nodes.csv", dtype={"node": str}).set_index("node")
        nodes = listed.reindex(values.columns).rename(columns={"sector": "group"})
    about = describe_folder(folder)
    return Dataset(about["title"], values, nodes, about["unit"], about["credit"])
