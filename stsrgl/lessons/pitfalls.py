"""Lesson 7: how it misleads."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.scores import hidden_error, interpolated
from stsrgl.figures import theme
from stsrgl.figures.places import Places, place, ring
from stsrgl.lessons import charts
from stsrgl.lessons.board import METHOD_NAMES, Board
from stsrgl.lessons.demo import (
    MIDWEST,
    STATIONS,
    Demo,
    Stepwise,
    run,
    run_all,
    scene_on,
    whole_dataset,
)
from stsrgl.lessons.verdicts import amount, compared
from stsrgl.problem import Array
from stsrgl.scene import Scene

METHODS = ("bsum", "em")
STEPS = (10, 20, 40, 100, 300, 1000)
DRIVER_STEPS = (300, 1000, 3000)
BLACKOUT_DAYS = (1, 3, 7, 14, 30)
NOISE_SENSORS = 16
MOST_REMOVED = 3

_CROWD = Synthetic("erdos-renyi", 200, 300)
_TREE = Synthetic("barabasi-albert", 8, max(DRIVER_STEPS), density=0.5)
_GRID = Synthetic("grid", 16, max(STEPS))
_LIGHT_NOISE = Damage(sampling_rate=1.0)
# The true graphs have no negative edges, and Algorithm 1 can learn none.
_LAPLACIAN_ONLY = {"bsum": configure("bsum"), "em": configure("em", structure="laplacian")}
_STATION, _MARGIN_DAYS = "USW00094989", 15


def show(board: Board) -> None:
    traps = {
        "Pure noise": _noise,
        "Hidden driver": _driver,
        "Few steps": _steps,
        "Blackout": _blackout,
        "Not causes": _causes,
    }
    traps[board.choice("Pitfall", "pitfall", list(traps))](board)


def noise_scene(method: str) -> Scene:
    """Noise that a link can carry: sensors with no edge or arrow between them, drowned."""
    crowd = whole_dataset(_CROWD)
    assert crowd.laplacian is not None
    strangers: list[str] = []
    for sensor in crowd.values.columns:
        if len(strangers) < NOISE_SENSORS and not crowd.laplacian.loc[sensor, strangers].any():
            strangers.append(sensor)
    drowned = Damage(sampling_rate=1.0, noise_variance=10.0)
    return scene_on(_CROWD, configure(method), drowned, sensors=tuple(strangers))


def pure_noise() -> Stepwise[dict[str, Demo]]:
    return run_all({method: noise_scene(method) for method in METHODS})


def _noise(board: Board) -> None:
    board.explain(
        f"**A picture is not evidence.** These {NOISE_SENSORS} sensors have no edge or "
        "arrow between them, and each is drowned in noise of its own. So every link that is "
        "drawn is false.",
        r"\log\det(L + J) \to -\infty \quad \text{as the graph falls apart}",
        "The paper's objective rules out a disconnected graph, so Algorithm 1 has no way to answer "
        "“nothing here”. EM gives each sensor a variance of its own and charges for doubtful "
        "links. Before trusting a graph, see what the method makes of noise.",
    )
    if not (demos := board.result(pure_noise)):
        return
    board.report(noise_findings(demos))
    circle = ring(NOISE_SENSORS)
    for method, demo in demos.items():
        edges, arrows = (figure for _, figure in charts.both_graphs(demo, 215, circle, every=True))
        name = METHOD_NAMES[method]
        board.row((f"**{name}**: edges", edges), (f"**{name}**: arrows", arrows))
    _links(board, demos)


def noise_findings(demos: dict[str, Demo]) -> str:
    return " ".join(
        f"{METHOD_NAMES[method]} reports **{amount(demo.edges, 'edge')}** and "
        f"**{amount(demo.arrows, 'arrow')}**."
        for method, demo in demos.items()
    )


@dataclass(frozen=True, eq=False)
class HiddenDriver:
    hub: str
    neighbours: list[str]
    seen: Demo
    unseen: Demo

    def false_ties(self, demo: Demo) -> int:
        """Edges among the hub's neighbours, which in a tree are all false."""
        among = demo.dataset.values.columns.get_indexer(self.neighbours)
        return int(np.count_nonzero(np.triu(demo.clear_weights[np.ix_(among, among)])))


def hidden_driver(steps: int) -> Stepwise[HiddenDriver]:
    scene = scene_on(_TREE, _LAPLACIAN_ONLY["em"], _LIGHT_NOISE, rows=(0, steps))
    seen = yield from run(scene, 0, 2)
    sensors, linked = seen.dataset.values.columns, seen.true_weights > 0
    hub = linked.sum(axis=1).argmax()
    unseen = yield from run(replace(scene, sensors=tuple(sensors.delete(hub))), 1, 2)
    return HiddenDriver(sensors[hub], list(sensors[linked[hub]]), seen, unseen)


