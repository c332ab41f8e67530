"""What `verify` finds, and what it spares."""

import shutil
from pathlib import Path

import netCDF4
import pytest
import xarray as xr
from helpers import EXAMPLES, cli

import mevid
from mevid.storage import archive as storage
from mevid.storage.datasets import to_runs


@pytest.mark.parametrize("how", ["netCDF4", "xarray"])
def test_an_archive_changed_by_another_tool_is_reported_and_opens(archive, how):
    if how == "xarray":
        xr.load_dataset(archive).assign_attrs(sample="Ge").to_netcdf(archive)
    else:
        with netCDF4.Dataset(archive, "a") as file:
            file.sample = "Ge"
    assert "changed by another tool" in cli("verify", archive, status=1).stderr
    with pytest.warns(mevid.MevidWarning, match="changed"):
        assert mevid.load(archive).attrs["sample"] == "Ge"
    cli("compute", archive)
    assert "changed by another tool" in mevid.load(archive).history


def test_verify_recomputes_but_spares_another_releases_method(poly3):
    def faults(**changes):
        """Of an archive with a sound digest, as a faulty release would write it."""
        storage.write(to_runs(poly3.assign(changes)), "runs.nc")
        return mevid.verify("runs.nc")

    wrong = poly3.pooled_log_evidence + 1
    assert faults(pooled_log_evidence=wrong) == [
        "pooled_log_evidence differs from what recomputing gives"
    ]
    assert faults(pooled_log_evidence=wrong, estimator_version=0) == []
    assert faults(log_evidence=poly3.log_evidence + 1e-5, estimator_version=0) == [
        "log_evidence differs from what recomputing gives"
    ]


def test_verify_sources_and_compute_without_them():
    shutil.copytree(EXAMPLES / "bowl", "bowl")
    cli("ingest", "bowl")
    Path("bowl/output/0/trial.txt").write_text("changed")
    Path("bowl/input.toml").unlink()
    cli("compute", "runs.nc", "-n", 12)
    cli("verify", "runs.nc")
    faults = cli("verify", "runs.nc", "--sources", status=1).stderr
    assert "trial.txt has changed" in faults
    assert "input.toml: no such file" in faults
