"""The checks with each sensor's name in place of its bare id, for people to read."""

from dataclasses import replace
from typing import Any

import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.experiments.trust import Trust
from stsrgl.export.results import Results
from stsrgl.figures.graphs import sensor_labels


def named(rows: Any, dataset: Dataset) -> Any:
    """A table whose sensor, source and target columns hold labels. None stays None."""
    if rows is None or "name" not in dataset.nodes:
        return rows
    sensors = dataset.values.columns
    labels = dict(zip(sensors, sensor_labels(sensors, dataset.nodes), strict=True))
    columns = rows.columns.intersection(["sensor", "source", "target"])
    return rows.assign(**{name: [labels.get(one, one) for one in rows[name]] for name in columns})


def named_columns(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    return table.set_axis(sensor_labels(table.columns, dataset.nodes), axis=1)


def named_checks(results: Results) -> Results:
    """For a page or a report. Files keep the ids, by which other programs know the sensors."""
    dataset, trust = results.run.dataset, results.trust
    found, stable = results.diagnostics, results.stability
    if isinstance(trust, Trust):
        trust = replace(trust, scored=named(trust.scored, dataset))
    if found:
        found = replace(found, suspicious=named(found.suspicious, dataset))
    if stable:
        edges, arrows = named(stable.edges, dataset), named(stable.arrows, dataset)
        stable = replace(stable, edges=edges, arrows=arrows)
    means = named(results.means, dataset)
    return replace(results, trust=trust, diagnostics=found, stability=stable, means=means)
