"""How far a fit or a check has come, from the last thing that it yielded."""

from collections.abc import Callable, Iterator
from typing import Any

from stsrgl.experiments.bootstrap import Stability
from stsrgl.result import Fit


def share_done(item: object) -> float:
    """From 0 to 1. Anything but a fit, a bootstrap or a share is a finished result."""
    if isinstance(item, Fit):
        return item.snapshot.progress or 0.0
    if isinstance(item, Stability):
        return item.refits / item.planned
    return item if isinstance(item, float) else 1.0


def in_one_go(work: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """Work that has no steps to report, as a stream: that it has begun, and then its result."""
    yield 0.0
    yield work(*arguments)
