"""Small files written by the tests, and short ways to read them."""

import io
import zipfile

import numpy as np
import pandas as pd

from stsrgl.data.reading import Upload, read

EPA_COLUMNS = (
    "State Code,County Code,Site Num,Parameter Code,POC,Latitude,Longitude,Datum,Parameter Name,"
    "Sample Duration,Pollutant Standard,Date Local,Units of Measure,Event Type,Observation Count,"
    "Observation Percent,Arithmetic Mean,1st Max Value,1st Max Hour,AQI,Method Code,Method Name,"
    "Local Site Name,Address,State Name,County Name,City Name,CBSA Name,Date of Last Change"
)


def upload(content, name="table.csv"):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def opened(content, **options):
    return read(upload(content), **options)


def columns_of(content, **options):
    """The table as {name: readings}, with None for a gap."""
    values = opened(content, **options).values
    return values.astype(object).where(values.notna(), None).to_dict("list")


def times_of(content, **options):
    return opened(content, **options).values.index.astype(str).tolist()


def said(reading):
    return " ".join(map(str, reading.decisions))


def at_times(times):
    """A wide file with the readings 0.5, 1.5, ... at these times."""
    return "time,a\n" + "".join(f'"{time}",{i}.5\n' for i, time in enumerate(times))


def daily(separator=",", **series):
    """A wide file of consecutive days, with each cell written as given."""
    rows = list(zip(*series.values(), strict=True))
    days = pd.date_range("2021-03-01", periods=len(rows)).astype(str)
    lines = [("time", *series), *((day, *row) for day, row in zip(days, rows, strict=True))]
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def network(steps=30, step="D", start="2021-03-01", seed=0):
    rng = np.random.default_rng(seed)
    index = pd.date_range(start, periods=steps, freq=step, name="time", unit="us")
    table = pd.DataFrame(rng.normal(5, 8, (steps, 3)), index, ["Zürich", "007", "São Paulo"])
    table.iloc[3::7, 1] = np.nan
    return table


def as_long(table):
    return table.rename_axis(columns="sensor").stack().dropna().rename("value").reset_index()


def assert_same(table, expected):
    pd.testing.assert_frame_equal(table, expected, check_exact=True, check_freq=False)


def written(write, *arguments, **options):
    """The bytes that `write(file, ...)` gives."""
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def epa_row(site, day, mean, poc=1, duration="24 HOUR", event="None", standard="PM25 24-hour"):
    state, county, number = site.split("-")
    return (
        f'"{state}","{county}","{number}","88101",{poc},3{number[-1]}.5,-120.25,"WGS84",'
        f'"PM2.5 - Local Conditions","{duration}","{standard}","2015-01-{day:02}",'
        f'"Micrograms/cubic meter (LC)","{event}",1,100.0,{mean},99.0,0,41,"170","Made up, BAM",'
        f'"Site {number}","1 Main St, Town","A state","A county","A city","","2016-02-03"\n'
    )


def epa_yearly():
    """Two Californian sites and one in Arizona, with every kind of repeated row."""
    rows = [
        epa_row("06-001-0007", 1, 10.04, 3, "1 HOUR", standard=""),
        epa_row("06-001-0007", 1, 10.0, 3, "24-HR BLK AVG"),
        epa_row("06-001-0007", 1, 10.0, 3, "24-HR BLK AVG", standard="PM25 Annual"),
        epa_row("06-001-0007", 1, 20.0, 1),
        epa_row("06-001-0007", 2, 4.0, 3, "24-HR BLK AVG", "Excluded"),
        epa_row("06-001-0007", 2, 80.0, 3, "24-HR BLK AVG", "Included"),
        epa_row("06-001-0007", 4, 7.25, 3, "1 HOUR", standard=""),
        epa_row("06-019-0002", 1, -0.5),
        epa_row("06-019-0002", 4, 3.0),
        epa_row("04-013-0003", 1, 6.0),
    ]
    return ",".join(f'"{name}"' for name in EPA_COLUMNS.split(",")) + "\n" + "".join(rows)
