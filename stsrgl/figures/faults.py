"""A suspect stretch, beside what the other sensors say."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.fault_rows import spans_of
from stsrgl.figures import theme
from stsrgl.figures.series import rows_to_draw, time_axis

_FEWEST_AROUND = 20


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
        xaxis={"type": kind, "showgrid": False},
        yaxis={"title": theme.escape(unit), "nticks": 6},
    )
    lines = [
        ("what the other sensors say", rows, expected, theme.GREEN),
        ("reading", rows, table, theme.READING),
        ("suspect reading", rows[inside], table, theme.VERMILION),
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
