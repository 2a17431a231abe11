"""The share of false links only picks among a fit's links, so no job depends on it."""

from stsrgl.result import Fit
from stsrgl.settings import Settings


def share_in(settings: Settings) -> float | None:
    """None for a method whose links have no chances."""
    return vars(settings).get("false_share")


def at_usual_share(settings: Settings) -> Settings:
    declared = settings.declarations().get("false_share")
    return settings.replace(false_share=declared.default) if declared else settings


def at_share(fit: Fit, share: float | None) -> Fit:
    """The very same fit, if the share changes nothing."""
    if share is None or not fit.snapshot.links or share == share_in(fit.settings):
        return fit
    return fit.with_false_share(share)
