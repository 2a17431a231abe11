"""What the exports are made from: a run, the user's choices, and the checks done so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from propcache.api import cached_property

from stsrgl.errors import InputError
from stsrgl.experiments.bootstrap import Stability
from stsrgl.experiments.diagnostics import Diagnostics
from stsrgl.experiments.trust import Trust
from stsrgl.export.fault_file import fault_list
from stsrgl.faults.finding import find_faults
from stsrgl.settings import Declared, Setting, setting
from stsrgl.storage import SavedRun
from stsrgl.tables import MAX_CELLS


@dataclass(frozen=True)
class _LimitSetting(Setting):
    """One number, or pairs of a name and a number, which are typed as "PM10=50; NO2=40"."""

    @property
    def accepted(self) -> str:
        return "a number, or one per variable such as PM10=50; NO2=40"

    def check(self, value: Any) -> Any:
        number = super().check
        if not isinstance(value, Mapping | list | tuple):
            return number(value)
        return tuple((str(name), number(each)) for name, each in dict(value).items()) or None

    def parse(self, text: str) -> Any:
        number = super().parse
        if "=" not in text:
            return number(text)
        pairs = [part.rpartition("=") for part in text.split(";") if part.strip()]
        if not all(name.strip() and each != "auto" for name, _, each in pairs):
            raise InputError(f"{self.name} must be {self.accepted}, not {text!r}.")
        return self.check({name.strip(): number(each) for name, _, each in pairs})


def as_typed(value: Any) -> str:
    """An option's value, as `parse` would read it."""
    if isinstance(value, tuple):
        return "; ".join(f"{name}={as_typed(each)}" for name, each in value)
    return repr(value).removesuffix(".0") if isinstance(value, float | int) else value or ""


@dataclass(frozen=True)
class ExportOptions(Declared):
    long: bool = setting(
        False, "Long table", "A row per time and sensor, instead of a column per sensor."
    )
    max_gap: int | None = setting(
        None,
        "Longest gap to fill",
        "Gaps of more steps than this stay empty, and out of the means.",
        kind=int,
        low=0,
        high=MAX_CELLS,
    )
    level: float = setting(
        0.9, "Interval level", "The chance that an interval holds the truth.", low=0.01, high=0.999
    )
    limit: float | tuple[tuple[str, float], ...] | None = setting(
        None,
        "Limit",
        "Count the days whose mean is over this value, in the data's units. "
        "With several variables, name each: PM10=50; NO2=40.",
        kind=float,
        low=-1e300,
        high=1e300,
    )

    @classmethod
    def declarations(cls) -> dict[str, Setting]:
        declared = super().declarations()
        return declared | {"limit": _LimitSetting(**vars(declared["limit"]))}

    @property
    def used(self) -> dict[str, Any]:
        """The choices that bear on the numbers, for a file to record."""
        limit = as_typed(self.limit) if isinstance(self.limit, tuple) else self.limit
        chosen = {"level": self.level, "limit": limit, "max_gap": self.max_gap}
        return {name: value for name, value in chosen.items() if value is not None}


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a run came from, for the snippet and the report."""

    table_code: str  # Python that sets `table`, given `import stsrgl`; empty for an opened run
    decisions: tuple[str, ...] = ()  # the reader's
    model_file: str | None = None  # the saved run that stood in for a fit
    paths: tuple[str, ...] = ()  # the paths in that code, whose folders a report leaves out

    @property
    def applied(self) -> bool:
        """Whether a saved model filled other rows than its own."""
        return bool(self.model_file and self.table_code)


@dataclass(frozen=True, eq=False)
class Results:
    """A check that has not been made is None. A trust check that cannot be made is the reason."""

    run: SavedRun
    origin: Origin
    options: ExportOptions = field(default_factory=ExportOptions)
    trust: Trust | str | None = None
    diagnostics: Diagnostics | None = None
    means: pd.DataFrame | None = None
    stability: Stability | None = None
    suspects: pd.DataFrame | None = None  # the faults that were found and not accepted

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The accepted and the suspect stretches."""
        fit = self.run.fit
        found = find_faults(fit.table) if self.suspects is None else self.suspects
        return fault_list(fit.faults, found)

    def to_save(self) -> SavedRun:
        """The run, with all that it takes to give the same files when it is opened again."""
        return replace(self.run, options=self.options.to_dict(), decisions=self.origin.decisions)
