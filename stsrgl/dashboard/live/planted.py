"""The faults that were planted as damage, and which of them a search has caught."""

import pandas as pd

from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.fault_rows import Span, cells_of, spans_of
from stsrgl.figures.series import time_axis
from stsrgl.figures.theme import Spec
from stsrgl.phrases import counted


def planted_faults(dataset: Dataset, damaged: Damaged, found: pd.DataFrame) -> Spec:
    table, verdicts = damaged.table, damaged.caught(found)
    planted, flagged = spans_of(table, verdicts), spans_of(table, found)
    positions, cells = time_axis(dataset.values.index)[0], cells_of(table.shape, planted)
    others = sum(not cells[each.first : each.last + 1, each.column].any() for each in flagged)

    def placed(span: Span) -> Spec:
        ends = positions[[span.first, span.last]].tolist()
        return {"node": span.column, "span": ends, "kind": span.kind}

    text = f"Caught {verdicts['caught'].sum()} of {counted(len(planted), 'planted fault')}"
    if others:
        text += f"; flagged {others:,} more"
    return {
        "text": f"{text}.",
        "planted": [
            placed(span) | {"caught": caught}
            for span, caught in zip(planted, verdicts["caught"], strict=True)
        ],
        "flagged": list(map(placed, flagged)),
    }
