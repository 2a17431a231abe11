import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from scipy.signal import lfilter

from benchmarks.faults import measure, tables
from stsrgl import expected_readings, find_faults
from stsrgl.faults.finding import stream_faults


def places(table, found=None):
    """The sensor, first row, last row and kind of each fault."""
    found = find_faults(table) if found is None else found
    first, last = (table.index.get_indexer(found[end]) for end in ("start", "end"))
    return list(zip(found["sensor"], first, last, found["kind"], strict=True))


def weather(steps, sensors, seed=0, own=0.2, memory=0.8):
    noise = np.random.default_rng(seed).standard_normal((steps, sensors + 1))
    series = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)
    return pd.DataFrame(series[:, :1] + own * series[:, 1:])


def test_each_kind_is_found_with_its_place_and_size(network, faulty):
    given = faulty.copy()
    found = find_faults(faulty)
    assert list(found) == ["sensor", "start", "end", "kind", "size"]
    *sharp, drift = places(faulty, found)
    assert sharp == [("a", 30, 30, "spike"), ("b", 60, 84, "stuck"), ("c", 150, 189, "step")]
    assert drift == ("d", pytest.approx(300, abs=6), 349, "drift")
    stuck_by = (faulty - network)["b"].iloc[60:85].abs().mean()
    assert list(found["size"]) == pytest.approx([20, stuck_by, -5, 10], rel=0.15)
    assert_frame_equal(faulty, given)


@pytest.mark.parametrize("memory", [0, 0.8, 0.98])
@pytest.mark.parametrize(
    ("steps", "sensors", "own"), [(60, 4, 0.5), (300, 30, 0.3), (1500, 4, 1), (600, 1, 0)]
)
def test_sound_sensors_have_no_faults(steps, sensors, own, memory):
    assert places(weather(steps, sensors, own=own, memory=memory)) == []


def test_units_and_the_order_of_columns_change_only_the_sizes(faulty):
    factors = pd.Series(np.geomspace(1e-9, 1e12, 8), faulty.columns)
    found, other = find_faults(faulty), find_faults(((faulty + 273) * factors).iloc[:, ::-1])
    assert_frame_equal(other, found.assign(size=found["size"] * factors[found["sensor"]].values))


@pytest.mark.parametrize("kind", ["spike", "stuck", "step"])
def test_a_wild_fault_hides_no_other(faulty, kind):
    before, last = places(faulty)[:3], 240 if kind == "spike" else 244
    faulty.iloc[240 : last + 1, 2] = -9999 + (faulty["c"].iloc[240 : last + 1] * (kind == "step"))
    assert places(faulty)[:-1] == [*before, ("c", 240, last, kind)]


def test_gaps_do_not_hide_faults(faulty):
    lost = np.random.default_rng(1).random(faulty.shape) < 0.3
    lost[30, 0] = False
    found = find_faults(faulty.mask(lost))
    assert dict(zip(found["sensor"], found["kind"], strict=True)) == {
        "a": "spike",
        "b": "stuck",
        "c": "step",
        "d": "drift",
    }


def test_a_copy_does_not_vouch_for_its_original(faulty):
    found = places(faulty.assign(copy=1.8 * faulty["c"] + 32))
    assert [each for each in found if each[3] == "step"] == [
        (sensor, 150, 189, "step") for sensor in ("c", "copy")
    ]


def test_a_fault_in_one_of_two_copies_is_blamed_on_that_one(network):
    table = network.assign(copy=network["c"])
    table.iloc[150:190, 2] += 5
    assert places(table) == [("c", 150, 189, "step")]


@pytest.mark.parametrize("sensors", [1, 2])
def test_one_or_two_smooth_sensors_show_their_own_faults(sensors):
    table = weather(800, sensors, memory=0.98)
    table.iloc[100, 0] += 6
    table.iloc[200:230, 0] = table.iloc[200, 0]
    table.iloc[500:580, 0] += 3
    assert places(table) == [(0, 100, 100, "spike"), (0, 200, 229, "stuck"), (0, 500, 579, "step")]


def test_several_steps_of_one_sensor_are_all_found():
    table, spans = weather(2000, 6), [(100, 200), (600, 650), (1000, 1120), (1700, 2000)]
    for (first, stop), size in zip(spans, (1.5, -2, 4, 1), strict=True):
        table.iloc[first:stop, 0] += size
    assert places(table) == [(0, first, stop - 1, "step") for first, stop in spans]


@pytest.mark.parametrize(
    ("rows", "size"),
    [
        (slice(3000, 3020), 3),
        (slice(3000, 3008), 50),
        (slice(1000, 1400), 0.3),
        (slice(3800, 6000), 1),
    ],
)
def test_a_short_small_or_lasting_step_is_found_where_it_is_plain(rows, size):
    table = weather(6000, 5, own=0.05)
    table.iloc[rows, 2] += size
    assert places(table) == [(2, rows.start, rows.stop - 1, "step")]


