"""Row and column labels as JSON values, and back, with their types and calendars."""

import datetime as dt
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.frequencies import to_offset

from stsrgl.errors import InputError

# A datetime is also a date, so it has to come first.
_ISO_TYPES: dict[str, Any] = {"datetime": dt.datetime, "date": dt.date, "time": dt.time}


def encode_index(index: pd.Index) -> dict[str, Any]:
    if isinstance(index, pd.MultiIndex):
        levels = [encode_index(index.get_level_values(level)) for level in range(index.nlevels)]
        return {"kind": "levels", "levels": levels}
    return {"name": encode_label(index.name), **_contents(index)}


def decode_index(stored: dict[str, Any]) -> pd.Index:
    if stored["kind"] == "levels":
        return pd.MultiIndex.from_arrays([decode_index(level) for level in stored["levels"]])
    return _rebuilt(stored).rename(decode_label(stored["name"]))


def encode_label(label: Any) -> Any:
    if label is None or label is pd.NA or label is pd.NaT:
        return None
    if isinstance(label, np.number | np.bool_):
        return label.item()
    if isinstance(label, str | int | float):
        return label
    if isinstance(label, tuple):
        return {"tuple": [encode_label(part) for part in label]}
    for kind, moment in _ISO_TYPES.items():
        if isinstance(label, moment):
            return {kind: label.isoformat()}
    raise InputError(
        f"The label {label!r} cannot be saved. Use text, numbers, times or tuples of those."
    )


def decode_label(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    ((kind, value),) = stored.items()
    if kind == "tuple":
        return tuple(map(decode_label, value))
    return _ISO_TYPES[kind].fromisoformat(value)


def _contents(index: pd.Index) -> dict[str, Any]:
    if isinstance(index, pd.RangeIndex):
        return {"kind": "range", "range": [index.start, index.stop, index.step]}
    if isinstance(index, pd.PeriodIndex):
        return {"kind": "periods", "values": index.asi8.tolist(), "step": index.freqstr}
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        zone = getattr(index, "tz", None)
        return {
            "kind": "times" if isinstance(index, pd.DatetimeIndex) else "durations",
            "values": index.asi8.tolist(),
            "unit": index.unit,
            "zone": zone and pa.timestamp("s", zone).tz,  # Arrow can name any library's zones
            "step": _encode_step(index.freq),
        }
    if isinstance(index, pd.CategoricalIndex):
        return {
            "kind": "categories",
            "values": index.codes.tolist(),
            "categories": encode_index(index.categories),
            "ordered": index.ordered,
        }
    return {"kind": "labels", "values": list(map(encode_label, index)), "dtype": str(index.dtype)}


def _rebuilt(stored: dict[str, Any]) -> pd.Index:
    match stored["kind"]:
        case "range":
            return pd.RangeIndex(*stored["range"])
        case "periods":
            return pd.PeriodIndex.from_ordinals(stored["values"], freq=stored["step"])
        case "times":
            times = pd.DatetimeIndex(np.array(stored["values"], f"datetime64[{stored['unit']}]"))
            if stored["zone"]:
                times = times.tz_localize("UTC").tz_convert(stored["zone"])
            return pd.DatetimeIndex(times, freq=_decode_step(stored["step"]))
        case "durations":
            spans = np.array(stored["values"], f"timedelta64[{stored['unit']}]")
            return pd.TimedeltaIndex(spans, freq=_decode_step(stored["step"]))
        case "categories":
            dtype = pd.CategoricalDtype(decode_index(stored["categories"]), stored["ordered"])
            return pd.Index(pd.Categorical.from_codes(stored["values"], dtype=dtype))
    labels = list(map(decode_label, stored["values"]))
    return pd.Index(labels, dtype=stored["dtype"], tupleize_cols=False)


def _encode_step(step: Any) -> Any:
    """A frequency's usual name, or its parts where the name would leave some out."""
    if isinstance(step, pd.offsets.CustomBusinessDay):
        return {"n": step.n, "weekmask": step.weekmask, "holidays": list(map(str, step.holidays))}
    if type(step) is pd.DateOffset:
        return {"n": step.n, **step.kwds}
    return step.freqstr if step is not None and to_offset(step.freqstr) == step else None


def _decode_step(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    return (pd.offsets.CustomBusinessDay if "weekmask" in stored else pd.DateOffset)(**stored)
