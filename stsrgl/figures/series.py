"""Recovered series: readings, hidden truth and fill, with the gaps shaded."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.figures import theme
from stsrgl.figures.theme import Spec
from stsrgl.problem import Array
from stsrgl.result import Fit

MOST_POINTS = 1200


@dataclass(frozen=True, eq=False)
class Series:
    """One sensor's columns, each of length T."""

    label: str
    readings: Array
    truth: Array  # the readings, with the hidden ones put back
    fill: Array
    band: tuple[Array, Array] | None = None
    draw: Array | None = None
    level: float = 0.9  # of the band
    replaced: Array | None = None  # the readings of accepted faults
    suspect: Array | None = None  # True in the faults that are left as read
    joined: bool = True  # a line through an angle would cross the chart at every north


def series_figure(
    fit: Fit,
    sensors: Sequence[Hashable],
    truth: pd.DataFrame | None = None,
    unit: str = "",
    level: float = 0.9,
) -> go.Figure:
    """One panel per sensor, with a band at `level` where the method gives one."""
    band = fit.interval(level) if fit.method.posterior else None
    panels = [
        Series(
            str(sensor),
            fit.table[sensor].to_numpy(),
            (fit.table if truth is None else truth)[sensor].to_numpy(),
            fit.denoised[sensor].to_numpy(),
            (band[0][sensor].to_numpy(), band[1][sensor].to_numpy()) if band else None,
            level=level,
        )
        for sensor in sensors
    ]
    rows = [rows_to_draw(panel.truth, 0, len(fit.table)) for panel in panels]
    return panels_figure(fit.table.index, panels, rows, unit)


def panels_figure(
    index: pd.Index, panels: Sequence[Series], rows: Sequence[Array], unit: str = ""
) -> go.Figure:
    traces, layout = series_spec(index, panels, rows, unit)
    if layout["xaxis"]["type"] == "date":  # Plotly would move milliseconds into the reader's zone
        traces = [trace | {"x": trace["x"].astype("datetime64[ms]")} for trace in traces]
    figure = theme.styled(height=70 + 170 * len(panels), **layout)
    return figure.add_traces([go.Scatter(trace) for trace in traces])


