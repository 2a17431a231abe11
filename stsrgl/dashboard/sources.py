"""The data that every visitor can choose from, loaded once per server."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from stsrgl.dashboard.scene import SYNTHETIC, Scene
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import describe_folder, read_folder, sample_folders
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.errors import InputError


def public_sources() -> dict[str, str]:
    """The title of each source, by name."""
    titles = {name: describe_folder(folder)["title"] for name, folder in sample_folders().items()}
    return titles | {SYNTHETIC: "Synthetic, with known graphs"}


def origin(scene: Scene) -> Synthetic | tuple[Path, int]:
    """What a public table is made from: a recipe, or a file and the time of its last change."""
    if scene.source == SYNTHETIC:
        return scene.synthetic
    folders = sample_folders()
    if scene.source not in folders:
        raise InputError(f"The data {scene.source} is no longer there. Choose another.")
    return folders[scene.source], (folders[scene.source] / "values.csv").stat().st_mtime_ns


@lru_cache(maxsize=8)
def load(made_from: Synthetic | tuple[Path, int]) -> Dataset:
    if isinstance(made_from, Synthetic):
        return generate(made_from)
    return in_one_block(read_folder(made_from[0]))


def in_one_block(dataset: Dataset) -> Dataset:
    """A table as read has an array per column, which makes every later step many times slower."""
    return replace(dataset, values=dataset.values.copy())
