"""The filled series as it is exported: readings, fills with their band, and faults."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.data.dataset import Dataset
from stsrgl.data.gaps import too_long
from stsrgl.fault_rows import Span, cells_of
from stsrgl.figures import theme
from stsrgl.figures.graphs import sensor_labels
from stsrgl.figures.series import MOST_POINTS, Series, panels_figure, rows_to_draw
from stsrgl.problem import Array
from stsrgl.result import Fit


@dataclass(frozen=True, eq=False)
class Filled:
    """A fit on its grid, and what to draw with it. `band` is its `interval(level)`."""

    fit: Fit
    dataset: Dataset
    band: tuple[pd.DataFrame, pd.DataFrame] | None = None
    level: float = 0.9
    max_gap: int | None = None
    suspects: Iterable[Span] = ()

    def series(self, column: int) -> Series:
        fit, sensors = self.fit, self.fit.table.columns[[column]]
        readings, filled, replaced = (
            table.iloc[:, column].to_numpy(float) for table in (fit.table, fit.filled, fit.replaced)
        )
        left_empty = too_long(fit.table.iloc[:, [column]], self.max_gap)[:, 0]
        is_fill, band = np.isnan(readings) & ~left_empty, None
        if self.band:
            lower, upper = (np.where(is_fill, each.iloc[:, column], np.nan) for each in self.band)
            band = lower, upper
        own = [span._replace(column=0) for span in self.suspects if span.column == column]
        (label,) = sensor_labels(sensors, self.dataset.nodes)
        unit = self.dataset.measurands()["unit"].get(sensors[0], "")
        kinds = fit.quantities["kind"] if fit.method.scales_itself else {}
        return Series(
            with_unit(label, unit),
            readings,
            readings,
            np.where(left_empty, np.nan, filled),
            band,
            level=self.level,
            replaced=replaced,
            suspect=cells_of((len(readings), 1), own)[:, 0]
            | fit.set_aside.iloc[:, column].to_numpy(),
            joined=kinds.get(sensors[0]) != "angle",
        )

    def figure(self, columns: Sequence[int], rows: range | None = None) -> go.Figure:
        """A panel per sensor, over some `rows` or all."""
        index = self.fit.table.index
        panels, span = [self.series(column) for column in columns], rows or range(len(index))
        figure = panels_figure(index, panels, [_telling_rows(panel, span) for panel in panels])
        return _with_gap_ticks(figure) if len(span) > MOST_POINTS else figure


def with_unit(label: str, unit: str) -> str:
    """A heading such as "PM10 (µg/m³)" has its unit already."""
    return label if f"({unit})" in label else ", ".join(filter(None, [label, unit]))


def most_filled(fit: Fit, count: int) -> list[int]:
    """The columns with the most gaps, of those that have readings."""
    readings = fit.table.count().to_numpy()
    return np.lexsort([readings, readings == 0])[:count].tolist()


def _with_gap_ticks(figure: go.Figure) -> go.Figure:
    """Mark the gaps along each panel's foot, since a short one's shading is under a pixel wide."""
    for fills in list(figure.select_traces({"name": "fill"})):
        foot = figure.layout[fills.yaxis.replace("y", "yaxis")].range[0]
        figure.add_scatter(
            name="gap",
            x=fills.x,
            y=np.full(len(fills.x), foot),
            yaxis=fills.yaxis,
            mode="markers",
            marker={"symbol": "line-ns-open", "size": 14, "color": theme.FILL},
            hoverinfo="skip",
            showlegend=False,
        )
    return figure


def _telling_rows(panel: Series, span: range) -> Array:
    """The extremes of each kind of cell apart, so that thinning drops no peak, gap or fault."""
    gap = np.isnan(panel.readings)
    kinds = [
        panel.readings,
        np.where(gap, panel.fill, np.nan),
        np.where(np.isnan(panel.fill), 0.0, np.nan),
        np.where(np.asarray(panel.suspect), panel.readings, np.nan),
        np.asarray(panel.replaced),
    ]
    present = [each for each in kinds if not np.isnan(each).all()]
    return np.unique(np.concatenate([rows_to_draw(v, span.start, span.stop) for v in present]))
