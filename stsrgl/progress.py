"""How far a fit or a check has come, from the last thing that it yielded."""

from stsrgl.experiments.bootstrap import Stability
from stsrgl.result import Fit


def share_done(item: object) -> float:
    """From 0 to 1. Anything but a fit, a bootstrap or a share is a finished result."""
    if isinstance(item, Fit):
        return item.snapshot.progress or 0.0
    if isinstance(item, Stability):
        return item.refits / item.planned
    return item if isinstance(item, float) else 1.0
