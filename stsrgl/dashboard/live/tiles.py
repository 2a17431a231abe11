"""A frame's scores, each with a plain reading."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from stsrgl.dashboard.text import number
from stsrgl.figures.theme import Spec


class _Tile(NamedTuple):
    label: str
    reading: str
    definition: str
    better: int  # 1 if higher is better, −1 if lower is, 0 if neither


_DROPPED = "Self-loops, and links under 5% of the largest, count as absent."
_F_SCORE = f"2 TP / (2 TP + FP + FN). {_DROPPED}"
_RELATIVE = f"‖true − learned‖ / ‖true‖, both on one scale. {_DROPPED}"
_TILES = {
    "mae": _Tile("Fill error", "", "Mean absolute error on the readings hidden on purpose.", -1),
    "linear": _Tile("Uncorrected", "", "The same error without the learned correction.", 0),
    "interpolation": _Tile(
        "Straight lines", "the error to beat", "The same error for linear interpolation.", 0
    ),
    "snr": _Tile(
        "SNR", "higher is cleaner", "20 log₁₀(‖X‖ / ‖X − X̂‖) over all cells, standardised.", 1
    ),
    "nmse": _Tile(
        "NMSE", "0 is perfect", "The mean over time of ‖x − x̂‖² / ‖x‖², standardised.", -1
    ),
    "laplacian_f": _Tile("F-score of L", "1 = the true edges", _F_SCORE, 1),
    "laplacian_relerr": _Tile("RelErr of L", "0 = the true weights", _RELATIVE, -1),
    "transition_f": _Tile("F-score of A", "1 = the true arrows", _F_SCORE, 1),
    "transition_relerr": _Tile("RelErr of A", "0 = the true weights", _RELATIVE, -1),
    "edges": _Tile("Edges", "pairs that move together", "Non-zero weights in L.", 0),
    "arrows": _Tile("Arrows", "one sensor leads another", "Non-zero weights off A's diagonal.", 0),
}


def tiles(scores: Mapping[str, float], unit: str) -> list[Spec]:
    known = {name: value for name, value in scores.items() if math.isfinite(value)}
    if "mae" not in known:
        known.pop("interpolation", None)
    if "laplacian_f" in known or "transition_f" in known:  # the graphs' captions have the counts
        known = {name: value for name, value in known.items() if name not in ("edges", "arrows")}
    units = {"mae": unit, "interpolation": unit, "snr": "dB"}
    readings = {"mae": _versus_lines, "linear": _saved_by_correction}
    return [
        tile._asdict()
        | {"name": name, "value": known[name], "text": number(known[name])}
        | {"unit": units.get(name, ""), "reading": tile.reading or readings[name](known)}
        for name, tile in _TILES.items()
        if name in known
    ]


def _saved_by_correction(scores: Mapping[str, float]) -> str:
    change = scores["mae"] / scores["linear"] - 1 if scores["linear"] else 0.0
    if round(change, 2) == 0:
        return "all but the same"
    return f"correcting {'adds' if change > 0 else 'cuts'} {abs(change):.0%}"


def _versus_lines(scores: Mapping[str, float]) -> str:
    if not scores["interpolation"]:
        return "on hidden readings"
    change = scores["mae"] / scores["interpolation"] - 1
    return f"{abs(change):.0%} {'above' if change > 0 else 'below'} straight lines"