def _driver(board: Board) -> None:
    steps = board.dial("Time steps T", "record", DRIVER_STEPS, max(DRIVER_STEPS))
    board.explain(
        "**An edge holds only among the sensors that you have.** In this tree, one hub $h$ ties "
        "its neighbours together. If nobody measures it, the best graph of the rest joins "
        "each pair of them, for the path through the hub:",
        r"w_{ij} \;\to\; w_{ij} + \frac{w_{ih}\,w_{jh}}{\sum_k w_{kh}}",
        "These edges are real features of the data, so more steps will not remove them. Only "
        "measuring the driver does. Both fits are by EM, held to positive edges.",
    )
    if not (result := board.result(hidden_driver, steps)):
        return
    board.report(driver_findings(result))
    seen, unseen = result.seen, result.unseen
    assert seen.dataset.laplacian is not None
    places = place(seen.dataset.laplacian)
    others = Places(places.points[seen.dataset.values.columns != result.hub])
    board.row(
        (f"**With the hub** {result.hub}", charts.marked_figure(seen, places, 380)),
        ("**Without it**", charts.marked_figure(unseen, others, 380, frame=places)),
    )
    board.link(seen.repeatable, "Open with the hub in Explore")
    board.link(unseen.repeatable, "Open without it in Explore")


def driver_findings(result: HiddenDriver) -> str:
    seen, unseen = result.false_ties(result.seen), result.false_ties(result.unseen)
    return (
        f"No two of the hub's {len(result.neighbours)} neighbours are truly joined. With "
        f"{result.hub} measured, the fit draws **{amount(seen, 'edge')}** among them. Without it, "
        f"the fit draws **{amount(unseen, 'edge')}**."
    )


def few_steps(steps: int) -> Stepwise[dict[str, Demo]]:
    return run_all(
        {
            name: scene_on(_GRID, _LAPLACIAN_ONLY[name], _LIGHT_NOISE, rows=(0, steps))
            for name in METHODS
        }
    )


def _steps(board: Board) -> None:
    steps = board.dial("Time steps T", "steps", STEPS, 20)
    board.explain(
        "**A short record is full of coincidences.** Over $T$ steps, two unrelated sensors show a "
        "correlation of about",
        r"\pm\, 1 / \sqrt{T}",
        "and there are many pairs to try. While $T$ is small, a method must guess or keep quiet, "
        "so mistrust drawn and missing edges alike. The truth here is a grid; EM is held to "
        "positive edges, and weights under 5% of the largest count as absent.",
    )
    if not (demos := board.result(few_steps, steps)):
        return
    board.report(steps_findings(demos))
    board.row(
        *(
            (f"**{METHOD_NAMES[method]}**", charts.marked_figure(demo, charts.places_of(demo), 380))
            for method, demo in demos.items()
        )
    )
    _links(board, demos)


def steps_findings(demos: dict[str, Demo]) -> str:
    steps, sensors = demos["em"].dataset.values.shape
    true = demos["em"].marks.found + demos["em"].marks.missed
    verdicts = " ".join(
        f"{METHOD_NAMES[method]} finds **{demo.marks.found}** of them and adds "
        f"**{amount(demo.marks.false, 'false edge')}**."
        for method, demo in demos.items()
    )
    return (
        f"With {steps:,} steps, chance correlations are about ±{steps**-0.5:.2f}. Among "
        f"{sensors * (sensors - 1) // 2} pairs there are {true} true edges.\n\n{verdicts}"
    )


@dataclass(frozen=True, eq=False)
class Blackout:
    demos: dict[str, Demo]
    rows: Array  # the steps in which nothing reports
    line_error: float  # of straight lines across the gap
    covered: float  # the share of the hidden readings inside EM's 90% interval


def blackout(days: int) -> Stepwise[Blackout]:
    dark = Damage(sampling_rate=1.0, noise_variance=0.0, blackouts=1, gap_length=days)
    demos = yield from run_all(
        {
            name: scene_on(STATIONS, configure(name), dark, sensors=tuple(MIDWEST))
            for name in METHODS
        }
    )
    damaged = demos["em"].damaged
    lower, upper = demos["em"].fit.interval(0.9)
    inside = ((lower <= damaged.truth) & (damaged.truth <= upper)).to_numpy()[damaged.hidden]
    rows = np.flatnonzero(damaged.table.isna().all(axis=1))
    line_error = hidden_error(damaged, interpolated(damaged.table))
    return Blackout(demos, rows, line_error, float(inside.mean()))


def _blackout(board: Board) -> None:
    days = board.dial("Days in the dark", "days", BLACKOUT_DAYS, 7)
    board.explain(
        "**A fill is not a reading.** In a blackout no sensor reports, so there is no neighbour to "
        "lean on. Worse, a Laplacian sees only differences:",
        r"L\,\mathbf{1} = 0",
        "Warming every station alike costs next to nothing, so Algorithm 1 leaves the level near "
        "where it started, at the year's mean. EM models the level too, and its band shows how "
        "little it knows.",
    )
    if not (result := board.result(blackout, days)):
        return
    board.report(blackout_findings(result))
    last = len(result.demos["em"].dataset.values) - 1
    rows = max(result.rows[0] - _MARGIN_DAYS, 0), min(result.rows[-1] + _MARGIN_DAYS, last)
    for method, demo in result.demos.items():
        title = f"**{METHOD_NAMES[method]}** at {MIDWEST[_STATION]}, °C"
        board.row((title, charts.series_of(demo, _STATION, rows, 205)))
    _links(board, result.demos)
    board.credit(demo.dataset)


