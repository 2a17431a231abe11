"""Lesson 6: the weather moves east."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.csgraph import shortest_path

from stsrgl.api import configure
from stsrgl.figures import graphs, theme
from stsrgl.figures.graphs import sensor_names
from stsrgl.figures.places import Places
from stsrgl.lessons.board import METHOD_NAMES, Board
from stsrgl.lessons.charts import arrows_panel, blank, places_of, xy
from stsrgl.lessons.demo import (
    STATIONS,
    Demo,
    Stepwise,
    run,
    scene_on,
)
from stsrgl.lessons.verdicts import amount, compared
from stsrgl.problem import Array

PERIODS = {"All year": None, "Jan–Jun": (0, 181), "Jul–Dec": (181, 365)}
SECTORS = 12
LAYOUT_EDGES = 4  # per station; one faint long edge would be a short cut across the whole map
_EARTH_RADIUS_KM = 6371
_FEWEST_ARROWS = 20  # a share of fewer says little about direction
_RECOGNISABLE = 0.75


@dataclass(frozen=True, eq=False)
class Weather:
    demo: Demo
    partner_km: float  # the median distance from a station to its strongest edge's other end
    any_pair_km: float
    redrawn: Array  # (n, 2) positions from the edges alone, turned and scaled to match the map
    explained: float  # the share of the true positions' variance that they account for
    positive_arrows: int
    eastward: float  # the share of the positive arrow weight; NaN where there is none
    rose: Array  # that weight's share in each compass sector, clockwise from north


def weather(method: str, period: str) -> Stepwise[Weather]:
    demo = yield from run(scene_on(STATIONS, configure(method), rows=PERIODS[period]))
    points, weights = plane_km(demo.dataset.nodes), np.maximum(demo.weights, 0)
    east, north = np.moveaxis(points[:, None] - points, 2, 0)  # [i, j] is the way from j to i
    distances = np.hypot(east, north)
    partners = distances[np.arange(len(points)), weights.argmax(axis=1)][weights.any(axis=1)]
    redrawn = aligned(layout_from(weights), points)

    positive = np.maximum(demo.leads, 0)
    shares = positive / (positive.sum() or np.nan)
    sector = (np.arctan2(east, north) % (2 * np.pi) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    return Weather(
        demo,
        float(np.median(partners)),
        float(np.median(distances[np.triu_indices(len(points), 1)])),
        redrawn,
        float(1 - ((redrawn - points) ** 2).sum() / (points**2).sum()),
        int(np.count_nonzero(positive)),
        float(shares[east > 0].sum()),
        np.bincount(sector.ravel(), shares.ravel(), SECTORS),
    )


def plane_km(nodes: pd.DataFrame) -> Array:
    """(n, 2) kilometres east and north of the stations' centre, on a flat map."""
    longitude, latitude = np.radians(nodes[["longitude", "latitude"]].to_numpy(dtype=float)).T
    points = _EARTH_RADIUS_KM * np.column_stack([longitude * np.cos(latitude.mean()), latitude])
    return points - points.mean(axis=0)


def layout_from(weights: Array) -> Array:
    """Classical scaling of the paths along strong edges, where a weight w has length 1 / √w."""
    weights = weights * (weights >= np.sort(weights, axis=1)[:, [-LAYOUT_EDGES]])
    lengths = np.divide(1, np.sqrt(weights), out=np.zeros_like(weights), where=weights > 0)
    paths = shortest_path(lengths, directed=False)
    squares = np.minimum(paths, paths[np.isfinite(paths)].max()) ** 2
    centring = np.eye(len(weights)) - 1 / len(weights)
    sizes, axes = np.linalg.eigh(-centring @ squares @ centring / 2)
    return axes[:, -2:] * np.sqrt(sizes[-2:])


def aligned(layout: Array, target: Array) -> Array:
    """A centred layout turned, mirrored and scaled as a whole to lie closest to `target`."""
    turn, overlap = orthogonal_procrustes(layout, target)
    return layout @ turn * overlap / (layout**2).sum()


