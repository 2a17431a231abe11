"""Phrases that stay true whichever way a result turns out."""

from stsrgl.phrases import counted

_ALIKE = 0.05  # results within this share of each other count as about the same


def amount(count: int, noun: str) -> str:
    return counted(count, noun) if count else f"no {noun}s"


def saving(gain: float) -> str:
    """What something does to an error, given the share of it that it saves."""
    if abs(gain) < _ALIKE:
        return "hardly change it"
    return f"{'cut' if gain > 0 else 'raise'} it by **{abs(gain):.0%}**"


def compared(value: float, reference: float, lower: str, alike: str, higher: str) -> str:
    """The words for a value under, near or over its reference."""
    if abs(value - reference) <= _ALIKE * abs(reference):
        return alike
    return lower if value < reference else higher
