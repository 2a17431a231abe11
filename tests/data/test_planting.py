import numpy as np
import pandas as pd
import pytest

from stsrgl.data.damage import Damage, damage

TRUTH = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 9)) * np.arange(1, 10))
CLEAN = Damage(sampling_rate=1.0, noise_variance=0.0)


@pytest.mark.parametrize(
    ("kind", "lengths", "deviations"),
    [
        ("spike", (1, 1), 5),
        ("stuck", (15, 40), None),
        ("step", (20, 50), 1),
        ("drift", (20, 50), 2),
    ],
)
def test_a_fault_lies_where_its_row_says(kind, lengths, deviations):
    damaged = damage(TRUTH, CLEAN.replace(faults=4, fault_kind=kind))
    assert damaged.planted["sensor"].nunique() == 4 and damaged.truth is TRUTH
    rebuilt = TRUTH.copy()
    for sensor, start, end, _, size in damaged.planted.itertuples(index=False):
        length = end - start + 1
        assert lengths[0] <= length <= lengths[1]
        if kind == "stuck":
            rebuilt.loc[start:end, sensor] = TRUTH.loc[start, sensor]
            continue
        assert abs(size) == pytest.approx(deviations * TRUTH[sensor].std(ddof=0))
        shape = np.linspace(1 / length, 1, length) if kind == "drift" else 1
        rebuilt.loc[start:end, sensor] += size * shape
    assert np.allclose(damaged.table, rebuilt)


def test_faults_leave_the_other_damage_and_each_other_in_place():
    recipe = Damage(outages=0.1, deaths=2, seed=3)
    plain, three, four = (damage(TRUTH, recipe.replace(faults=count)) for count in (0, 3, 4))
    assert plain.planted is None
    assert np.array_equal(plain.hidden, four.hidden) and four.table.isna().equals(
        plain.table.isna()
    )
    sound = TRUTH.columns.difference(four.planted["sensor"])
    assert four.table[sound].equals(plain.table[sound])
    assert len(four.planted.merge(three.planted)) == 3
    assert four.planted["kind"].nunique() == 4


def test_only_sensors_that_vary_get_a_fault():
    truth = TRUTH.iloc[:10, :2].assign(flat=1.0, empty=np.nan)
    assert set(damage(truth, CLEAN.replace(faults=50)).planted["sensor"]) == {0, 1}


@pytest.mark.parametrize(("kind", "caught"), [("step", False), ("drift", True)])
def test_half_of_a_step_must_be_flagged_but_only_of_a_drifts_later_half(kind, caught):
    damaged = damage(TRUTH, CLEAN.replace(faults=3, fault_kind=kind))
    planted = damaged.planted
    last_third = planted.assign(start=planted["end"] - (planted["end"] - planted["start"]) // 3)
    assert list(damaged.caught(last_third)["caught"]) == [caught] * 3
    assert list(damaged.caught(planted[:1])["flagged"]) == [1, 0, 0]
    assert damage(TRUTH, CLEAN).caught(planted).empty
