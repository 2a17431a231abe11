import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal

import stsrgl
from stsrgl.data.reading import Upload
from stsrgl.experiments.diagnostics import diagnose
from stsrgl.experiments.summaries import summarize
from stsrgl.experiments.trust import check_trust

SPELLINGS = {
    "ISO text": lambda times: times.astype(str),
    "day-first text": lambda times: times.strftime("%d.%m.%Y %H:%M"),
    "Arrow": lambda times: times.astype("timestamp[us][pyarrow]"),
    "Arrow with a zone": lambda t: t.tz_localize("UTC").astype("timestamp[us, tz=UTC][pyarrow]"),
    "objects": lambda times: pd.Index(times.to_pydatetime(), dtype=object),
    "periods": lambda times: times.to_period("h"),
}
EVEN = {
    "business days": pd.bdate_range("2023-01-02", periods=40).delete([10, 25]),
    "months": pd.date_range("2020-01-31", periods=30, freq="ME"),
    "hours over a clock change": pd.date_range("2024-10-26", periods=60, freq="h", tz="CET"),
    "days over a clock change": pd.date_range("2024-03-20", periods=30, tz="CET"),
}


def ramp(index):
    return pd.DataFrame({"a": np.arange(len(index), dtype=float)}, index)


def reopened(fit, folder):
    stsrgl.save(fit, folder / "run")
    return stsrgl.load(folder / "run")


@pytest.fixture(scope="module")
def outage(hourly, fitted):
    """One table fitted with empty rows, and again without them."""
    whole = hourly.copy()
    whole.iloc[60:75] = np.nan
    return [stsrgl.fit(each, settings=fitted.settings) for each in (whole, whole.dropna(how="all"))]


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_times_of_any_type_give_the_same_fills_under_the_callers_labels(spell, outage, tmp_path):
    whole, short = outage
    table = short.table.set_axis(spell(short.table.index))
    fit = stsrgl.fit(table, settings=whole.settings)
    assert fit.settings.daily
    for each in (fit, reopened(fit, tmp_path)):
        assert_index_equal(each.filled.index, table.index, exact=False)
        np.testing.assert_allclose(each.filled, whole.filled.loc[short.table.index], rtol=1e-12)


def test_absent_rows_are_gaps_in_every_result(outage, tmp_path):
    whole, short = outage
    rows = short.table.index
    for fit in (short, reopened(short, tmp_path)):
        assert_frame_equal(fit.interval()[0], whole.interval()[0].loc[rows], check_freq=False)
        assert_frame_equal(fit.draws(1)[0], whole.draws(1)[0].loc[rows], check_freq=False)
        np.testing.assert_allclose(fit.influence(90, "b"), whole.influence(105, "b").loc[rows])
        assert_frame_equal(fit.forecast(2).values, whole.forecast(2).values, check_freq=False)
        assert "15 absent time steps" in " ".join(fit.notes)
    assert_frame_equal(summarize(short), summarize(whole))
    scores = [check_trust(each.table, whole.settings).cells for each in outage]
    assert_frame_equal(*scores)
    assert diagnose(short).whiteness.p_values.equals(diagnose(whole).whiteness.p_values)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(2000, 2020),
        pd.timedelta_range(0, periods=20, freq="5s"),
        pd.period_range("2020Q1", periods=20, freq="Q"),
        *list(EVEN.values())[1:],
    ],
)
def test_a_line_is_drawn_through_absent_steps_on_any_clock(index):
    line = ramp(index)
    table = line.mask(line == 9).drop(index[[6, 7, 8]])
    assert stsrgl.fit(table, "interpolation").filled.a[index[9]] == pytest.approx(9)


@pytest.mark.parametrize("index", EVEN.values(), ids=EVEN)
def test_the_calendars_own_unevenness_is_no_gap(index):
    fit = stsrgl.fit(ramp(pd.DatetimeIndex(list(index))), "interpolation")
    assert len(fit.on_grid.table) == len(index) and not fit.notes


