import numpy as np
import pandas as pd
import pytest

from stsrgl.export.wording import readable
from stsrgl.figures.summaries import period_figure

MEANS = ["mean", "mean_lower", "mean_upper"]


@pytest.mark.parametrize(
    ("exact", "shown"),
    [
        ([101355.2, 101349.4, 101363.7], [101355, 101349, 101364]),
        ([1013.55213, 1013.49411, 1013.63789], [1013.55, 1013.49, 1013.64]),
        ([20.00012345, 20.00011111, 20.00013333], [20.000123, 20.000111, 20.000133]),
        ([3.14159e-9, 2.71828e-9, 4.0001e-9], [3.1e-9, 2.7e-9, 4e-9]),
        ([1013.55213] * 3, [1013.55] * 3),
        ([1013.55213, np.nan, np.nan], [1013.55, np.nan, np.nan]),
    ],
)
def test_a_mean_is_rounded_to_the_width_of_its_interval(exact, shown):
    np.testing.assert_array_equal(readable(pd.DataFrame([exact], columns=MEANS)), [shown])


def test_the_chart_of_means_gives_the_same_digits():
    rows = pd.DataFrame([[101355.2, 101349.4, 101363.7]], columns=MEANS)
    rows = rows.assign(period="2024", readings=30, fills=1, partial=False)
    [text] = period_figure(rows, "mean", "Mean").data[0].hovertext
    assert text == "101,355 (101,349 to 101,364)<br>from 30 readings and 1 fill"


def test_a_reading_keeps_its_digits_and_an_estimate_its_whole_part():
    table = pd.DataFrame({"reading": [1013.255], "z_score": [4.56789], "error": [123456.7]})
    assert readable(table).to_numpy().tolist() == [[1013.255, 4.568, 123457]]
