"""Files as people download them, against the readings that their sources give."""

import pandas as pd
import pytest

import stsrgl

FILES = {
    "epa_airdata_pm25_baltimore_2019.csv": ((365, 5), 1470, "2019-01-09", "240051007", 4.75),
    "noaa_cdo_daily_atlanta_rain.csv": ((1826, 21), 21447, "2022-06-18", "US1GACB0068", 0.08),
    "AirQualityUCI.csv": ((9357, 13), 9357 * 13 - 16701, "2004-03-10 18:00", "AH", 0.7578),
    "campbell_toa5_station_daily.dat": ((57, 12), 683, "2014-05-10", "AirT_Min", -39.93),
    "openaq_export.csv": ((1301, 5), 6255, "2017-11-07 20:00Z", "o3", 29),
}


@pytest.mark.parametrize("name", FILES)
def test_a_real_download_opens_with_no_settings(shared, name):
    shape, readings, time, sensor, value = FILES[name]
    values = stsrgl.read(shared / "data" / "raw" / name).values
    assert (values.shape, values.count().sum()) == (shape, readings)
    assert values.loc[pd.Timestamp(time), sensor] == value


def test_clean_real_tables_come_out_as_pandas_reads_them(shared):
    paths = sorted(shared.glob("data/*/values.csv"))
    assert paths
    for path in paths:
        plain = pd.read_csv(path, index_col=0, parse_dates=True).astype(float)
        pd.testing.assert_frame_equal(stsrgl.read(path).values, plain, rtol=1e-15)