def test_a_forecast_of_business_days_with_holidays_skips_the_weekend():
    index = EVEN["business days"]
    ahead = stsrgl.fit(np.sin(ramp(index))).forecast(3).values.index
    assert index[-1].day_name() == "Friday"
    assert list(ahead - index[-1]) == list(pd.to_timedelta([3, 4, 5], "D"))


def test_rows_that_the_reader_kept_as_they_are_stay_consecutive():
    text = ramp(pd.date_range("2024-01-01", periods=20, name="time").delete([5, 6])).to_csv()
    table = stsrgl.read(Upload("a.csv", text.encode()), time_step="none").values
    assert len(stsrgl.fit(table, "interpolation").on_grid.table) == 18


def test_times_that_keep_no_step_are_consecutive_rows():
    seconds = np.sort(np.random.default_rng(0).integers(10**7, size=60))
    table = np.sin(ramp(pd.to_datetime(seconds, unit="s")))
    fit = stsrgl.fit(table)
    assert len(fit.on_grid.table) == 60 and "uneven" in fit.notes[0]
    assert len(fit.apply(table[-9:]).on_grid.table) == 9


def test_a_repeated_stamp_is_one_step_and_each_row_keeps_its_reading():
    line = ramp(pd.date_range("2024-01-01", periods=40, freq="h"))
    table = pd.concat([line.mask(line == 11), line.iloc[[10]] + 4]).sort_index(kind="stable")
    filled = stsrgl.fit(table, "interpolation").filled
    assert list(filled.a.iloc[10:13]) == pytest.approx([10, 14, 12])


@pytest.mark.parametrize("order", [["site", "date"], ["date", "site"]])
def test_each_site_of_a_panel_is_filled_from_its_own_level(order, hourly, tmp_path):
    panel = pd.concat({"low": hourly[:60], "high": hourly[:60] + 100}, names=["site", "date"])
    gappy = panel.copy()
    gappy.iloc[58:60] = np.nan
    gappy = gappy.reorder_levels(order)
    fit = reopened(stsrgl.fit(gappy), tmp_path)
    assert_index_equal(fit.filled.index, gappy.index)
    np.testing.assert_allclose(fit.filled, panel, atol=2)
    assert set(fit.laplacian.columns) == set(gappy.unstack("site").columns)
    wide = gappy.unstack("site")
    assert_frame_equal(fit.apply(wide).filled, fit.on_grid.filled, check_freq=False, atol=0.01)
    np.testing.assert_allclose(fit.apply(gappy[::-1]).filled, panel[::-1], atol=2)


SECONDS = pd.date_range("2024-01-01", periods=50, freq="s")


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (SECONDS.repeat(2), "2024-01-01 00:00:00 is repeated"),
        (SECONDS.astype(str)[::-1], "oldest to newest"),
        (SECONDS.astype(str).insert(50, "total"), "'total', which is no time"),
        (pd.Index(["01/02/2024", "03/04/2024", "05/06/2024"]), "more than one order"),
        (SECONDS.insert(50, pd.Timestamp("2204-01-01")), "may be mistyped"),
        (SECONDS.append(SECONDS + pd.Timedelta(days=9000)), "past the limit"),
        (pd.MultiIndex.from_product([["x", "x"], SECONDS]), "are repeated"),
    ],
)
def test_times_that_cannot_be_meant_are_refused_with_the_cause(index, message):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(ramp(index), "interpolation")


def test_editing_one_of_a_fits_tables_changes_no_other(hourly, fitted):
    edited, fresh = (stsrgl.fit(hourly, settings=fitted.settings) for _ in range(2))
    for table in (edited.table, edited.denoised, edited.laplacian, edited.transition):
        table.iloc[:, :] = -1.0
    for name in ("filled", "edges", "arrows", "surprise"):
        assert_frame_equal(getattr(edited, name), getattr(fresh, name))
