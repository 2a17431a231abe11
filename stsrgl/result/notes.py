"""What a user should know about a fit, in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stsrgl.carried import labels_of
from stsrgl.phrases import counted
from stsrgl.result.base import FitBase


def notes_on(fit: FitBase) -> Iterator[str]:
    layout, modelled, labels = fit.layout, fit.scaling.modelled, labels_of(fit.layout.grid)
    known, read = ~np.isnan(fit.scaling.center), layout.has_readings
    by_sensor = {
        "No readings, so left empty": ~known & ~read,
        "New to the model, so left as given": ~known & read,
        "No readings in these rows, so filled throughout": known & ~read,
        "Only one value, which also fills the gaps": known & ~modelled,
    }
    yield from layout.doubts
    yield from (f"{why}: {', '.join(labels[who])}." for why, who in by_sensor.items() if who.any())
    if (aside := fit.snapshot.aside) is not None and aside.any():
        usual = pd.Series(layout.grid.to_numpy()[:, modelled][aside]).value_counts().index[0]
        yield (
            f"Taken for codes or glitches, and kept out of the model: "
            f"{counted(aside.sum(), 'reading')} such as {usual:g}, "
            f"at {', '.join(labels[modelled][aside.any(axis=0)])}."
        )
    yield from (*layout.notes, *fit.snapshot.notes)