def blackout_findings(result: Blackout) -> str:
    words = "better than", "about the same as", "worse than"
    verdicts = " ".join(
        f"{METHOD_NAMES[method]} is off by **{demo.error:.1f} °C**, "
        f"{compared(demo.error, result.line_error, *words)} the line."
        for method, demo in result.demos.items()
    )
    caveat = ": one spell of weather can fool it at many stations at once" * (result.covered < 0.8)
    return (
        f"Across {amount(len(result.rows), 'dark day')}, a straight line is off by "
        f"{result.line_error:.1f} °C. {verdicts}\n\nEM's 90% band holds **{result.covered:.0%}** "
        f"of the hidden readings{caveat}."
    )


@dataclass(frozen=True, eq=False)
class Lead:
    """The strongest positive arrow into one station. Without one, `leader` is None."""

    demo: Demo
    follower: str
    leader: str | None
    weight: float


def stand_ins() -> Stepwise[list[Lead]]:
    """Find the strongest arrow, then keep taking away whichever station leads its follower."""
    scene = scene_on(STATIONS, configure("em"), sensors=tuple(MIDWEST))
    leads: list[Lead] = []
    for removed in range(MOST_REMOVED + 1):
        demo = yield from run(scene, removed, MOST_REMOVED + 1)
        follower = leads[0].follower if leads else scene.sensors[demo.leads.max(axis=1).argmax()]
        into = demo.leads[scene.sensors.index(follower)]
        leader = scene.sensors[into.argmax()] if into.max() > 0 else None
        leads.append(Lead(demo, follower, leader, float(into.max())))
        scene = replace(scene, sensors=tuple(each for each in scene.sensors if each != leader))
    return leads


def _causes(board: Board) -> None:
    removed = board.dial("Leaders taken away", "removed", range(MOST_REMOVED + 1), 1)
    board.explain(
        "**An arrow is a forecast, not a lever.** It says that one sensor's past helps to predict "
        "another, given the rest of the table:",
        r"A_{ij} = \frac{\partial\, \mathbb{E}[\,x_{i,t} \mid x_{t-1}]}{\partial\, x_{j,t-1}}",
        "A thermometer warms nothing; it only meets the air first. So take away the station that "
        "leads, and see whether its arrow goes with it.",
    )
    if not (leads := board.result(stand_ins)):
        return
    board.report(causes_findings(leads[: removed + 1]))
    lead = leads[removed]
    places, sensors = charts.places_of(lead.demo), lead.demo.scene.sensors
    title, figure = charts.arrows_panel(lead.demo, places, 380)
    if lead.leader:
        ends = places.points[[sensors.index(lead.leader), sensors.index(lead.follower)]]
        _with_arrow(figure, ends, f"{lead.weight:.2f}")
    board.row((title, figure))
    board.link(lead.demo.repeatable)
    board.credit(lead.demo.dataset)


def causes_findings(leads: list[Lead]) -> str:
    first, now = leads[0], leads[-1]
    if first.leader is None:
        return "This fit has no positive arrow to take away."
    follower = MIDWEST[first.follower]
    start = (
        f"With every station in the table, the strongest positive arrow is "
        f"**{MIDWEST[first.leader]} → {follower}**, of weight {first.weight:.2f}."
    )
    if now is first:
        return f"{start} Take that leader away."
    *others, last = (MIDWEST[lead.leader] for lead in leads[:-1] if lead.leader)
    gone = f"{', '.join(others)} and {last}" if others else last
    if now.leader is None:
        return f"{start}\n\nWithout {gone}, no station leads {follower}, whose weather is the same."
    before = first.demo.fit.transition.loc[now.follower, now.leader]
    was = f"was {before:.2f}" if before else "was absent"
    return (
        f"{start}\n\nWithout {gone}, **{MIDWEST[now.leader]}** leads {follower} with "
        f"**{now.weight:.2f}**. That arrow {was} before. The weather in {follower} is the same: "
        "only the table has changed."
    )


def _links(board: Board, demos: dict[str, Demo]) -> None:
    for method, demo in demos.items():
        board.link(demo.repeatable, f"Open {METHOD_NAMES[method]} in Explore")


def _with_arrow(figure: go.Figure, ends: Array, label: str) -> None:
    """Pick out one arrow, from the first of two points to the second."""
    path = charts.bowed(ends[:1], ends[1:])[:-1]
    head = {"symbol": "arrow", "angleref": "previous", "standoff": 7, "size": [0] * 6 + [22]}
    figure.add_scatter(
        **charts.xy(path),
        mode="lines+markers+text",
        line={"color": theme.PINK, "width": 5, "shape": "spline"},
        marker={**head, "opacity": 1, "line": {"width": 0}},
        text=["", "", "", f"<b>{label}</b>"],
        textposition="top center",
        textfont={"size": charts.FONT + 2, "color": theme.PINK},
        hoverinfo="skip",
        showlegend=False,
    )
