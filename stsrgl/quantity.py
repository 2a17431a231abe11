"""What a sensor measures, as far as that limits the values that it can take."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from stsrgl.errors import InputError

KINDS = {
    "unbounded": "Any value",
    "bounded": "Stays within its bounds",
    "intermittent": "Often exactly zero, as rain is",
    "count": "Whole numbers, often zero",
    "on-off": "One of two values",
    "meter": "Only rises, or only falls",
    "angle": "Wraps round, as a wind direction does",
}
_SHORTHANDS = {"nonnegative": (0.0, math.inf), "percent": (0.0, 100.0)}
CHOICES = (*(kind for kind in KINDS if kind != "bounded"), *_SHORTHANDS)
# Keys of a table's `attrs`, which travel with its copies, to refits and checks.
UNITS, QUANTITIES = "stsrgl.units", "stsrgl.quantities"
FEW_READINGS = 30  # too few to learn a sensor's level and scale from
GIVEN = "Set by you."


@dataclass(frozen=True)
class Quantity:
    """`lower` and `upper` are in the sensor's own units. An angle wraps round between them."""

    kind: str = "unbounded"
    lower: float = -math.inf
    upper: float = math.inf
    reason: str = ""
    firm: bool = True  # False for a floor that rests only on no reading having been below it

    @property
    def is_piled(self) -> bool:
        return self.kind in ("intermittent", "count", "on-off")

    @classmethod
    def given(cls, wish: Any) -> "Quantity":
        """From one of `CHOICES`, or bounds as a pair or as "low..high". Either may be left out."""
        if isinstance(wish, str) and wish in KINDS.keys() - {"bounded"}:
            return cls(wish, reason=GIVEN)
        try:
            pair: Any = (
                (_SHORTHANDS.get(wish) or wish.split("..")) if isinstance(wish, str) else wish
            )
            lower, upper = (
                open_end if end is None or end == "" else float(end)
                for end, open_end in zip(pair, (-math.inf, math.inf), strict=True)
            )
        except (TypeError, ValueError):
            lower = upper = math.nan
        if not lower < upper:
            raise InputError(
                f"A quantity is one of {', '.join(CHOICES)}, or bounds such as 0..100, "
                f"not {wish!r}."
            )
        return cls("bounded", lower, upper, GIVEN)


def wish_text(wish: Any) -> str:
    """What `Quantity.given` takes, as it would be typed."""
    if isinstance(wish, str):
        return wish
    given = Quantity.given(wish)
    ends = (given.lower, given.upper)
    return "..".join(repr(end).removesuffix(".0") if math.isfinite(end) else "" for end in ends)


def noted(table: Any, key: str) -> dict[str, Any]:
    """What a table's `attrs` say under `UNITS` or `QUANTITIES`, by sensor name."""
    return dict(json.loads(getattr(table, "attrs", {}).get(key, "{}")))


def note(table: Any, key: str, by_sensor: Mapping[Any, Any]) -> None:
    # As text, because pandas makes a deep copy of `attrs` in every operation.
    table.attrs.pop(key, None)
    if by_sensor:
        table.attrs[key] = json.dumps({str(k): v for k, v in by_sensor.items()}, default=float)
