import numpy as np
import pandas as pd

from stsrgl.data.gaps import summarise_gaps
from stsrgl.figures.gaps import gap_map_figure, missing_share_figure


def test_a_large_table_is_drawn_small_and_still_shows_a_lone_gap():
    table = pd.DataFrame(np.ones((20_000, 450)))
    table.iloc[12_345, 7] = np.nan
    tiles = np.asarray(gap_map_figure(table).data[0].z)
    assert tiles.size <= 200_000
    assert np.count_nonzero(tiles) == 1


def test_names_stay_text():
    table = pd.DataFrame({"<b>x</b>": [1, np.nan]})
    for figure in (gap_map_figure(table), missing_share_figure(summarise_gaps(table))):
        assert "<b>" not in str(figure.to_dict())
