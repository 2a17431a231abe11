"""Where a table's gaps are, which sensors have them, and how long they last."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stsrgl.data.gaps import GapSummary, missing_shares
from stsrgl.figures import theme

_MOST_STEPS, _MOST_SENSORS = 1000, 200
_MOST_TICKS = 20
_MOST_BARS = 300


def gap_map_figure(table: pd.DataFrame) -> go.Figure:
    """Sensor × time. In a large table a tile is a block of cells, shaded by its share missing."""
    shares = missing_shares(table, _MOST_STEPS, _MOST_SENSORS)
    times = (
        shares.index.to_timestamp() if isinstance(shares.index, pd.PeriodIndex) else shares.index
    )
    tile = "%{y}<br>%{x}" if shares.shape == table.shape else "From %{y}<br>from %{x}"
    names = [theme.escape(name) for name in shares.columns]
    trace = go.Heatmap(
        # Rounded up, so that a lone gap in a large block is not reported as none.
        z=np.ceil(100 * shares.to_numpy().T).astype(np.uint8),
        x=times if times.dtype.kind in "Miuf" else [theme.escape(time) for time in times],
        y=names,
        zmin=0,
        zmax=100,
        colorscale=[
            [0, theme.translucent(theme.GREY, 0.14)],
            [0.01, theme.translucent(theme.VERMILION, 0.25)],
            [1, theme.VERMILION],
        ],
        showscale=False,
        ygap=1 if len(names) <= 40 else 0,
        hovertemplate=tile + "<br>%{z}% missing<extra></extra>",
    )
    return theme.styled(
        go.Figure(trace),
        height=int(np.clip(60 + 22 * len(names), 130, 380)),
        margin={"t": 24},
        xaxis={"showgrid": False},
        yaxis={**_sensor_axis(names), "autorange": "reversed", "showgrid": False},
    )


def missing_share_figure(gaps: GapSummary) -> go.Figure:
    """A bar per sensor, the worst first."""
    shares = gaps.share_by_sensor.sort_values(ascending=False, kind="stable")
    shown = shares.iloc[:: -(-len(shares) // _MOST_BARS)]
    names = [theme.escape(name) for name in shown.index]
    trace = go.Bar(
        x=names,
        y=shown.to_numpy(),
        marker={"color": theme.VERMILION, "line": {"width": 0}},
        hovertemplate="%{x}<br>%{y:.1%} missing<extra></extra>",
    )
    part = "" if len(shown) == len(shares) else f" ({len(shown)} of {len(shares):,}, evenly spread)"
    sensors = {"title": f"Sensors, the worst first{part}", "showticklabels": len(names) <= 25}
    return theme.styled(
        go.Figure(trace),
        height=290,
        margin={"t": 8},
        bargap=0.15 if len(names) <= 60 else 0,
        xaxis={**_sensor_axis(names), **sensors},
        yaxis={"tickformat": "~%", "rangemode": "tozero"},
    )


def gap_length_figure(gaps: GapSummary) -> go.Figure:
    """Bars of missing cells, since a few long gaps can outweigh many short ones."""
    bands = gaps.by_length
    trace = go.Bar(
        x=bands.index,
        y=bands["cells"].to_numpy(),
        text=[f"{count:,}" if count else "" for count in bands["gaps"]],
        textposition="outside",
        cliponaxis=False,
        constraintext="none",
        textfont={"size": 11},
        marker={"color": theme.VERMILION},
        hovertemplate="Length %{x}<br>gaps: %{text}<br>cells: %{y:,}<extra></extra>",
    )
    return theme.styled(
        go.Figure(trace),
        height=290,
        margin={"t": 20},
        xaxis={"type": "category", "title": "Length in steps (on each bar: how many gaps)"},
        yaxis={"title": "Missing cells", "tickformat": ",~r"},
    )


def _sensor_axis(names: list[str]) -> theme.Spec:
    """Ids stay categories even when they are numbers, and long names are cut short."""
    ticks = names[:: -(-len(names) // _MOST_TICKS)]
    short = [name if len(name) <= 24 or "&" in name else name[:23] + "…" for name in ticks]
    return {"type": "category", "tickvals": ticks, "ticktext": short}