def show(board: Board) -> None:
    board.explain(
        "The method gets daily temperatures from across the United States, and **no coordinates**. "
        f"We then place each station by its {LAYOUT_EDGES} strongest edges alone, and only turn, "
        "mirror and scale the drawing to match the map.",
        r"\text{eastward share} = \frac{\sum_{i \text{ east of } j} \max(A_{ij}, 0)}"
        r"{\sum_{\text{all arrows}} \max(A_{ij}, 0)}",
        "At these latitudes the winds mostly blow from the west. If the arrows follow the air, "
        "this share should be well above a half.",
    )
    method = board.choice("Method", "fit", list(METHOD_NAMES), format_func=METHOD_NAMES.get)
    period = board.choice("Days of 2025", "period", list(PERIODS))
    if not (result := board.result(weather, method, period)):
        return
    board.report(findings(result))
    demo = result.demo
    nodes = demo.dataset.nodes
    truth, names = plane_km(nodes), sensor_names(nodes.index, nodes)
    board.row(
        (
            "**Where the stations are**, coloured by longitude",
            _stations_figure(truth, truth, names, 185),
        ),
        ("**Where the edges put them**", _stations_figure(result.redrawn, truth, names, 185)),
    )
    board.row(
        arrows_panel(demo, places_of(demo), 250, per_node=1),
        ("**Positive weight** by direction", _rose_figure(result.rose, 250)),
        widths=[2, 1],
    )
    board.link(demo.repeatable)
    board.credit(demo.dataset)


def findings(result: Weather) -> str:
    layout = (
        "gives back the map"
        if result.explained >= _RECOGNISABLE
        else "is a poor map, as a few long edges can fold it"
    )
    geography = (
        f"A station's strongest edge typically spans **{result.partner_km:,.0f} km**, against "
        f"{result.any_pair_km:,.0f} km for any two stations. The drawing {layout}: it accounts for "
        f"**{result.explained:.0%}** of the variance in position."
    )
    arrows = amount(result.positive_arrows, "positive arrow")
    if result.positive_arrows < _FEWEST_ARROWS:
        return f"{geography}\n\nThis fit has {arrows}: too few to tell which way the weather moves."
    verdict = compared(
        result.eastward,
        0.5,
        "Here they run against the wind.",
        "That is no clear direction.",
        "The weather moves east.",
    )
    direction = f"Of the weight of {arrows}, **{result.eastward:.0%}** points east."
    return f"{geography}\n\n{direction} {verdict}"


def _stations_figure(points: Array, truth: Array, names: Sequence[str], height: int) -> go.Figure:
    """Stations at `points`, coloured from west to east and sized from south to north."""
    northing = (truth[:, 1] - truth[:, 1].min()) / np.ptp(truth[:, 1])
    marker = {"color": truth[:, 0], "colorscale": "Portland", "size": 5 + 7 * northing}
    return blank(height, **graphs.plane_layout(Places(points))).add_scatter(
        **xy(points),
        mode="markers",
        marker={**marker, "opacity": 0.9, "line": {"width": 0}},
        text=[theme.escape(name) for name in names],
        hoverinfo="text",
    )


def _rose_figure(shares: Array, height: int) -> go.Figure:
    """Shares by compass sector, clockwise from north, with the eastern half picked out."""
    width = 360 / len(shares)
    bearings = width * (np.arange(len(shares)) + 0.5)
    petals = go.Barpolar(
        r=np.nan_to_num(shares),
        theta=bearings,
        width=width,
        marker={"color": np.where(bearings < 180, theme.BLUE, theme.GREY), "line": {"width": 0}},
        hovertemplate="%{r:.0%}<extra></extra>",
    )
    lines = {"gridcolor": theme.GRID, "linecolor": theme.GRID}
    compass = {"tickvals": [0, 90, 180, 270], "ticktext": ["N", "E", "S", "W"], **lines}
    polar = {
        "bgcolor": theme.CLEAR,
        "angularaxis": {"direction": "clockwise", "rotation": 90, "ticks": "", **compass},
        "radialaxis": {"showticklabels": False, "ticks": "", "showline": False, **lines},
    }
    return blank(height, polar=polar, margin=dict.fromkeys("lrtb", 26)).add_trace(petals)
