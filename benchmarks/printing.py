"""Markdown tables, a row at a time."""

import math


def row(*cells: object) -> None:
    text = (
        ("" if math.isnan(cell) else f"{cell:.4g}") if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("| " + " | ".join(text) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))
