"""Fill gaps in sensor data, and learn which sensors move together and which lead."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `stsrgl --help` and a plain fit import only what they need.
_HOMES = {
    "fit": "stsrgl.api",
    "stream": "stsrgl.api",
    "Fit": "stsrgl.result",
    "Settings": "stsrgl.settings",
    "InputError": "stsrgl.errors",
    "read": "stsrgl.data.reading",
    "sample": "stsrgl.data.samples",
    "save": "stsrgl.storage",
    "load": "stsrgl.storage",
    "workers": "stsrgl.parallel",
    "Imputer": "stsrgl.imputer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stsrgl' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
