"""Fits that stop short of the learned correction, for work that needs only the graphs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stsrgl.api import stream
from stsrgl.methods.em.pipeline import CORRECTING
from stsrgl.problem import Snapshot
from stsrgl.result import Fit
from stsrgl.settings import Settings


def corrects(settings: Settings) -> bool:
    return bool(getattr(settings, "correction", False))


def without_correction(settings: Settings) -> Settings:
    has_one = "correction" in settings.declarations()
    return settings.replace(correction=False) if has_one else settings


def is_correcting(fit: Fit) -> bool:
    """Whether the settings and graphs are final, and only the fills may still change."""
    return fit.snapshot.stage == CORRECTING


def only_links(fit: Fit) -> Fit:
    """A fit that is cheap to keep, and still lists its links at any share of false ones."""
    return replace(fit, snapshot=Snapshot(links=fit.snapshot.links), trace=())


def stream_linear(table: Any, settings: Settings, start: Fit | None = None) -> Iterator[Fit]:
    """Like `stream`, but no trees are grown, not even for sensors that pile up at a bound."""
    for fit in stream(table, settings=without_correction(settings), start=start):
        yield fit
        if is_correcting(fit):
            return
