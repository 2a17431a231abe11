"""Settings, each declared once: sliders, flags, validation, URLs and docs all read this."""

import math
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from stsrgl.errors import InputError

Value = bool | int | float | str | None

_SWITCH_WORDS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """What one setting means and which values it takes.

    A default of None means that the method chooses the value from the data. `low` and `high`
    bound what is accepted; `span` is the narrower stretch that is worth a slider.
    """

    name: str
    default: Value
    label: str
    meaning: str
    kind: type
    low: float = -math.inf
    high: float = math.inf
    span: tuple[float, float] | None = None
    log: bool = False
    choices: tuple[str, ...] = ()
    advanced: bool = False

    @property
    def automatic(self) -> bool:
        return self.default is None

    @property
    def slider_range(self) -> tuple[float, float]:
        return self.span or (self.low, self.high)

    @property
    def accepted(self) -> str:
        """The accepted values, as a phrase."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is bool:
            return "true or false"
        if self.kind is str:
            return "text"
        noun = "a whole number" if self.kind is int else "a number"
        return f"{noun} from {self.low:g} to {self.high:g}"

    def check(self, value: object) -> Value:
        """Return `value` as a plain Python value of this setting's kind, or refuse it."""
        if value is None and self.automatic:
            return None
        if isinstance(value, bool | np.bool_):
            if self.kind is bool:
                return bool(value)
        elif isinstance(value, str):
            if value in self.choices or (self.kind is str and not self.choices):
                return value
        elif isinstance(value, Real) and self.kind in (int, float):
            number: Any = value
            if self.low <= number <= self.high and (self.kind is float or number == int(number)):
                return self.kind(number)
        raise InputError(f"{self.name} must be {self.accepted}, not {value!r}.")

    def parse(self, text: str) -> Value:
        """Read a value typed in a flag or a URL; "auto" leaves the choice to the method."""
        if self.automatic and text == "auto":
            return None
        if self.kind is bool:
            return self.check(_SWITCH_WORDS.get(text.lower(), text))
        try:
            value = text if self.kind is str else float(text)
        except ValueError:
            value = text
        return self.check(value)


def setting(
    default: Value, label: str, meaning: str, *, kind: type | None = None, **limits: Any
) -> Any:
    """Declare a field of a `Declared` dataclass. `limits` are the other fields of `Setting`."""
    described = {"label": label, "meaning": meaning, "kind": kind or type(default), **limits}
    return field(default=default, metadata=described)


def flag_of(name: str) -> str:
    """A setting as the command spells it."""
    return "--" + name.replace("_", "-")


def log_scale(low: float, high: float, span: tuple[float, float] | None = None) -> dict[str, Any]:
    """The `limits` of a setting that matters by its order of magnitude."""
    return {"low": low, "high": high, "span": span, "log": True}


@dataclass(frozen=True)
class Declared:
    """A frozen group of settings that validates itself."""

    def __post_init__(self) -> None:
        for name, declared in self.declarations().items():
            object.__setattr__(self, name, declared.check(getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Setting]:
        declared: Any = [each for each in fields(cls) if each.metadata]
        return {each.name: Setting(each.name, each.default, **each.metadata) for each in declared}

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some values changed."""
        known = self.declarations()
        for name in changes:
            if name not in known:
                raise InputError(f"There is no setting {name!r} here. Use: {', '.join(known)}.")
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Settings(Declared):
    """What every method's settings share. `stsrgl.fit(table, **settings.to_dict())` reruns them."""

    method: str = ""
    standardize: bool = setting(
        True,
        "Standardise",
        "Centre and scale each sensor by its own readings before fitting.",
        advanced=True,
    )
