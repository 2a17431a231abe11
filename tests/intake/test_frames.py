import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from pandas.testing import assert_frame_equal

import stsrgl


def by_site(table):
    coords = {"site": list(table.columns), "when": table.index}
    return xr.DataArray(table.to_numpy().T, coords, ("site", "when"))


FORMS = {
    "polars": lambda t: pl.from_pandas(t.reset_index()),
    "lazy polars": lambda t: pl.from_pandas(t.reset_index()).lazy(),
    "arrow, time last": lambda t: pa.Table.from_pandas(t),
    "site × time array": by_site,
    "time × site array": lambda t: by_site(t).T,
    "data set of sites": lambda t: by_site(t).to_dataset("site"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_other_libraries_tables_keep_their_names_and_times(form, hourly, fitted):
    filled = stsrgl.fit(form(hourly), settings=fitted.settings).filled
    expected = stsrgl.fit(hourly, settings=fitted.settings).filled
    assert_frame_equal(filled, expected, check_names=False, check_freq=False)


def test_the_imputer_takes_a_polars_frame_and_a_fits_settings(hourly, fitted):
    imputer = stsrgl.Imputer(settings=fitted.settings)
    filled = imputer.fit_transform(FORMS["polars"](hourly))
    np.testing.assert_allclose(filled, fitted.filled, atol=0.05)
    assert list(imputer.get_feature_names_out()) == list("abc")
    assert imputer.fit_.settings == fitted.settings


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda t: t.T, r"table\.T"),
        (lambda t: xr.DataArray(t.to_numpy(), dims=("x", "y")), "None of the dimensions"),
    ],
)
def test_a_table_whose_rows_may_not_be_time_is_refused(form, message, hourly):
    with pytest.raises(stsrgl.InputError, match=message):
        stsrgl.fit(form(hourly))
