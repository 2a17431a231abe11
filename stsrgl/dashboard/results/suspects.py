"""The search for faults in the table as it was read, which no verdict or setting changes."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from stsrgl.dashboard import jobs, state
from stsrgl.dashboard.review import Verdicts
from stsrgl.fault_rows import Span, fault_table, spans_of
from stsrgl.faults.finding import expected_readings, stream_faults


@dataclass(frozen=True, eq=False)
class Suspects:
    """The stretches that were `found` in a table, and what the other sensors say throughout."""

    table: pd.DataFrame
    found: list[Span]
    expected: pd.DataFrame

    @property
    def nbytes(self) -> int:
        return self.expected.to_numpy().nbytes

    def listed(self, verdicts: Verdicts) -> dict[Span, bool | None]:
        """Every stretch with its verdict, those from a saved run or another search included."""
        judged = {span[:3] for span in verdicts}
        return {span: None for span in self.found if span[:3] not in judged} | dict(verdicts)

    def left_as_read(self, verdicts: Verdicts) -> pd.DataFrame:
        left = [span for span, accepted in self.listed(verdicts).items() if not accepted]
        return fault_table(self.table, sorted(left, key=lambda span: (span.first, span.column)))


def start_search() -> jobs.Job:
    table = state.dataset().values
    return jobs.start(
        "results.suspects", state.data_key(), lambda: _search(table), public=state.scene().public
    )


def _search(table: pd.DataFrame) -> Iterator[float | Suspects]:
    for found in stream_faults(table):
        if isinstance(found, float):
            yield found
    yield Suspects(table, spans_of(table, found), expected_readings(table, found))
