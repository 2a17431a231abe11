"""The recovered values for the browser: chosen series, the whole field, and one cell's sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from propcache.api import cached_property

from stsrgl.dashboard.live.film import Frame
from stsrgl.dashboard.text import number
from stsrgl.data.damage import Damaged
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.linear import corrects
from stsrgl.figures import theme
from stsrgl.figures.graphs import sensor_labels, sensor_names
from stsrgl.figures.series import Series, rows_to_draw, series_spec, time_axis
from stsrgl.figures.theme import Spec
from stsrgl.phrases import counted
from stsrgl.problem import Array
from stsrgl.result import Fit

_MOST_FIELD_CELLS = 1_500_000
_MOST_FIELD_STEPS = 5000
_LEVELS = 127  # the eighth bit marks a gap
_SOURCES_NAMED = 4


def rows_between(index: pd.Index, window: Sequence[Any] | None) -> tuple[int, int]:
    """The first row inside a Plotly x range, and the row after the last."""
    if window is None:
        return 0, len(index)
    positions, kind = time_axis(index)
    ends = [pd.Timestamp(end).timestamp() * 1000 if kind == "date" else end for end in window]
    low, high = sorted(ends)
    return int(positions.searchsorted(low)), int(positions.searchsorted(high, "right"))


class Chart:
    """Some sensors over a window, thinned to the same rows in every frame."""

    def __init__(
        self, dataset: Dataset, damaged: Damaged, columns: list[int], window: list[Any] | None
    ) -> None:
        self._dataset, self._columns, self._window = dataset, columns, window
        self._readings, self._truth = damaged.table.to_numpy(), damaged.truth.to_numpy(dtype=float)

    @cached_property
    def _span(self) -> tuple[int, int]:
        first, stop = rows_between(self._dataset.values.index, self._window)
        return max(first - 1, 0), min(stop + 1, len(self._truth))

    @cached_property
    def _rows(self) -> list[Array]:
        return [rows_to_draw(self._truth[:, column], *self._span) for column in self._columns]

    def figure(self, band: tuple[Array, Array] | None = None, draw: Array | None = None) -> Spec:
        """Everything but the fills, which come with each frame."""
        values = self._dataset.values
        labels = sensor_labels(values.columns[self._columns], self._dataset.nodes)
        panels = [
            Series(
                label,
                self._readings[:, column],
                self._truth[:, column],
                np.full(len(values), np.nan),
                (band[0][:, column], band[1][:, column]) if band else None,
                None if draw is None else draw[:, column],
            )
            for label, column in zip(labels, self._columns, strict=True)
        ]
        traces, layout = series_spec(values.index, panels, self._rows, self._dataset.unit)
        drawn, steps = len(self._rows[0]), self._span[1] - self._span[0]
        thinned = f"Drawing {drawn:,} of {steps:,} steps: zoom in for the rest." * (drawn < steps)
        extent = time_axis(values.index)[0][[0, -1]].tolist()
        return {"traces": traces, "layout": layout, "thinned": thinned, "extent": extent}

    def fills(self, frame: Frame) -> list[Spec] | None:
        """Per panel, the y values of the traces that change from frame to frame."""
        if frame.deviations is None:
            return None
        return [
            {
                "signal": frame.signal(rows, column),
                "fill": frame.signal(rows[np.isnan(self._readings[rows, column])], column),
            }
            for column, rows in zip(self._columns, self._rows, strict=True)
        ]


def field(fit: Fit, dataset: Dataset) -> Spec:
    """The filled table at one byte per cell, in the data's unit or else standardised."""
    table = fit.table
    stride = max(-(-table.size // _MOST_FIELD_CELLS), -(-len(table) // _MOST_FIELD_STEPS))
    readings, filled = table.iloc[::stride], fit.filled.iloc[::stride]
    if not dataset.unit:
        filled = (filled - filled.mean()) / filled.std().replace(0, 1)
    low, high = np.quantile(filled.fillna(0), [0.005, 0.995])
    levels = np.clip((filled.fillna(low).to_numpy() - low) / (high - low or 1), 0, 1) * _LEVELS
    title = {"text": theme.escape(dataset.unit or "σ"), "font": {"size": 12}}
    return {
        "cells": levels.round().astype(np.uint8) | readings.isna().to_numpy().astype(np.uint8) << 7,
        "times": list(readings.index.astype(str)),
        "positions": time_axis(table.index)[0][::stride],
        "low": low,
        "unit": (high - low) / _LEVELS,
        "scale": {"colorscale": theme.SEQUENTIAL, "cmin": low, "cmax": high},
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "len": 0.58,
            "y": 0.3,
            "x": 0.9,
            "title": title,
        },
    }


def sources_of(fit: Fit, dataset: Dataset, row: int, column: int) -> Spec:
    """Which readings one fill leaned on: a sentence, and each sensor's share."""
    sensors = fit.table.columns
    weights = np.nan_to_num(fit.influence(row, sensors[column]).to_numpy())
    sizes = np.abs(weights)
    count = min(_SOURCES_NAMED, sizes.size)
    largest = np.argpartition(-sizes.ravel(), count - 1)[:count]
    names = sensor_names(sensors, dataset.nodes)
    named = [
        f"{'itself' if other == column else names[other]}"
        f"{_offset(when - row)} ({weights[when, other]:+.2f})"
        for when, other in (
            divmod(int(at), len(sensors)) for at in largest[np.argsort(-sizes.flat[largest])]
        )
        if sizes[when, other]
    ]
    value = f"{number(fit.denoised.iat[row, column])} {dataset.unit}".strip()
    leaned = ", ".join(named) or "no reading in particular"
    shares, time = sizes.sum(axis=0), fit.table.index[[row]].astype(str)[0]
    text = f"The fill of {value} at {time} leaned most on {leaned}."
    if corrects(fit.settings):
        linear = fit.uncorrected.iat[row, column]
        added = fit.filled.iat[row, column] - linear
        change = f"{'took off' if added < 0 else 'added'} {number(abs(added))}"
        text += f" The readings gave {number(linear)}, and the learned correction {change}."
    return {
        "text": text,
        "shares": (shares / (shares.max() or 1)).astype(np.float32),
    }


def _offset(steps: int) -> str:
    if not steps:
        return ""
    return f" {counted(abs(steps), 'step')} {'later' if steps > 0 else 'earlier'}"
