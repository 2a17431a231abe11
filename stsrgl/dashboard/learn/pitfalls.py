"""Lesson 7: how it misleads."""

from stsrgl.dashboard.learn.board import METHOD_NAMES, Board
from stsrgl.dashboard.learn.panels import arrows_panel, both_graphs, places_of, series_of
from stsrgl.dashboard.learn.phrases import compared, counted
from stsrgl.experiments.lessons import pitfalls
from stsrgl.experiments.lessons.pitfalls import Blackout, HiddenDriver, Lead
from stsrgl.experiments.lessons.setup import MIDWEST, Outcome
from stsrgl.figures.lessons import marked_figure, ring, with_arrow
from stsrgl.figures.places import Places, place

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


def _links(board: Board, outcomes: dict[str, Outcome]) -> None:
    for method, outcome in outcomes.items():
        board.link(outcome.repeatable, f"Open {METHOD_NAMES[method]} in Explore")


def _noise(board: Board) -> None:
    board.explain(
        f"**A picture is not evidence.** These {pitfalls.NOISE_SENSORS} sensors have no edge or "
        "arrow between them, and each is drowned in noise of its own. So every link that is "
        "drawn is false.",
        r"\log\det(L + J) \to -\infty \quad \text{as the graph falls apart}",
        "The paper's objective rules out a disconnected graph, so Algorithm 1 has no way to answer "
        "“nothing here”. EM gives each sensor a variance of its own and charges for doubtful "
        "links. Before trusting a graph, see what the method makes of noise.",
    )
    if not (outcomes := board.result(pitfalls.pure_noise)):
        return
    board.report(noise_findings(outcomes))
    circle = ring(pitfalls.NOISE_SENSORS)
    for method, outcome in outcomes.items():
        edges, arrows = (figure for _, figure in both_graphs(outcome, 215, circle, every=True))
        name = METHOD_NAMES[method]
        board.row((f"**{name}**: edges", edges), (f"**{name}**: arrows", arrows))
    _links(board, outcomes)


def noise_findings(outcomes: dict[str, Outcome]) -> str:
    return " ".join(
        f"{METHOD_NAMES[method]} reports **{counted(outcome.edges, 'edge')}** and "
        f"**{counted(outcome.arrows, 'arrow')}**."
        for method, outcome in outcomes.items()
    )


def _driver(board: Board) -> None:
    steps = board.dial("Time steps T", "record", pitfalls.DRIVER_STEPS, max(pitfalls.DRIVER_STEPS))
    board.explain(
        "**An edge holds only among the sensors that you have.** In this tree, one hub $h$ ties "
        "its neighbours together. If nobody measures it, the best graph of the rest joins "
        "each pair of them, for the path through the hub:",
        r"w_{ij} \;\to\; w_{ij} + \frac{w_{ih}\,w_{jh}}{\sum_k w_{kh}}",
        "These edges are real features of the data, so more steps will not remove them. Only "
        "measuring the driver does. Both fits are by EM, held to positive edges.",
    )
    if not (result := board.result(pitfalls.hidden_driver, steps)):
        return
    board.report(driver_findings(result))
    seen, unseen = result.seen, result.unseen
    assert seen.dataset.laplacian is not None
    places = place(seen.dataset.laplacian)
    others = Places(places.points[seen.dataset.values.columns != result.hub])
    board.row(
        (f"**With the hub** {result.hub}", marked_figure(seen, places, 380)),
        ("**Without it**", marked_figure(unseen, others, 380, frame=places)),
    )
    board.link(seen.repeatable, "Open with the hub in Explore")
    board.link(unseen.repeatable, "Open without it in Explore")


def driver_findings(result: HiddenDriver) -> str:
    seen, unseen = result.false_ties(result.seen), result.false_ties(result.unseen)
    return (
        f"No two of the hub's {len(result.neighbours)} neighbours are truly joined. With "
        f"{result.hub} measured, the fit draws **{counted(seen, 'edge')}** among them. Without it, "
        f"the fit draws **{counted(unseen, 'edge')}**."
    )


def _steps(board: Board) -> None:
    steps = board.dial("Time steps T", "steps", pitfalls.STEPS, 20)
    board.explain(
        "**A short record is full of coincidences.** Over $T$ steps, two unrelated sensors show a "
        "correlation of about",
        r"\pm\, 1 / \sqrt{T}",
        "and there are many pairs to try. While $T$ is small, a method must guess or keep quiet, "
        "so mistrust drawn and missing edges alike. The truth here is a grid; EM is held to "
        "positive edges, and weights under 5% of the largest count as absent.",
    )
    if not (outcomes := board.result(pitfalls.few_steps, steps)):
        return
    board.report(steps_findings(outcomes))
    board.row(
        *(
            (f"**{METHOD_NAMES[method]}**", marked_figure(outcome, places_of(outcome), 380))
            for method, outcome in outcomes.items()
        )
    )
    _links(board, outcomes)


