"""A suspect stretch, beside what the other sensors say."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.fault_rows import Span, spans_of
from stsrgl.figures import theme
from stsrgl.figures.series import rows_to_draw, time_axis

_FEWEST_AROUND = 20


def worst_first(table: pd.DataFrame, expected: pd.DataFrame, spans: Iterable[Span]) -> list[Span]:
    """By how far a stretch's readings are off in all, in its sensor's standard deviations."""
    readings, implied, spreads = table.to_numpy(), expected.to_numpy(), table.std().to_numpy()

    def harm(span: Span) -> float:
        cells = slice(span.first, span.last + 1), span.column
        return np.nansum(np.abs(readings[cells] - implied[cells])) / (spreads[span.column] or 1)

    return sorted(spans, key=lambda span: (-np.nan_to_num(harm(span)), span[:3]))


def fault_figure(
    table: pd.DataFrame,
    expected: pd.DataFrame,
    fault: pd.Series,
    unit: str = "",
    refill: pd.DataFrame | None = None,
) -> go.Figure:
    """One row of `find_faults(table)`, with the readings before and after it.

    `expected` is from `expected_readings`, and `refill` is a filled table of the same shape.
    """
    column, first, last, _, _ = spans_of(table, pd.DataFrame([dict(fault)]))[0]
    around = max(_FEWEST_AROUND, last - first + 1)
    readings = table.iloc[:, column].to_numpy(float)
    rows = rows_to_draw(readings, max(first - around, 0), min(last + around + 1, len(table)))
    rows = np.union1d(rows, [first, last])
    inside = (rows >= first) & (rows <= last)
    positions, kind = time_axis(table.index)
    # Half a step further at each end, so that a single reading's stretch has a width.
    ends = (
        positions[[first, last]] + positions[[max(first - 1, 0), min(last + 1, len(table) - 1)]]
    ) / 2
    if kind == "date":  # Plotly would move milliseconds into the reader's zone
        positions, ends = positions.astype("datetime64[ms]"), ends.astype("datetime64[ms]")

    figure = theme.styled(
        height=280,
        hovermode="x unified",
        legend={"font": {"size": 12}, "itemwidth": 30},
        xaxis={"type": kind, "showgrid": False},
        yaxis={"title": theme.escape(unit), "nticks": 6},
    )
    lines = [
        ("the others say", rows, expected, theme.GREEN),
        ("reading", rows, table, theme.READING),
        ("suspect", rows[inside], table, theme.VERMILION),
        ("refill", rows[inside], refill, theme.FILL),
    ]
    for name, drawn, source, colour in lines:
        if source is not None:
            figure.add_scatter(
                name=name,
                x=positions[drawn],
                y=source.iloc[drawn, column].to_numpy(float),
                mode="lines" if source is expected else "lines+markers",
                line={"color": colour, "width": 2 if source is expected else 1},
                marker={"size": 8 if len(drawn) < 4 else 4.5 if len(rows) < 200 else 2.5},
                hovertemplate="%{y:.5~r}",
            )
    shade = {"fillcolor": theme.translucent(theme.VERMILION, 0.12), "line_width": 0}
    return figure.add_vrect(*ends.tolist(), layer="below", **shade)
