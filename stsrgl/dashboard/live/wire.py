"""What passes between the live view's two halves.

The browser sends an `Ask`. The reply names every part of the picture by a key that changes with
the part's content, and carries only those parts that the browser does not have yet.
"""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from typing import Any

import numpy as np

MOST_SERIES = 4
_BYTES_PER_REPLY = 400_000


@dataclass(frozen=True)
class Ask:
    """The browser's state. Sensors are column numbers in the data called `stage`."""

    number: int = 0
    have: list[str] = field(default_factory=list)
    idle: bool = False  # nobody is waiting for this reply
    stage: str = ""
    view: str = "learned"
    frame: int | None = None  # the one on show, unless it is the newest
    sensors: list[int] = field(default_factory=list)
    selected: int | None = None
    window: list[Any] | None = None  # the series' x range, as Plotly gives it
    cell: list[int] | None = None  # row and column
    draw: int = 0
    steps: int | None = None  # in each window of the graphs over time
    against: int | None = None  # the period that the one on show is compared with
    command: dict[str, Any] | None = None

    @classmethod
    def read(cls, sent: Mapping[str, Any] | None) -> "Ask":
        return cls(**{each.name: sent[each.name] for each in fields(cls)}) if sent else cls()


def key_of(*identity: object) -> str:
    return blake2b(repr(identity).encode(), digest_size=6).hexdigest()


class Parts:
    """Collects one reply's parts. Name the urgent ones first: the rest may wait for the next."""

    def __init__(self, have: list[str], only_urgent: bool) -> None:
        self._room = 0 if only_urgent else _BYTES_PER_REPLY
        self._have = set(have)
        self._encoded: dict[str, str] = {}

    def name(
        self, identity: tuple[object, ...], build: Callable[[], Any], urgent: bool = True
    ) -> str:
        key = "@" + key_of(*identity)
        if key not in self._have and (urgent or self._room > 0):
            self._have.add(key)
            self._encoded[key] = _encode(build())
            self._room -= len(self._encoded[key])
        return key

    def reply(self, **message: Any) -> bytes:
        parts = ",".join(f'"{key}":{text}' for key, text in self._encoded.items())
        return f'{{"parts":{{{parts}}},"message":{_encode(message)}}}'.encode()


def _encode(value: Any) -> str:
    return json.dumps(value, default=_typed_array, allow_nan=False, separators=(",", ":"))


def _typed_array(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return {"dtype": array.dtype.name, "bdata": base64.b64encode(array.tobytes()).decode()}
