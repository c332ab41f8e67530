"""Users' variables between a Dataset and the form in which they are stored."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import cli, seeds

import mevid

DATES = np.array(["2027-01-01T00:00:00.000000001", "NaT", "1969-07-20", "2027-01-02"], "M8[ns]")
VARIABLES = {
    "dates": ("run", DATES),
    "one_date": ((), DATES[2]),
    "durations": ("run", DATES - DATES[2]),
    "whole_hours": ("run", np.array([1, 2, "NaT", 4], "m8[h]").astype("m8[ns]")),
    "flags": ("run", [True, False, True, True]),
    "text": ("run", ["007", "", "手", "nan"]),
    "hours": ("run", [1.5, 2, np.nan, 4], {"units": "hours"}),
    "age": ("run", [1, 2, 3, 4], {"units": "days since start"}),
    "night": ("night", DATES[2:]),
}


def test_every_type_survives_save_load_compute_and_append(poly3):
    own = poly3.assign(VARIABLES)
    mevid.save(own, "runs.nc")
    xr.testing.assert_identical(mevid.load("runs.nc"), own)
    mevid.save(mevid.load("runs.nc"), "runs.nc")
    cli("compute", "runs.nc", "-n", 41)
    computed = mevid.load("runs.nc")
    for name in VARIABLES:
        xr.testing.assert_identical(computed[name], own[name])
        assert computed[name].dtype.kind == own[name].dtype.kind or name == "text"

    cli("ingest", seeds("poly4")[0], "--append")
    for appended in (mevid.load("runs.nc"), mevid.ingest(seeds("poly4")[0], append_to=own)):
        for name in VARIABLES:
            np.testing.assert_array_equal(appended.isel(run=slice(4))[name], own[name])
        for name in ("dates", "durations", "whole_hours", "flags", "hours", "age"):
            assert appended[name][4].isnull()


def test_variables_that_xarray_itself_encoded_are_decoded(archive):
    theirs = xr.Dataset(VARIABLES | {"masked": ("run", [1, np.nan, 3, 4])})
    theirs.to_netcdf(archive, mode="a", encoding={"masked": {"dtype": "int16", "_FillValue": -1}})
    with pytest.warns(mevid.MevidWarning, match="changed"):
        loaded = mevid.load(archive)
    for name in [*VARIABLES, "masked"]:
        xr.testing.assert_identical(loaded[name].variable, theirs[name].variable)


def test_a_multiindex_is_refused_with_the_remedy(poly3):
    index = pd.MultiIndex.from_product([[1, 2], [3, 4]], names=["row", "column"])
    with pytest.raises(mevid.MevidError, match="reset_index"):
        mevid.save(
            poly3.assign_coords(xr.Coordinates.from_pandas_multiindex(index, "cell")), "r.nc"
        )


def test_an_integer_with_units_of_time_is_missing_for_a_new_run(poly3):
    own = poly3.assign(wait=("run", [1, 2, 3, 4], {"units": "seconds"}))
    appended = mevid.ingest(seeds("poly4")[0], append_to=own)
    assert appended.wait.isnull().values.tolist() == [False] * 4 + [True]
