"""What a user already knows: links that are forbidden or required, and how far one can reach.

A list of links is text, such as `A -> B; C -- D; * -> E`, so that it is a setting like any other.
"""

import json
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stsrgl.errors import InputError

Array = NDArray[Any]
EDGE, ARROW = "--", "->"
PLACES = "stsrgl.places"  # a key of a table's `attrs`
_EARTH_KM = 6371.0
_PROHIBITIVE = 1e6  # standard errors
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ITEM = re.compile(rf"(?:{_QUOTED}|[^;\n])+")
_BARE = r'(?:(?!--|->)[^";\n])+'
_LINK = re.compile(rf"({_QUOTED}|{_BARE}?)\s*(--|->)\s*({_QUOTED}|{_BARE})")


class Link(NamedTuple):
    """An edge, or an arrow from `source` to `target`. An end of None stands for every sensor."""

    source: str | None
    kind: str  # EDGE or ARROW
    target: str | None

    def __str__(self) -> str:
        return f"{_written(self.source)} {self.kind} {_written(self.target)}"


def links_in(text: str) -> list[Link]:
    """The links of a `forbid` or `require` setting."""
    links = []
    for item in filter(None, map(str.strip, _ITEM.findall(text))):
        try:
            source, kind, target = _LINK.fullmatch(item).groups()  # type: ignore[union-attr]
            links.append(Link(_read(source), kind, _read(target)))
        except (AttributeError, ValueError):
            raise _not_a_link(item) from None
    return links


def links_text(links: Any) -> str:
    """The setting's text, from text or from a list of texts and (source, kind, target) triples."""
    found: list[Link] = []
    for item in links if isinstance(links, list | tuple | set) else [links]:
        if isinstance(item, str):
            found += links_in(item)
        elif isinstance(item, list | tuple) and len(item) == 3 and item[1] in (EDGE, ARROW):
            source, target = (None if end is None else str(end) for end in item[::2])
            found.append(Link(source, item[1], target))
        elif item is not None:
            raise _not_a_link(item)
    return "; ".join(sorted(set(map(str, found))))


def places_in(nodes: pd.DataFrame) -> dict[Hashable, list[float]]:
    """Each sensor's [latitude, longitude], or else its [x, y, 0], for the note under `PLACES`."""
    for columns, flat in ((["latitude", "longitude"], []), (["x", "y"], [0.0])):
        if set(columns) <= set(nodes.columns):
            points = nodes[columns].apply(pd.to_numeric, errors="coerce").astype(float)
            points = points[np.isfinite(points).all(axis=1)]
            if len(points):
                return {name: [a, b, *flat] for name, a, b in points.itertuples()}
    return {}


@dataclass(frozen=True, eq=False)
class Verdicts:
    """On one kind of link. Each mask is (n, n), with [i, j] for j acting on i, or one False."""

    forbidden: Array
    required: Array

    def priced(self, price: Array | float) -> Array:
        return np.where(self.forbidden, _PROHIBITIVE, price * ~self.required)

    def at_lags(self, lags: int) -> "Verdicts":
        """(n, lags · n). An arrow is forbidden at every lag, and required at the first."""
        if not self.forbidden.ndim:
            return self
        later = (lags - 1) * len(self.required)
        return Verdicts(np.tile(self.forbidden, lags), np.pad(self.required, ((0, 0), (0, later))))


@dataclass(frozen=True, eq=False)
class LinkRules:
    edges: Verdicts
    arrows: Verdicts


NO_RULES = LinkRules(*[Verdicts(np.zeros((), bool), np.zeros((), bool))] * 2)


@dataclass(frozen=True, eq=False)
class KnownLinks:
    """The settings, for the columns of one model. Several columns may be of one sensor."""

    names: Array  # (n,) each column's sensor
    places: Array  # (n, 3) in space, with NaN where unknown
    reach: float  # as a straight line between places
    forbidden: Sequence[Link]
    required: Sequence[Link]

    @classmethod
    def of(
        cls, sensors: Sequence[str], places: Sequence[Any], forbid: str, require: str, reach: float
    ) -> "KnownLinks":
        """`reach` is in kilometres, or in the units of x and y. 0 is no limit."""
        points = np.array([_in_space(each) for each in places]).reshape(-1, 3)
        if any(len(each or ()) == 2 for each in places):
            reach = 2 * _EARTH_KM * np.sin(min(reach / 2 / _EARTH_KM, np.pi / 2))
        return cls(np.array(sensors, object), points, reach, links_in(forbid), links_in(require))

    def among(self, columns: Array) -> "KnownLinks":
        return replace(self, names=self.names[columns], places=self.places[columns])

    def rules(self) -> LinkRules:
        """A required link overrules the distance, and a `*` that would forbid it."""
        if not (self.reach or self.forbidden or self.required):
            return NO_RULES
        squares = sum(np.subtract.outer(each, each) ** 2 for each in self.places.T)
        too_far = squares > (self.reach or np.inf) ** 2
        verdicts = []
        for kind in (EDGE, ARROW):
            required = self._mask(self.required, kind)
            forbidden = (too_far | self._mask(self.forbidden, kind)) & ~required
            verdicts.append(Verdicts(forbidden, required))
        return LinkRules(*verdicts)

    def _mask(self, links: Iterable[Link], kind: str) -> Array:
        mask = np.zeros((len(self.names),) * 2, bool)
        for link in links:
            if link.kind == kind:
                ends = ((self.names == end) | (end is None) for end in (link.target, link.source))
                mask[np.ix_(*ends)] = True
        mask &= self.names[:, None] != self.names
        return mask | mask.T if kind == EDGE else mask


def check_links(forbid: str, require: str) -> None:
    """Refuse lists that make no sense, whatever the table."""
    forbidden, required = links_in(forbid), links_in(require)
    for link in forbidden + required:
        if link.source is not None and link.source == link.target:
            raise InputError(f"{link} joins a sensor to itself. Name two sensors.")
    both_ways = {*forbidden, *(Link(*each[::-1]) for each in forbidden if each.kind == EDGE)}
    for link in required:
        if None in link:
            raise InputError(f"A required link names both of its sensors, and {link} does not.")
        if link in both_ways:
            raise InputError(f"{link} is both forbidden and required.")


def check_names(links: Iterable[Link], sensors: Iterable[Hashable]) -> None:
    known = {None, *map(str, sensors)}
    for link in links:
        for end in link[::2]:
            if end not in known:
                raise InputError(f"The link {link} names {end!r}, and there is no such sensor.")


def _in_space(place: Sequence[float] | None) -> Sequence[float]:
    if place is None or len(place) == 3:
        return place or [np.nan] * 3
    north, east = np.radians(place)
    level = _EARTH_KM * np.cos(north)
    return [level * np.cos(east), level * np.sin(east), _EARTH_KM * np.sin(north)]


def _written(name: str | None) -> str:
    if name is None:
        return "*"
    is_plain = re.fullmatch(_BARE, name) and name == name.strip() != "*"
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def _read(word: str) -> str | None:
    word = word.strip()
    return json.loads(word) if word.startswith('"') else None if word == "*" else word


def _not_a_link(item: Any) -> InputError:
    return InputError(
        f'{item!r} is not a link. Write "A -- B" for an edge and "A -> B" for an arrow, with a '
        "semicolon between links, and double quotes round a name that holds any of these signs."
    )
