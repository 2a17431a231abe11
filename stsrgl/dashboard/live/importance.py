"""Which sensors matter, for the browser: on the map, and as a list of the hardest to rebuild."""

import numpy as np
import pandas as pd

from stsrgl.dashboard.text import number
from stsrgl.data.dataset import Dataset
from stsrgl.figures import theme
from stsrgl.figures.graphs import sensor_labels, sensor_names
from stsrgl.figures.theme import Spec
from stsrgl.phrases import counted

_MOST_LISTED = 12
_LONGEST_NAME = 28


def importance(ranking: pd.DataFrame, dataset: Dataset) -> Spec:
    """The ranked sensors, hardest first. The browser knows where they lie."""
    ranked, sensors = ranking.dropna(subset="rank"), dataset.values.columns
    columns = sensors.get_indexer(ranked.index)
    labels, names = (each(ranked.index, dataset.nodes) for each in (sensor_labels, sensor_names))
    hovers = [
        f"{row.rank}. {theme.escape(label)}<br>Rebuilt to within "
        f"{theme.escape(f'{number(row.error)} {dataset.unit}'.strip())}, against "
        f"{number(row.baseline)} for its own median,<br>"
        f"on {counted(row.readings, 'hidden reading')}"
        for label, row in zip(labels, ranked.itertuples(), strict=True)
    ]
    missed = 1 - ranked["rebuilt"].to_numpy(float)
    unranked = len(ranking) - len(ranked)
    return {
        "nodes": columns.tolist(),
        "missed": missed.tolist(),
        "hovers": hovers,
        "scale": {
            "colorscale": theme.SEQUENTIAL,
            "reversescale": True,
            "cmin": missed.min(initial=1),
            "cmax": missed.max(initial=0),
        },
        "ticks": [
            theme.escape(f"{rank}. {name[:_LONGEST_NAME]}")
            for rank, name in zip(np.arange(1, _MOST_LISTED + 1), names, strict=False)
        ],
        "unranked": f" {counted(unranked, 'sensor')} could not be checked." if unranked else "",
    }
