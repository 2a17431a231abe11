"""Saved runs of version 1, rewritten as version 2."""

from typing import Any

import numpy as np

from stsrgl.problem import Array

_CURVE = ("power", "side", "knee", "reach", "center", "scale")
_RENAMED = {
    "order": "frame.order",
    "transition": "dynamics.transition",
    "precision": "dynamics.precision",
    "widening": "ignorance",
    **{name: name for name in ("levels", "noise", "opening_weight", "error_shape")},
    **{name: f"belief.{name}" for name in ("signal", "step_weights", "reading_factors")},
}


def from_version_1(manifest: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Rewrite both in place."""
    manifest |= {"options": {}, "decisions": [], "layout_notes": [], "quantities": []}
    if manifest["settings"]["method"] != "em":
        return
    # Version 1 standardised the table before the model did so again. The two maps become one.
    modelled = arrays["modelled"]
    center, spread = arrays["center"][modelled], arrays["scale"][modelled]
    arrays["center"][modelled], arrays["scale"][modelled] = 0, 1
    floored = arrays.get("nonnegative", np.zeros(len(center), bool))
    if "signal" in arrays:
        arrays["signal"] = np.maximum(
            arrays["signal"] * spread + center, np.where(floored, 0, -np.inf)
        )
    reason = "As the saved run had it."
    manifest["quantities"] = [
        ["bounded", 0, np.inf, reason, False]
        if each
        else ["unbounded", -np.inf, np.inf, reason, True]
        for each in floored
    ]
    manifest["settings"] |= {"trend": False, "correction": False, "drift": 3.0}
    if "parameters/owned" in arrays:
        owned = arrays["parameters/owned"]
        folders = [f"parameters/cluster{number}." for number in range(len(owned))]
    elif "parameters/levels" in arrays or not modelled.any():
        owned, folders = modelled.sum(keepdims=True), ["parameters/"] * bool(modelled.any())
    else:
        return  # it was saved while still running
    arrays["model/clusters"] = np.array(len(folders))
    readings = arrays["table"][:, modelled]
    ranges = np.nan_to_num([np.fmin.reduce(readings), np.fmax.reduce(readings)])
    arrays |= {
        "model/ranges": ranges,
        "model/directions": np.ones(len(center)),
        "model/followers": np.array(0),
    }
    for number, folder in enumerate(folders):
        old = {name.removeprefix(folder): array for name, array in arrays.items()}
        members = old.get("members", np.arange(len(center)))
        new = {
            **{name: old[was] for name, was in _RENAMED.items()},
            "members": members,
            "owned": owned[number],
            "center": center[members] + spread[members] * old["frame.center"],
            "spread": spread[members] * old["frame.scale"],
            "span": np.zeros(2),
            "drift": np.array([3, len(old["belief.signal"])]),
            "unseen": np.zeros((2, 1, len(members))),
            "wander": np.zeros((2, len(members))),
            "curve": np.stack([old[f"transform.{name}"] for name in _CURVE]),
        }
        arrays |= {f"model/{number}/{name}": array for name, array in new.items()}
