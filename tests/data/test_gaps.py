import numpy as np
import pandas as pd

from stsrgl.data.gaps import missing_shares, summarise_gaps

GAP = np.nan
TABLE = pd.DataFrame({"a": [GAP, 1, GAP, GAP, GAP], "b": [GAP, GAP, 1, 1, 1]})


def test_gaps_are_counted_sensor_by_sensor():
    gaps = summarise_gaps(TABLE)
    assert (gaps.cells, gaps.count, gaps.longest, gaps.empty_steps) == (6, 3, 3, 1)
    assert gaps.share_by_sensor.to_dict() == {"a": 0.8, "b": 0.4}
    assert gaps.by_length["cells"].to_dict() == {"1": 1, "2": 2, "3–4": 3}


def test_a_full_table_has_no_gaps():
    gaps = summarise_gaps(TABLE.fillna(0))
    assert (gaps.share, gaps.longest, len(gaps.by_length)) == (0, 0, 0)


def test_blocks_of_cells_keep_their_share_missing():
    assert missing_shares(TABLE, 2, 1)["a"].to_dict() == {0: 4 / 6, 3: 2 / 4}
