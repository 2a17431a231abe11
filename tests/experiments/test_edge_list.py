import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stsrgl
from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import Upload
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.comparison.edge_list import read_known_graph, with_known_graph

TABLE = Dataset("Three", pd.DataFrame(np.eye(3), columns=["007", "Zürich", "NA"]))


def known(text, directed=False, encoding="utf-8", dataset=TABLE):
    return with_known_graph(dataset, Upload("edges.csv", text.encode(encoding)), directed)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("source,target,weight\n007,Zürich,0.5\nZürich,NA,2\n", "utf-8"),
        ("007,Zürich,0.5\nZürich,NA,2", "utf-8"),
        ("Weight;To;From\r\n0,5;007;Zürich\r\n\r\n2;Zürich;NA\r\n", "utf-8-sig"),
        ("a\tb\tstrength\n007\tZürich\t0.5\nZürich\t007\t0.5\nNA\tZürich\t2\n", "utf-16"),
        ("source, target, w\n007, Zürich, 0.5\nZürich, NA, 2\nNA, NA, 9\n", "utf-8"),
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(text, encoding):
    expected = [[0.5, -0.5, 0], [-0.5, 2.5, -2], [0, -2, 2]]
    np.testing.assert_array_equal(known(text, encoding=encoding).laplacian, expected)


def test_an_arrow_runs_from_source_to_target_with_weight_one():
    transition = known("007,NA\nNA,Zürich\n", directed=True).transition
    np.testing.assert_array_equal(transition, [[0, 0, 0], [0, 0, 1], [1, 0, 0]])


def test_numbered_sensors_need_no_header():
    numbered = Dataset("Numbered", pd.DataFrame(np.eye(3), columns=[1, 2, 3]))
    laplacian = known("1 2 1\n2 3 4\n", dataset=numbered).laplacian
    np.testing.assert_array_equal(np.diag(laplacian), [1, 5, 4])


def test_a_fits_own_edge_lists_give_back_its_matrices():
    dataset = generate(Synthetic("knn", 8, 200))
    fit = stsrgl.fit(dataset.values, "bsum", max_iter=5, alpha1=1)
    edges, arrows = (each.to_csv(index=False) for each in (fit.edges, fit.arrows))
    np.testing.assert_allclose(known(edges, dataset=dataset).laplacian, fit.laplacian)
    np.testing.assert_allclose(known(arrows, True, dataset=dataset).transition, fit.transition)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("007\nNA\n", "two columns"),
        ("source,target\nNA,NA\n", "no edge"),
        ("source,target,weight\nZürich,NA,heavy\nNA,Zürich,1\nNA,NA,1\n", "Row 2|for a weight"),
        ("7,NA\n007,NA\n", "names '7'"),
        ("007,NA,1\nNA,Zürich,heavy\n", "'heavy' for a weight"),
        ("007,NA,1\nNA,007,2\n", "two weights"),
        ("007,NA,1,2\nNA,Zürich,1,2\n", "Name the edge list's columns"),
    ],
)
def test_a_faulty_edge_list_gets_its_cause(text, message):
    with pytest.raises(stsrgl.InputError, match=message):
        known(text)


CITIES = Dataset("Cities", pd.DataFrame(np.eye(4), columns=["New York", "Rome", "Oslo", "Bern"]))
LINKS = pd.DataFrame(
    [["New York", "Rome", 0.5], ["Rome", "Oslo", 2.0], ["Oslo", "Bern", 0.25]],
    columns=["source", "target", "weight"],
)


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def as_r(links, **options):
    links = links.set_axis(["1", "2", "3"])
    return links.to_csv(quoting=2, **options).encode()


def as_gephi(links):
    links = links.rename(columns=str.capitalize)
    extras = pd.DataFrame({"Type": "Undirected", "Id": [7, 9, 12], "Label": "", "timeset": ""})
    return pd.concat([links.iloc[:, :2], extras, links.iloc[:, 2:]], axis=1).to_csv(index=False)


def by_networkx(write, **options):
    def bytes_of(links):
        graph = nx.from_pandas_edgelist(links, edge_attr=list(links.columns[2:]) or None)
        return written(lambda file: write(graph, file, **options))

    return bytes_of


WRITERS = {
    "pandas": lambda links: links.to_csv(),
    "pandas, filtered rows": lambda links: links.set_axis([3, 8, 20]).to_csv(),
    "pandas, read back": lambda links: pd.read_csv(io.StringIO(links.to_csv())).to_csv(),
    "pandas, no header": lambda links: links.to_csv(header=False),
    "pandas, no names": lambda links: pd.DataFrame(links.to_numpy()).to_csv(),
    "pandas, no names or index": lambda links: pd.DataFrame(links.to_numpy()).to_csv(index=False),
    "a last column of row numbers": lambda links: links.assign(n=[1, 2, 3]).to_csv(index=False),
    "Excel": lambda links: written(links.to_excel),
    "Parquet": lambda links: written(links.set_axis([3, 8, 20]).to_parquet),
    "R write.csv": lambda links: as_r(links.rename(columns={"source": "from", "target": "to"})),
    "R write.csv2": lambda links: as_r(links, sep=";", decimal=","),
    "R write.table": lambda links: as_r(
        links.rename(columns={"source": "V1", "target": "V2", "weight": "V3"}),
        sep=" ",
        index_label=False,
    ),
    "networkx": by_networkx(nx.write_edgelist),
    "networkx, commas": by_networkx(nx.write_edgelist, delimiter=","),
    "networkx, weighted": by_networkx(nx.write_weighted_edgelist),
    "GraphML": by_networkx(nx.write_graphml),
    "GEXF": by_networkx(nx.write_gexf),
    "Gephi": as_gephi,
}


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("writer", WRITERS)
def test_what_other_programs_write_gives_the_same_graph(writer, weighted):
    data = WRITERS[writer](LINKS if weighted else LINKS.iloc[:, :2])
    file = Upload("edges", data.encode() if isinstance(data, str) else data)
    upper = np.diag([0.5, 2, 0.25] if weighted else [1, 1, 1], 1)
    np.testing.assert_array_equal(np.triu(-with_known_graph(CITIES, file).laplacian, 1), upper)


def test_row_numbers_are_not_taken_for_numbered_sensors():
    numbered = Dataset("Numbered", pd.DataFrame(np.eye(4)))
    for text in (",0,1\n0,3,1\n1,3,2\n", "0,3,1,1\n1,3,2,1\n"):
        assert list(np.diag(known(text, dataset=numbered).laplacian)) == [0, 1, 1, 2]


def test_it_says_what_was_read():
    _, said = read_known_graph(CITIES, Upload("e.csv", LINKS.iloc[:, :2].to_csv().encode()), True)
    assert said == (
        "Read 3 arrows between 4 sensors. They run from 'source' to 'target', at weight 1. "
        "Ignored: column 1."
    )


@pytest.mark.parametrize("data", [b"\n", b"<?xml version='1.0'?><a>", b"\x89PNG\r\n\0\x81\x8d"])
def test_a_file_that_is_no_edge_list_is_refused(data):
    with pytest.raises(stsrgl.InputError):
        with_known_graph(CITIES, Upload("edges", data))
