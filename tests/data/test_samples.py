import pandas as pd
import pytest

from stsrgl.data.samples import DATA_VARIABLE, describe_folder, sample, sample_folders
from stsrgl.errors import InputError


@pytest.fixture(autouse=True)
def no_extra_folder(monkeypatch):
    monkeypatch.delenv(DATA_VARIABLE, raising=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "values.csv").write_text(
        "Date;007;b\n03/04/2020;1,5;2\n05/04/2020;-9999;3\n"
    )
    return tmp_path / "mine"


@pytest.mark.parametrize("name", ["us_stations_2025", "pm10_germany_2003", "pm25_lombardy_2019"])
def test_a_bundled_sample_is_exactly_its_files(name):
    dataset, place = sample(name), sample_folders()[name]
    plain = pd.read_csv(place / "values.csv", index_col=0, parse_dates=True).astype(float)
    pd.testing.assert_frame_equal(dataset.values, plain)
    nodes = pd.read_csv(place / "nodes.csv", index_col=0).rename_axis(None)
    pd.testing.assert_frame_equal(dataset.nodes, nodes)
    assert dataset.credit


def test_pm25_is_offered_next_to_the_us_temperatures():
    names = list(sample_folders())
    assert abs(names.index("pm25_lombardy_2019") - names.index("us_stations_2025")) == 1


def test_the_lombardy_sample_offers_its_other_variables():
    dataset = sample("pm25_lombardy_2019")
    rows = pd.read_csv(sample_folders()["pm25_lombardy_2019"] / "all_variables.csv", dtype={1: str})
    assert dataset.companions.values.count().sum() == rows.iloc[:, 3:].count().sum()
    whole = dataset.with_companions()
    assert whole.values.loc["2019-01-02", ["1264", "1264/NO2"]].tolist() == [12, 18.47]
    described = whole.nodes.loc[["1264", "1264/temperature"], ["variable", "unit", "latitude"]]
    assert described.to_numpy().tolist() == [
        ["PM2.5", "µg/m³", 46.16785],
        ["temperature", "°C", 46.16785],
    ]


def test_a_users_folder_goes_through_the_reader_with_its_options(folder):
    with pytest.raises(InputError, match=r"date_order.*\[reading\].*about.toml"):
        sample("mine", folder.parent)
    (folder / "about.toml").write_text('title = "Mine"\n[reading]\ndate_order = "day-first"\n')
    (folder / "nodes.csv").write_text("id,lat,lon\n7,50.5,8\n")
    dataset = sample("mine", folder.parent)
    assert dataset.name == "Mine"
    assert dataset.values["007"].dropna().to_dict() == {pd.Timestamp("2020-04-03"): 1.5}
    assert dataset.nodes.loc["007", "latitude"] == 50.5


def test_a_faulty_description_fails_only_its_own_folder(folder):
    (folder / "about.toml").write_text("title = ")
    assert describe_folder(folder)["title"] == "mine"
    with pytest.raises(InputError, match=r"about\.toml"):
        sample("mine", folder.parent)


def test_an_unknown_sample_lists_the_known_ones():
    with pytest.raises(InputError, match="us_stations_2025"):
        sample("moon")
