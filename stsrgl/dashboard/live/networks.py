"""A frame's two graphs for the browser: as learned, as matrices, against others, or poked."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from stsrgl.candidates import Columns
from stsrgl.dashboard.false_share import at_share
from stsrgl.dashboard.live.film import Frame
from stsrgl.dashboard.live.link_lists import facts_of, numbered
from stsrgl.dashboard.live.pulse import impulse_response
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.scores import scored_laplacian, scored_transition
from stsrgl.figures import graphs
from stsrgl.figures.edges import FALSE, FOUND, MISSED, Edges, edges_of, marked_edges
from stsrgl.figures.theme import Spec
from stsrgl.known_links import ARROW, EDGE, Link
from stsrgl.problem import Array
from stsrgl.result import Fit
from stsrgl.solvers.algebra import weights_of

Pair = tuple[coo_array | None, coo_array | None]

# The browser draws what fits the zoom. It gets more to choose from once the run has ended.
_MOST_WHILE_RUNNING, _MOST_AT_THE_END = 1500, 40_000
_PULSE_STEPS = 8


def learned(
    pair: Pair, final: bool, lists: Sequence[Columns | None] = (None, None)
) -> list[Spec | None]:
    """`lists` add each link's chance and the like."""
    return [
        None
        if graph is None
        else packed(edges_of(graph, directed), final, links) | {"self": graph.diagonal()}
        for graph, directed, links in zip(pair, (False, True), lists, strict=True)
    ]


def learned_in(frame: Frame, final: bool) -> list[Spec | None]:
    if frame.links is None:
        return learned(frame.graphs, final)
    fit, sensors = frame.links, frame.links.layout.grid.columns
    return learned(
        frame.graphs, final, [numbered(each, sensors) for each in (fit.edges, fit.arrows)]
    )


def true_graphs(dataset: Dataset) -> Pair:
    assert dataset.laplacian is not None and dataset.transition is not None
    return coo_array(weights_of(dataset.laplacian.to_numpy())), coo_array(dataset.transition)


def against_truth(frame: Frame, dataset: Dataset, final: bool) -> list[Spec | None]:
    """Marks by the rule of the F-score: entries under 5% of the largest count as absent."""
    edges, arrows = (None if graph is None else graph.toarray() for graph in frame.graphs)
    if edges is not None:
        edges = weights_of(scored_laplacian(-edges))
    if arrows is not None:
        arrows = scored_transition(arrows)
    return _marked((edges, arrows), true_graphs(dataset), ("found", "missed", "false"), final)


def against_pin(frame: Frame, pinned: Frame, final: bool) -> list[Spec | None]:
    edges, arrows = (None if graph is None else graph.toarray() for graph in frame.graphs)
    return _marked((edges, arrows), pinned.graphs, ("kept", "lost", "gained"), final)


def ruled(rules: Mapping[Link, str], sensors: pd.Index) -> list[Spec]:
    """The links that the visitor has named: of weight 1 if required, and −1 if forbidden."""
    columns: dict[str | None, int] = {str(sensor): at for at, sensor in enumerate(sensors)}
    named = [link for link in rules if link.source in columns and link.target in columns]
    drawn = []
    for kind in (EDGE, ARROW):
        links = [link for link in named if link.kind == kind]
        source, target = (np.array([columns[link[end]] for link in links]) for end in (0, 2))
        weight = np.array([1 if rules[link] == "require" else -1 for link in links])
        stroke = np.where(weight > 0, FOUND, MISSED)
        drawn.append(packed(Edges(source, target, weight, np.abs(weight), stroke), final=False))
    return drawn


def matrices(frame: Frame, sensors: pd.Index) -> list[Spec | None]:
    return [
        None if graph is None else _heat(graph.toarray(), sensors, directed)
        for graph, directed in zip(frame.graphs, (False, True), strict=True)
    ]


def pulse(fit: Fit, column: int | None, false_share: float | None) -> Spec:
    """Every sensor's answer, step by step, to a poke at one, by default the strongest leader."""
    transitions = [matrix.to_numpy() for matrix in at_share(fit, false_share).transitions.values()]
    if column is None:
        sizes = np.abs(transitions[0])
        column = int((sizes.sum(axis=0) - sizes.diagonal()).argmax())
    response = impulse_response(transitions, column, _PULSE_STEPS)
    return {"source": column, "steps": list(response.astype(np.float32))}


def _heat(matrix: Array, sensors: pd.Index, directed: bool) -> Spec:
    values, step = graphs.pooled(matrix)
    trace, layout = graphs.heat_map(sensors[::step], directed)
    limit, unit = graphs.colour_limit(values), float(np.abs(values).max() / 32767) or 1.0
    return {
        "trace": trace | {"zmin": -limit, "zmax": limit},
        "layout": layout,
        "levels": np.round(values / unit).astype(np.int16),
        "unit": unit,
        "block": step,
    }


def _marked(
    ours: tuple[Array | None, Array | None], theirs: Pair, words: tuple[str, ...], final: bool
) -> list[Spec | None]:
    marked: list[Spec | None] = []
    for weights, reference, directed in zip(ours, theirs, (False, True), strict=True):
        if weights is None or reference is None:
            marked.append(None)
            continue
        edges = marked_edges(weights, reference.toarray(), directed)
        marks = [
            {"stroke": stroke, "text": f"{(edges.stroke == stroke).sum():,} {word}"}
            for stroke, word in zip((FOUND, MISSED, FALSE), words, strict=True)
        ]
        marked.append(packed(edges, final) | {"marks": marks})
    return marked


def packed(edges: Edges, final: bool, links: Columns | None = None) -> Spec:
    """Lowest rank first, so that any leading stretch is each node's strongest few."""
    most = _MOST_AT_THE_END if final else _MOST_WHILE_RUNNING
    sent = edges[np.argsort(edges.rank, kind="stable")[:most]]
    return {
        "source": sent.source.astype(np.uint16),
        "target": sent.target.astype(np.uint16),
        "weight": sent.weight.astype(np.float32),
        "rank": np.minimum(sent.rank, 255).astype(np.uint8),
        "stroke": sent.stroke.astype(np.uint8),
        "total": len(edges),
        **({} if links is None else facts_of(sent, links)),
    }
