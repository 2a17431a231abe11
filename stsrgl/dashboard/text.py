"""Keep users' text as text, and word numbers for a page."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, icons and emoji are spotted after backslashes are resolved, so those need breaking up.
_SPOTTED = re.compile(r":(?=[a-z+/-])|@|www(?=\.)", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_ADDRESS = re.compile(r"(https?://(?:[\w./%?=&#~+-]|:\d)*[\w/])")


def plain(text: object) -> str:
    """Markdown that shows `text` as typed, for any Streamlit label or message."""
    parts = _ADDRESS.split(" ".join(str(text).split()))
    # As code, an address is no link and needs no invisible character, so it can be copied.
    return "".join(f"`{part}`" if i % 2 else _escaped(part) for i, part in enumerate(parts))


def _escaped(text: str) -> str:
    broken = _SPOTTED.sub(rf"\g<0>{_WORD_JOINER}", text)
    return _PUNCTUATION.sub(r"\\\g<0>", broken)


def number(value: float) -> str:
    """Three significant digits, with no exponent at everyday sizes."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
