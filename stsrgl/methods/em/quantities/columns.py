"""From sensors to the columns that the model sees, and back.

A meter becomes its increments, an angle its cosine and sine, and a follower no column at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.candidates import EDGE_COLUMNS, Candidates
from stsrgl.known_links import KnownLinks
from stsrgl.methods.em.quantities.codes import set_aside
from stsrgl.methods.em.quantities.followers import Follower, followers_of
from stsrgl.methods.em.quantities.inference import inferred_quantities, overruled, quantity_of
from stsrgl.methods.em.quantities.meters import accumulated, increments
from stsrgl.problem import Array, Problem, Snapshot
from stsrgl.quantity import Quantity

_COPY_CORRELATION = 0.999


@dataclass(frozen=True, eq=False)
class SensorFacts:
    """What a model remembers of its sensors, besides their quantities."""

    ranges: Array  # (2, n) the lowest and highest readings
    directions: Array  # (n,) −1 for a meter that falls, else 1
    followers: tuple[Follower, ...]


@dataclass(frozen=True, eq=False)
class ModelColumns:
    """One table, as the sensors' readings and as the model's columns."""

    given: Array  # (T, n) in the sensors' units
    aside: Array  # (T, n) True at codes and glitches
    quantities: tuple[Quantity, ...]
    facts: SensorFacts

    @classmethod
    def learned(cls, problem: Problem, floor: str) -> "ModelColumns":
        aside = set_aside(problem.readings)
        readings = _without(problem.readings, aside)
        quantities = inferred_quantities(readings, problem.descriptions, problem.quantities, floor)
        followers = followers_of(readings, quantities)
        for each in followers:
            quantities[each.sensor] = _following(each, quantities, problem)
        falls = [
            each.kind == "meter" and np.sign(np.diff(column[~np.isnan(column)])).sum() < 0
            for each, column in zip(quantities, readings.T, strict=True)
        ]
        ranges = np.stack([np.fmin.reduce(readings), np.fmax.reduce(readings)])
        facts = SensorFacts(ranges, np.where(falls, -1, 1), tuple(followers))
        return cls(problem.readings, aside, tuple(quantities), facts)

    @classmethod
    def under(cls, facts: SensorFacts, fitted: Snapshot, problem: Problem) -> "ModelColumns":
        """A table under a fitted model. New readings overrule what they contradict."""
        quantities = fitted.quantities
        if problem.was_fitted:
            # A run of version 1 did not record what it set aside.
            aside = set_aside(problem.readings) if fitted.aside is None else fitted.aside
            return cls(problem.readings, aside, quantities, facts)
        aside = set_aside(problem.readings, facts.ranges)
        readings = _without(problem.readings, aside)
        facts = replace(facts, followers=tuple(each.checked(readings) for each in facts.followers))
        return cls(problem.readings, aside, tuple(overruled(quantities, readings)), facts)

    @cached_property
    def readings(self) -> Array:
        """(T, n) without what is set aside, and with what a sensor's copies read in its gaps."""
        readings = _without(self.given, self.aside)
        copies = [each for each in self.facts.followers if each.is_copy]
        readings = readings.copy() if copies else readings
        for each in copies:
            theirs = readings[:, each.leaders[0]]
            np.copyto(
                theirs,
                (readings[:, each.sensor] - each.offset) / each.weights[0],
                where=np.isnan(theirs),
            )
        return readings

    @cached_property
    def sensors(self) -> Array:
        """(m,) the sensor behind each column."""
        counts = np.array([1 + (each.kind == "angle") for each in self.quantities], int)
        counts[[each.sensor for each in self.facts.followers]] = 0
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def derived(self) -> dict[int, int]:
        """The first column of each meter and angle."""
        kinds = [each.kind for each in self.quantities]
        firsts = zip(*np.unique(self.sensors, return_index=True), strict=True)
        return {
            int(sensor): int(at) for sensor, at in firsts if kinds[sensor] in ("meter", "angle")
        }

    @cached_property
    def bounds(self) -> Array:
        """(2, n) each sensor's lower and upper bound."""
        return bounds_of(self.quantities)

    @property
    def is_plain(self) -> bool:
        return not (self.derived or self.facts.followers)

    def for_model(self, problem: Problem) -> Problem:
        """The same problem over the model's columns."""
        values = self.readings if self.is_plain else self.readings[:, self.sensors]
        quantities = [self.quantities[sensor] for sensor in self.sensors]
        for sensor, at in self.derived.items():
            own = self.quantities[sensor]
            if own.kind == "angle":
                turned = (values[:, at] - own.lower) * (2 * np.pi / (own.upper - own.lower))
                values[:, at], values[:, at + 1] = np.cos(turned), np.sin(turned)
                quantities[at] = quantities[at + 1] = Quantity()
                continue
            values[:, at] = increments(self.facts.directions[sensor] * values[:, at])
            if problem.was_fitted and np.isnan(values[:, at]).all():
                values[0, at] = 0  # a meter by decree, which never showed a step
            steps = values[~np.isnan(values[:, at]), at]
            piled = len(steps) and quantity_of(steps).is_piled and steps.min() == 0
            quantities[at] = Quantity("intermittent" if piled else "meter", 0.0)
        known = problem.known and problem.known.among(self.sensors)
        return replace(problem, readings=values, quantities=tuple(quantities), known=known)

    def to_sensors(self, values: Array, deviates: Array | None = None) -> Array:
        """(T, n) from the model's (T, m). `deviates` is (followers, T), in standard errors."""
        table = self.per_sensor(values)
        for sensor, at in self.derived.items():
            own, side = self.quantities[sensor], self.facts.directions[sensor]
            if own.kind == "angle":
                turns = np.arctan2(values[:, at + 1], values[:, at]) / (2 * np.pi) % 1
                table[:, sensor] = own.lower + turns * (own.upper - own.lower)
            else:
                last = (side * self.facts.ranges[:, sensor]).max()
                table[:, sensor] = side * accumulated(
                    values[:, at], side * self.readings[:, sensor], last
                )
        return self.with_followers(table, deviates)

    def with_followers(self, table: Array, deviates: Array | None = None) -> Array:
        """Work out the followers in a (T, n) table of the other sensors, and keep all in bounds."""
        np.clip(table, *self.bounds, out=table)
        if not self.facts.followers:
            return table
        complete = np.where(np.isnan(self.readings), table, self.readings)
        for number, each in enumerate(self.facts.followers):
            value = each.value(complete, 0.0 if deviates is None else deviates[number])
            gaps = np.isnan(self.given[:, each.sensor]) | (not each.is_copy)
            value = np.where(gaps, value, each.value(table))
            table[:, each.sensor] = (
                value.round() if self.quantities[each.sensor].kind == "count" else value
            )
        np.copyto(table, self.readings, where=np.isnan(self.given) & ~np.isnan(self.readings))
        return np.clip(table, *self.bounds, out=table)

    def per_sensor(self, values: Array, elsewhere: float = 0.0) -> Array:
        """(..., n) from (..., m): each sensor's entry of the largest size."""
        table = np.full((*values.shape[:-1], len(self.quantities)), elsewhere)
        table[..., self.sensors] = values
        for sensor, at in self.derived.items():
            larger = np.abs(values[..., at]) > np.abs(table[..., sensor])
            table[..., sensor] = np.where(larger, values[..., at], table[..., sensor])
        return table

    def snapshot_of_sensors(self, snapshot: Snapshot, known: KnownLinks) -> Snapshot:
        """A snapshot over the model's columns, as one over the sensors."""
        signal = None if snapshot.signal is None else self.to_sensors(snapshot.signal)
        snapshot = replace(snapshot, signal=signal, quantities=self.quantities, aside=self.aside)
        if self.is_plain or snapshot.links is None:
            return snapshot
        links = snapshot.links.renumbered(self.sensors)
        heaviest = np.abs(links.edges["weight"].to_numpy()).max(initial=1.0)
        sides = {
            (each.sensor, int(each.leaders[0])): np.sign(each.weights[0])
            for each in self.facts.followers
            if each.is_copy
        }
        rows = [
            (*pair, side * heaviest, side * _COPY_CORRELATION, 1.0)
            for pair, side in sides.items()
            if not known.among(np.array(pair)).rules().edges.forbidden.any()
        ]
        if rows:
            copies = replace(Candidates.none(), edges=pd.DataFrame(rows, columns=EDGE_COLUMNS))
            links = Candidates.joined([links, copies])
        return replace(snapshot, links=links)


def bounds_of(quantities: Sequence[Quantity | None]) -> Array:
    """(2, n)."""
    known = (each or Quantity() for each in quantities)
    return np.array([(each.lower, each.upper) for each in known]).reshape(-1, 2).T


def _without(readings: Array, aside: Array) -> Array:
    return np.where(aside, np.nan, readings) if aside.any() else readings


def _following(follower: Follower, quantities: Sequence[Quantity], problem: Problem) -> Quantity:
    own, names = (
        quantities[follower.sensor],
        [str(problem.sensors[each]) for each in follower.leaders],
    )
    if follower.is_copy:
        return replace(own, reason=f"{own.reason} It copies {names[0]}.")
    if problem.quantities[follower.sensor] is None:
        leader = quantities[follower.leaders[0]]
        kind = "intermittent" if follower.relative else own.kind
        own = replace(own, kind=kind) if leader.lower == 0 else Quantity()
    return replace(own, reason=f"It has few readings, so it follows {', '.join(names)}.")
