import numpy as np
import pandas as pd

from stsrgl.figures.faults import fault_figure
from stsrgl.figures.series import MOST_POINTS


def drawn(steps, first, last, **more):
    index = pd.date_range("2024-01-01", periods=steps, freq="h", tz="Europe/Rome")
    table = pd.DataFrame({"a": 0.0, "b": np.arange(steps, dtype=float)}, index)
    fault = pd.Series({"sensor": "b", "start": index[first], "end": index[last]})
    return fault_figure(table, -table, fault, refill=2 * table, **more)


def test_a_stretch_is_drawn_among_its_surroundings_beside_what_the_others_say():
    figure = drawn(200, 50, 52, unit="<b>")
    lines = {trace.name: list(trace.y) for trace in figure.data}
    assert lines["suspect"] == [50, 51, 52] and lines["refill"] == [100, 102, 104]
    assert lines["reading"] == list(range(30, 73))
    assert lines["the others say"] == [-each for each in lines["reading"]]
    shade = figure.layout.shapes[0]
    assert [str(shade.x0), str(shade.x1)] == ["2024-01-03 01:30:00", "2024-01-03 04:30:00"]
    assert figure.layout.yaxis.title.text == "&lt;b&gt;"


def test_a_long_stretch_is_thinned_but_keeps_its_ends():
    lines = {trace.name: trace.y for trace in drawn(50_000, 20_001, 49_999).data}
    assert len(lines["reading"]) <= MOST_POINTS + 4
    assert list(lines["suspect"][[0, -1]]) == [20_001, 49_999]