def time_axis(index: pd.Index) -> tuple[Array, str]:
    """Each row's position, dates in milliseconds, and the type of the Plotly axis."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex):
        wall_clock = index.tz_localize(None).as_unit("ms").asi8
        return np.maximum.accumulate(wall_clock).astype(float), "date"
    if index.dtype.kind in "iuf" and index.is_monotonic_increasing:
        return index.to_numpy(dtype=float), "linear"
    return np.arange(len(index), dtype=float), "linear"


def rows_to_draw(values: Array, first: int, stop: int) -> Array:
    """Every row in the range, or where those are too many, each stretch's lowest and highest."""
    if stop - first <= MOST_POINTS:
        return np.arange(first, stop)
    width = -(-2 * (stop - first) // MOST_POINTS)
    starts = np.arange(first, stop, width)
    padded = np.pad(values[first:stop], (0, starts[-1] + width - stop), constant_values=np.nan)
    stretches = padded.reshape(-1, width)
    lowest = np.nan_to_num(stretches, nan=np.inf).argmin(axis=1)
    highest = np.nan_to_num(stretches, nan=-np.inf).argmax(axis=1)
    return np.unique(np.concatenate([[first, stop - 1], starts + lowest, starts + highest]))


def series_spec(
    index: pd.Index, panels: Sequence[Series], rows: Sequence[Array], unit: str
) -> tuple[list[Spec], Spec]:
    """Traces and layout for each panel's `rows`. A trace's `meta` says what it shows."""
    positions, kind = time_axis(index)
    axes = theme.stacked(len(panels), gap=0.16 / len(panels))
    traces: list[Spec] = []
    layout: Spec = {
        "xaxis": {"type": kind, "anchor": axes[-1][0], "showgrid": False},
        "annotations": [],
        "legend": {"x": 1, "xanchor": "right", "font": {"size": 12}, "traceorder": "normal"},
        "hovermode": "closest",
    }
    for number, (panel, drawn, (axis, key, domain)) in enumerate(
        zip(panels, rows, axes, strict=True)
    ):
        limits = _limits(panel, drawn)
        for trace in _traces(panel, drawn, positions[drawn], limits):
            named = any(other["name"] == trace["name"] for other in traces)
            meta = {"role": trace["name"], "panel": number}
            shared = {"yaxis": axis, "meta": meta, "legendgroup": trace["name"]}
            traces.append({"showlegend": not named, **shared, **trace})
        layout[key] = {"domain": domain, "range": limits, "fixedrange": True, "nticks": 5}
        title = theme.escape(f"{panel.label}, {unit}" if unit else panel.label)
        layout["annotations"].append(theme.panel_title(title, domain[1]))
    return traces, layout


def _limits(panel: Series, rows: Array) -> list[float]:
    drawn = panel.readings, panel.truth, panel.replaced, *(panel.band or ())
    fills = panel.fill[rows][np.isnan(panel.readings[rows])]
    values = np.concatenate([fills, *(each[rows] for each in drawn if each is not None)])
    values = values[np.isfinite(values)]
    if not values.size:
        values = np.nan_to_num(panel.fill[rows])
    margin = 0.06 * (np.ptp(values) or abs(values[0]) or 1)
    return [float(values.min() - margin), float(values.max() + margin)]


def _traces(panel: Series, rows: Array, x: Array, limits: list[float]) -> list[Spec]:
    readings, truth, fill = panel.readings[rows], panel.truth[rows], panel.fill[rows]
    gap, missing = np.isnan(readings), np.isnan(truth)
    hidden = gap & ~missing
    replaced = np.full(len(rows), np.nan) if panel.replaced is None else panel.replaced[rows]
    faulty = ~np.isnan(replaced)
    suspect = np.zeros(len(rows), bool) if panel.suspect is None else panel.suspect[rows] & ~gap
    size = 5 if len(rows) < 150 else 3.5 if len(rows) < 500 else 2.5
    traces = [
        _shading(name, x, cells, limits, colour)
        for name, cells, colour in (
            ("hidden", hidden, theme.TRUTH),
            ("missing", missing & ~faulty, theme.GREY),
            ("fault", faulty | suspect, theme.VERMILION),
        )
        if cells.any()
    ]
    if panel.band:
        # In steps, so that the band of a lone fill has a width. A cell with none has no height.
        lower, upper = (np.nan_to_num(bound[rows], nan=limits[0]).repeat(2) for bound in panel.band)
        around = _outline(_borders(x).repeat(2)[1:-1], lower, upper, limits)
        name = f"{100 * panel.level:g}% band"
        traces.append(_area(name, *around, theme.translucent(theme.FILL, 0.3)))
    line = {"mode": "lines", "line": {"color": theme.translucent(theme.FILL, 0.75), "width": 1}}
    if panel.joined:
        traces.append(
            {"name": "signal", "x": x, "y": fill, "hoverinfo": "skip", "showlegend": False, **line}
        )
    sound = ~gap & ~suspect
    traces.append(_dots("reading", x[sound], readings[sound], color=theme.READING, size=size))
    for name, cells, values, symbol in (
        ("suspect reading", suspect, readings, "circle"),
        ("replaced reading", faulty, replaced, "x"),
    ):
        if cells.any():
            look = {"color": theme.VERMILION, "symbol": symbol, "size": size + 2.5}
            traces.append(_dots(name, x[cells], values[cells], **look))
    if hidden.any():
        ring = {"symbol": "circle-open", "size": size + 2.5, "line": {"width": 1.3}}
        traces.append(_dots("truth", x[hidden], truth[hidden], color=theme.TRUTH, **ring))
    if panel.draw is not None:
        cross = {"symbol": "x", "size": size + 3}
        traces.append(_dots("draw", x[gap], panel.draw[rows][gap], color=theme.PINK, **cross))
    filled = _dots("fill", x[gap], fill[gap], color=theme.FILL, size=size + 1.5)
    return [*traces, filled | {"customdata": rows[gap].tolist()}]


def _outline(x: Array, lower: Array, upper: Array, limits: list[float]) -> tuple[Array, Array]:
    """A band's polygon. Where an angle's passes north, it leaves at the top and enters below."""
    there_and_back, passes = np.concatenate([x, x[::-1]]), lower > upper
    heights = np.concatenate([lower, np.where(passes, limits[1], upper)[::-1]])
    if not passes.any():
        return there_and_back, heights
    below = np.concatenate([np.full(len(x), limits[0]), np.where(passes, upper, limits[0])[::-1]])
    return np.r_[there_and_back, x[0], there_and_back], np.r_[heights, np.nan, below]


def _dots(name: str, x: Array, y: Array, **marker: object) -> Spec:
    hover = f"%{{x}}<br>{name}: %{{y:.6~r}}<extra></extra>"
    return {
        "name": name,
        "x": x,
        "y": y,
        "mode": "markers",
        "marker": marker,
        "unselected": {"marker": {"opacity": 1}},
        "hovertemplate": hover,
    }


def _area(name: str, x: Array, y: Array, colour: str) -> Spec:
    look = {"mode": "none", "fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
    return {"name": name, "x": x, "y": y, **look}


def _borders(x: Array) -> Array:
    return np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])


def _shading(name: str, x: Array, cells: Array, limits: list[float], colour: str) -> Spec:
    """All the gaps as one comb-shaped polygon."""
    turns = np.flatnonzero(np.diff(cells, prepend=False, append=False))
    low, high = limits
    heights = np.tile([low, high, high, low], len(turns) // 2)
    return _area(name, _borders(x)[turns].repeat(2), heights, theme.translucent(colour, 0.11))
