"""Either graph as GraphML, with coordinates, for Gephi, Cytoscape, igraph or networkx."""

import re
from typing import IO, Any

import pandas as pd

from stsrgl.export.tables import column_names, label_text

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(links: pd.DataFrame, nodes: pd.DataFrame, file: IO[bytes]) -> None:
    """`links` is a list of edges, or of arrows if it has a `lag`. `nodes` has every sensor.

    Layouts and centralities take a weight for a strength, so it is written without its sign, and
    a sensor's effect on itself goes on its node.
    """
    import networkx as nx

    directed = "lag" in links
    graph = nx.DiGraph() if directed else nx.Graph()
    for row, name in enumerate(column_names(nodes.index)):
        known = nodes.iloc[row].dropna().to_dict()
        attributes = {"label": name, **known}
        graph.add_nodes_from([(_text(name), {_text(k): _value(v) for k, v in attributes.items()})])
    # Gephi and others merge parallel arrows, so a pair gets one: its strongest, with every lag.
    for link in links.sort_values("weight", key=abs).to_dict("records"):
        source, target = _text(link.pop("source")), _text(link.pop("target"))
        by_lag = {f"lag_{link['lag']}": link["weight"]} if directed else {}
        if source == target:
            graph.nodes[source].update({f"own_{name}": value for name, value in by_lag.items()})
        else:
            sizes = {"weight": abs(link["weight"]), "signed_weight": link["weight"]}
            graph.add_edge(source, target, **link | sizes, **by_lag)
    nx.write_graphml(graph, file, named_key_ids=True)


def _text(label: Any) -> str:
    return _NOT_XML.sub(lambda found: repr(found[0])[1:-1], label_text(label))


def _value(value: Any) -> Any:
    return value if isinstance(value, int | float) else _text(value)