@pytest.mark.parametrize("length", [1, 30])
@pytest.mark.parametrize(
    "sizes", [[15] * 8, np.linspace(10, 30, 8), [15] * 3 + [0] * 5, [15] * 2 + [0] * 6]
)
def test_an_event_that_neighbours_share_is_no_fault(network, sizes, length):
    network.iloc[200 : 200 + length] += np.array(sizes)
    assert places(network) == []


@pytest.mark.parametrize("sensors", [1, 6])
@pytest.mark.parametrize("case", ["dry spell", "nights", "humidity", "one fog", "coarse", "on-off"])
def test_resting_at_a_value_is_no_fault(case, sensors):
    table, hours = weather(1500, sensors, memory=0.95), np.arange(1500)[:, None]
    spell = np.exp(-(((hours - 750) / 60) ** 2))
    table = {
        "dry spell": (table - 0.3 - 8 * spell).clip(lower=0),
        "nights": np.exp(0.2 * table) * np.sin(2 * np.pi * hours / 24).clip(0),
        "humidity": (85 + 12 * table).clip(upper=100),
        "one fog": (60 + 8 * table + 70 * spell).clip(upper=100),
        "coarse": (1.5 * table).round(),
        "on-off": (table > 0) * 1.0,
    }[case]
    assert places(table) == []


def test_a_gauge_that_stays_dry_while_the_others_get_rain_is_stuck():
    table = (weather(1000, 6, memory=0.3) - 0.3).clip(lower=0)
    table.iloc[400:460, 0] = 0
    ((sensor, first, last, kind),) = places(table)
    assert (sensor, kind) == (0, "stuck")
    assert 385 < first <= 400 and 459 <= last < 475


def test_a_meter_is_judged_by_its_increments():
    use = np.exp(0.3 * weather(500, 4))
    assert places(use.cumsum().assign(steady=0.1 * np.arange(500))) == []
    use.iloc[200:230, 1] = 0
    assert places(use.cumsum()) == [(1, 200, 229, "stuck")]


@pytest.mark.parametrize("fault", ["spike", "step"])
def test_a_meter_that_jumps_and_falls_back_is_faulty(fault):
    table = np.exp(0.3 * weather(500, 6)).cumsum()
    last = 300 if fault == "spike" else 349
    table.iloc[300 : last + 1, 1] += 250
    assert places(table) == [(1, 300, last, fault)]


def test_a_wind_vane_may_pass_north_but_not_stick():
    table = (40 * weather(600, 3) % 360).add_prefix("wind direction ")
    assert places(table) == []
    truth = table.copy()
    table.iloc[100:130, 0] = 10.0
    found = find_faults(table)
    assert places(table, found) == [("wind direction 0", 100, 129, "stuck")]
    off = (expected_readings(table, found) - truth).iloc[100:130, 0]
    assert ((off + 180) % 360 - 180).abs().max() < 35


def test_each_variable_is_judged_against_its_own_kind():
    table = pd.concat(
        {"warmth": weather(400, 4), "pressure": 1e5 + 900 * weather(400, 4, 1)}, axis=1
    )
    table.iloc[100:140, 5] += 1200
    assert places(table) == [(("pressure", 1), 100, 139, "step")]


@pytest.mark.parametrize(
    "values",
    [[[1.0]], [[1, 2], [3, np.nan]], np.ones((50, 2)), np.full((50, 2), np.nan), np.eye(5)],
)
def test_a_table_too_small_or_too_plain_to_judge_has_no_faults(values):
    assert find_faults(values).shape == (0, 5)
    assert expected_readings(values).shape == np.shape(values)


def test_labels_are_the_callers_own(faulty):
    found = find_faults(faulty)
    assert list(find_faults(faulty.to_numpy())["start"][:3]) == [30, 60, 150]
    as_text = faulty.set_axis(faulty.index.astype(str)).drop("2024-01-10")
    assert list(find_faults(as_text)["end"]) == list(found["end"].astype(str))
    polars = pl.from_pandas(faulty.reset_index(names="time"))
    assert list(find_faults(polars)["end"]) == list(found["end"])


def test_what_the_others_say_is_near_the_truth_during_a_fault(network, faulty):
    expected = expected_readings(faulty, find_faults(faulty))
    errors = (expected - network).abs().to_numpy()[(faulty != network).to_numpy()]
    assert errors.mean() < 0.7


@pytest.mark.parametrize("name", ["us_stations_2025", "pm10_germany_2003", "molene_temperature"])
def test_planted_faults_are_found_in_real_tables_and_little_else(name, shared):
    ((_, table),) = tables(shared / "data", [name])
    scores = measure(table, find_faults, range(5, 7))
    assert scores["found"] >= 93 and scores["flagged"] <= 0.5


def test_the_search_reports_a_rising_share_before_its_answer(faulty):
    *shares, found = stream_faults(faulty)
    assert len(shares) >= faulty.shape[1] and shares == sorted(shares) and shares[-1] < 1
    assert list(found["sensor"]) == list("abcd")
