import io

import networkx as nx
import pandas as pd

from stsrgl.export.graphml import write_graphml


def test_arrows_have_positive_weights_and_no_self_loops():
    links = pd.DataFrame(
        [["a", "a", 1, 0.8], ["a", "b", 1, 0.1], ["a", "b", 2, -0.3]],
        columns=["source", "target", "lag", "weight"],
    )
    file = io.BytesIO()
    write_graphml(links, pd.DataFrame(index=["a", "b"]), file)
    graph = nx.parse_graphml(file.getvalue())
    expected = {"weight": 0.3, "signed_weight": -0.3, "lag": 2, "lag_1": 0.1, "lag_2": -0.3}
    assert list(graph.edges(data=True)) == [("a", "b", expected)]
    assert graph.nodes["a"]["own_lag_1"] == 0.8
