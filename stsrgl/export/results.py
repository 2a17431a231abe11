"""What the exports are made from: a run, the user's choices, and the checks done so far."""

from dataclasses import dataclass, field, replace

import pandas as pd
from propcache.api import cached_property

from stsrgl.experiments.bootstrap import Stability
from stsrgl.experiments.diagnostics import Diagnostics
from stsrgl.experiments.trust import Trust
from stsrgl.faults.finding import find_faults
from stsrgl.phrases import counted
from stsrgl.settings import Declared, setting
from stsrgl.storage import SavedRun
from stsrgl.tables import MAX_CELLS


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
    limit: float | None = setting(
        None,
        "Limit",
        "Count the days whose mean is over this value, in the data's units.",
        kind=float,
        low=-1e300,
        high=1e300,
    )

    @property
    def used(self) -> dict[str, float]:
        """The choices that bear on the numbers, for a file to record."""
        chosen = {"level": self.level, "limit": self.limit, "max_gap": self.max_gap}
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
        """The suspect stretches. Any that were accepted come first, and are marked `refilled`."""
        fit = self.run.fit
        found = find_faults(fit.table) if self.suspects is None else self.suspects
        if fit.faults.empty:
            return found
        parts = [fit.faults.assign(refilled=True), found.assign(refilled=False)]
        return pd.concat(parts, ignore_index=True)

    def faults_verdict(self) -> str:
        refilled = len(self.run.fit.faults)
        kept, other = self.faults["kind"][refilled:], "other " if refilled else ""
        kinds = ", ".join(f"{kind}: {count:,}" for kind, count in kept.value_counts().items())
        found = f"Found {counted(len(kept), other + 'likely fault')}, left as read ({kinds})."
        accepted = f"Accepted {counted(refilled, 'fault')}. " if refilled else ""
        return accepted + (found if len(kept) else f"Found no {other}faults.")

    def to_save(self) -> SavedRun:
        """The run, with all that it takes to give the same files when it is opened again."""
        return replace(self.run, options=self.options.to_dict(), decisions=self.origin.decisions)
