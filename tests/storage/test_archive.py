"""The archive loses nothing."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from helpers import cli, seeds

import mevid


def test_round_trip_is_identical_with_mevid_and_with_plain_xarray(any_kind):
    mevid.save(any_kind, "runs.nc")
    xr.testing.assert_identical(mevid.load("runs.nc"), any_kind)
    plain = xr.load_dataset("runs.nc")
    del plain.attrs["content_sha256"]
    xr.testing.assert_identical(plain, any_kind)
    assert mevid.verify("runs.nc", sources=True) == []


def test_passes_the_cf_checker(any_kind):
    mevid.save(any_kind, "runs.nc")
    checker = Path(sys.executable).with_name("compliance-checker")
    done = subprocess.run(
        [checker, "--test", "cf:1.11", "--criteria", "strict", "runs.nc"],
        capture_output=True,
        text=True,
    )
    assert "All tests passed" in done.stdout, done.stdout


@pytest.mark.skipif(not shutil.which("ncdump"), reason="needs netCDF's command-line tools")
def test_opens_with_ncdump(archive):
    assert '"seed3"' in subprocess.check_output(["ncdump", archive], text=True)


def with_own_variables(runs):
    runs = runs.assign_coords(batch=("run", list("aabb"))).assign(
        measured=("run", pd.date_range("2027-01-01", periods=4).values),
        checked=("run", [True, False, True, True]),
        count=("run", [1, 2, 3, 4]),
        spectrum=("energy", [1.5, 2.5], {"units": "eV"}),
        doubled=(("run", "tstep"), 2 * runs.log_z.values),
        comment="手作業",
    )
    runs["log_z"] = runs.log_z.assign_attrs(note="checked by eye")
    return runs.assign_attrs(temperature=300, energies=np.array([1.0, 2.0]))


def test_users_variables_and_attributes_survive(poly3):
    own = with_own_variables(poly3)
    mevid.save(own, "runs.nc")
    xr.testing.assert_identical(mevid.load("runs.nc"), own)
    cli("compute", "runs.nc", "-n", 41)
    names = ["batch", "measured", "checked", "count", "spectrum", "doubled", "comment", "log_z"]
    for runs in (mevid.load("runs.nc"), mevid.compute(own, 41)):
        for name in names:
            xr.testing.assert_identical(runs[name], own[name])
    cli("ingest", seeds("poly4")[0], "--append")
    appended = mevid.load("runs.nc")
    for name in names:
        np.testing.assert_array_equal(appended.isel(run=slice(4))[name], own[name])
    assert appended["count"][4].isnull()
    assert (appended.temperature, appended.log_z.note) == (300, "checked by eye")
    assert mevid.verify("runs.nc") == []


def test_attributes_that_netcdf_cannot_hold_become_text(poly3):
    mevid.save(poly3.assign_attrs(a=None, b=True, c={"k": 1}, d=10**30, e=""), "runs.nc")
    attrs = mevid.load("runs.nc").attrs
    assert [attrs[name] for name in "abcde"] == ["None", "True", "{'k': 1}", str(10**30), ""]


def test_odd_variables_survive_or_are_refused(poly3):
    odd = poly3.assign(
        age=("run", [1.5, 2, 3, 4], {"units": "days since start"}), code=("run", [b"ab"] * 4)
    )
    mevid.save(odd, "runs.nc")
    xr.testing.assert_identical(mevid.load("runs.nc").age, odd.age)
    for name in ("lag", "reliable", "a/b"):
        with pytest.raises(mevid.MevidError, match="Rename"):
            mevid.save(
                mevid.ingest(seeds("poly3")).assign({name: ("run", [1, 2, 3, 4])}), "runs.nc"
            )
