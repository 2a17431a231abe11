"""One sensor's means, totals or days over a limit, period by period."""

import pandas as pd
import plotly.graph_objects as go

from stsrgl.experiments.summaries import rounded_means
from stsrgl.figures import theme
from stsrgl.figures.trust import HEIGHT
from stsrgl.phrases import counted, in_full


def period_figure(rows: pd.DataFrame, column: str, title: str) -> go.Figure:
    """`column` of some rows of a summary, with its interval. Partly covered periods are hollow."""
    figure = theme.styled(
        height=HEIGHT,
        showlegend=bool(rows["partial"].any()),
        xaxis={"type": "category", "categoryarray": list(rows["period"]), "nticks": 13},
        yaxis={"title": title} | ({} if column == "mean" else {"rangemode": "tozero"}),
    )
    for partial, group in rows.groupby("partial"):
        bars = None
        if f"{column}_lower" in group:
            above, below = (group[f"{column}_{end}"] - group[column] for end in ("upper", "lower"))
            if column == "mean" and "turn" in group:  # an angle's interval may pass north
                turns = group["turn"].fillna(0)
                above, below = above + turns * (above < 0), below - turns * (below > 0)
            bars = {"array": above, "arrayminus": -below, "thickness": 1.5}
        figure.add_scatter(
            x=group["period"],
            y=group[column],
            error_y=bars,
            cliponaxis=False,
            hovertext=[_described(row, column) for row in rounded_means(group).to_dict("records")],
            name="Partly covered" if partial else "Fully covered",
            mode="markers",
            marker={"color": theme.FILL, "size": 8, "symbol": "circle" + "-open" * bool(partial)},
            hovertemplate="%{x}: %{hovertext}<extra></extra>",
        )
    return figure


def _described(row: dict, column: str) -> str:
    lower, upper = (row.get(f"{column}_{end}", row[column]) for end in ("lower", "upper"))
    interval = f" ({in_full(lower)} to {in_full(upper)})" if abs(upper - lower) > 0 else ""
    sources = f"{counted(row['readings'], 'reading')} and {counted(row['fills'], 'fill')}"
    return f"{in_full(row[column])}{interval}<br>from {sources}"
