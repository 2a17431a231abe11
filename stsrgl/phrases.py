"""Counts, names and figures as a sentence or a table shows them."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd


def counted(number: int | np.integer, noun: str) -> str:
    """The number with its noun, which is plural unless there is one."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table_size(steps: int, sensors: int) -> str:
    return f"{counted(steps, 'step')} × {counted(sensors, 'sensor')}"


def extent(table: pd.DataFrame) -> str:
    """The table's size and period."""
    first, last = table.index[[0, -1]].to_flat_index().astype(str)
    return f"{table_size(*table.shape)}, from {first} to {last}"


def quoted(text: object) -> str:
    """A name or a cell, short enough for a sentence."""
    line = " ".join(str(text).split())
    return f'"{line if len(line) <= 60 else line[:59] + "…"}"'


def listed(names: Iterable[object], most: int = 4) -> str:
    every = list(names)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def name_and_id(name: str, sensor: str) -> str:
    """The id tells namesakes apart."""
    return name if name == sensor else f"{name} ({sensor})"


def to_digits(value: float, digits: int) -> float:
    """Rounded to so many significant digits, but never to tens."""
    return _rounded(value, value, digits)


def to_width(value: float, width: float) -> float:
    """Rounded to the second digit of an interval's width, or to six digits if there is none."""
    return _rounded(value, width, 2) if width > 0 else to_digits(value, 6)


def in_full(value: float) -> str:
    """All of a number's digits, short of those that binary arithmetic leaves."""
    return f"{value:,.12g}" if abs(value) >= 1e4 else f"{value:.12g}"


def _rounded(value: float, size: float, digits: int) -> float:
    if not 0 < abs(size) < math.inf:
        return value
    places = digits - 1 - math.floor(math.log10(abs(size)))
    return round(float(value), max(places, 0)) + 0.0  # which makes -0.0 plain zero