def steps_findings(outcomes: dict[str, Outcome]) -> str:
    steps, sensors = outcomes["em"].dataset.values.shape
    true = outcomes["em"].marks.found + outcomes["em"].marks.missed
    verdicts = " ".join(
        f"{METHOD_NAMES[method]} finds **{outcome.marks.found}** of them and adds "
        f"**{counted(outcome.marks.false, 'false edge')}**."
        for method, outcome in outcomes.items()
    )
    return (
        f"With {steps:,} steps, chance correlations are about ±{steps**-0.5:.2f}. Among "
        f"{sensors * (sensors - 1) // 2} pairs there are {true} true edges.\n\n{verdicts}"
    )


def _blackout(board: Board) -> None:
    days = board.dial("Days in the dark", "days", pitfalls.BLACKOUT_DAYS, 7)
    board.explain(
        "**A fill is not a reading.** In a blackout no sensor reports, so there is no neighbour to "
        "lean on. Worse, a Laplacian sees only differences:",
        r"L\,\mathbf{1} = 0",
        "Warming every station alike costs next to nothing, so Algorithm 1 leaves the level near "
        "where it started, at the year's mean. EM models the level too, and its band shows how "
        "little it knows.",
    )
    if not (result := board.result(pitfalls.blackout, days)):
        return
    board.report(blackout_findings(result))
    last = len(result.outcomes["em"].dataset.values) - 1
    rows = max(result.rows[0] - _MARGIN_DAYS, 0), min(result.rows[-1] + _MARGIN_DAYS, last)
    for method, outcome in result.outcomes.items():
        title = f"**{METHOD_NAMES[method]}** at {MIDWEST[_STATION]}, °C"
        board.row((title, series_of(outcome, _STATION, rows, 205)))
    _links(board, result.outcomes)
    board.credit(outcome.dataset)


def blackout_findings(result: Blackout) -> str:
    words = "better than", "about the same as", "worse than"
    verdicts = " ".join(
        f"{METHOD_NAMES[method]} is off by **{outcome.error:.1f} °C**, "
        f"{compared(outcome.error, result.line_error, *words)} the line."
        for method, outcome in result.outcomes.items()
    )
    caveat = ": one spell of weather can fool it at many stations at once" * (result.covered < 0.8)
    return (
        f"Across {counted(len(result.rows), 'dark day')}, a straight line is off by "
        f"{result.line_error:.1f} °C. {verdicts}\n\nEM's 90% band holds **{result.covered:.0%}** "
        f"of the hidden readings{caveat}."
    )


def _causes(board: Board) -> None:
    removed = board.dial("Leaders taken away", "removed", range(pitfalls.MOST_REMOVED + 1), 1)
    board.explain(
        "**An arrow is a forecast, not a lever.** It says that one sensor's past helps to predict "
        "another, given the rest of the table:",
        r"A_{ij} = \frac{\partial\, \mathbb{E}[\,x_{i,t} \mid x_{t-1}]}{\partial\, x_{j,t-1}}",
        "A thermometer warms nothing; it only meets the air first. So take away the station that "
        "leads, and see whether its arrow goes with it.",
    )
    if not (leads := board.result(pitfalls.stand_ins)):
        return
    board.report(causes_findings(leads[: removed + 1]))
    lead = leads[removed]
    places, sensors = places_of(lead.outcome), lead.outcome.setup.sensors
    title, figure = arrows_panel(lead.outcome, places, 380)
    if lead.leader:
        ends = places.points[[sensors.index(lead.leader), sensors.index(lead.follower)]]
        with_arrow(figure, ends, f"{lead.weight:.2f}")
    board.row((title, figure))
    board.link(lead.outcome.repeatable)
    board.credit(lead.outcome.dataset)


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
    before = first.outcome.fit.transition.loc[now.follower, now.leader]
    was = f"was {before:.2f}" if before else "was absent"
    return (
        f"{start}\n\nWithout {gone}, **{MIDWEST[now.leader]}** leads {follower} with "
        f"**{now.weight:.2f}**. That arrow {was} before. The weather in {follower} is the same: "
        "only the table has changed."
    )
