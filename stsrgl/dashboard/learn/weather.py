"""Lesson 6: the weather moves east."""

from stsrgl.dashboard.learn.board import METHOD_NAMES, Board
from stsrgl.dashboard.learn.panels import arrows_panel, places_of
from stsrgl.dashboard.learn.phrases import compared, counted
from stsrgl.experiments.lessons.weather import LAYOUT_EDGES, PERIODS, Weather, plane_km, weather
from stsrgl.figures.graphs import sensor_names
from stsrgl.figures.lessons import rose_figure, stations_figure

_FEWEST_ARROWS = 20  # a share of fewer says little about direction
_RECOGNISABLE = 0.75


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
    outcome = result.outcome
    nodes = outcome.dataset.nodes
    truth, names = plane_km(nodes), sensor_names(nodes.index, nodes)
    board.row(
        (
            "**Where the stations are**, coloured by longitude",
            stations_figure(truth, truth, names, 185),
        ),
        ("**Where the edges put them**", stations_figure(result.redrawn, truth, names, 185)),
    )
    board.row(
        arrows_panel(outcome, places_of(outcome), 250, per_node=1),
        ("**Positive weight** by direction", rose_figure(result.rose, 250)),
        widths=[2, 1],
    )
    board.link(outcome.repeatable)
    board.credit(outcome.dataset)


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
    arrows = counted(result.positive_arrows, "positive arrow")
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
