"""Archives of earlier formats open whole, and those of later ones are refused.

Never regenerate the files in data/format1 or data/format2: every release must open them.
"""

import json
import shutil

import netCDF4
import numpy as np
import pytest
import xarray as xr
from helpers import DATA, EXAMPLES, cli, gaussian_chain, seeds, write_chain

import mevid
from benchmarks import smc_problem
from benchmarks.odatse_problems import BOWL, run

FORMAT_1, FORMAT_2 = DATA / "format1", DATA / "format2"
every_archive = pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.nc")), ids=lambda p: p.stem)


def assert_holds(migrated, original, names):
    for name in names:
        np.testing.assert_array_equal(migrated[name], original[name], err_msg=name)


@every_archive
def test_format_1_opens_whole(path):
    recorded = json.loads(path.with_suffix(".json").read_text())
    runs, original = mevid.load(path), xr.load_dataset(path)
    assert_holds(runs, original, recorded["variables"])
    assert runs.history == original.history
    assert (runs.mevid_format, runs.findings.dtype) == (2, np.int64)
    assert (runs.reduction_version == 1).all()
    assert runs.pooled_log_evidence == recorded["pooled_log_evidence"]
    assert mevid.verify(path) == []
    summary = mevid.summarize(runs)
    assert abs(summary["log_evidence"] - recorded["exact"]) < 4 * summary["error"]


@pytest.mark.parametrize("path", sorted(FORMAT_2.glob("*.nc")), ids=lambda p: p.stem)
def test_format_2_opens_whole(path):
    recorded = json.loads(path.with_suffix(".json").read_text())
    runs, original = mevid.load(path), xr.load_dataset(path)
    assert_holds(runs, original, recorded["variables"])
    assert runs.history == original.history
    assert runs.pooled_log_evidence == recorded["pooled_log_evidence"]
    assert mevid.verify(path) == []
    summary = mevid.summarize(mevid.compute(runs))
    assert abs(summary["log_evidence"] - recorded["exact"]) < 4 * summary["error"]


def test_folders_of_format_1_are_judged_afresh_and_replaced_when_ingested_again():
    old = mevid.load(FORMAT_1 / "least_squares_folder.nc")
    summary = mevid.summarize(old)
    assert old.pooled_reliable
    assert not summary["reliable"]
    assert "Ingest the folders again" in summary["warnings"][0]
    with pytest.warns(mevid.MevidWarning, match="counts once"):
        renewed = mevid.ingest(EXAMPLES / "bowl", append_to=old)
    assert renewed.reduction_version.sel(run="bowl") == 2


@every_archive
def test_saving_keeps_the_earlier_releases_results(path):
    runs = mevid.load(path).assign(note="checked")
    mevid.save(runs, "runs.nc")
    xr.testing.assert_identical(mevid.load("runs.nc"), runs)
    assert mevid.verify("runs.nc") == []


@pytest.mark.parametrize("load", [mevid.load, xr.load_dataset])
def test_results_of_format_1_do_not_outlive_an_edit(load):
    runs = load(FORMAT_1 / "posterior.nc")
    mevid.save(runs.assign(log_prior=runs.log_prior - 3), "runs.nc")
    assert mevid.load("runs.nc").pooled_log_evidence == pytest.approx(-8, abs=0.02)


def another_source(name):
    if name == "tempered":
        smc_problem.run(99, 100).save_to_file("more.h5")
        return "more.h5"
    if name == "posterior":
        return write_chain("more.txt", gaussian_chain(99))
    return seeds("poly4")[0] if name == "least_squares_fx" else run(BOWL, 99, "more")


@every_archive
def test_format_1_takes_more_runs(path):
    shutil.copy(path, "runs.nc")
    cli("ingest", another_source(path.stem), "--append")
    cli("compute", "runs.nc")
    runs, original = mevid.load("runs.nc"), xr.load_dataset(path)
    assert runs.reduction_version.values.tolist() == [1] * original.sizes["run"] + [2]
    assert_holds(runs.sel(run=original.run), original, ["source_sha256", "source_path"])
    assert mevid.verify("runs.nc") == []


def test_what_format_1_left_to_the_name_of_the_program_still_holds():
    chains = xr.load_dataset(FORMAT_1 / "posterior.nc")

    def written_by(program):
        return chains.assign(source_format=("run", [program] * chains.sizes["run"]))

    with pytest.raises(mevid.MevidError, match="BEAST leaves the tree out"):
        mevid.compute(written_by("beast"))
    cobaya = mevid.compute(written_by("cobaya"), parameters="auto")
    assert cobaya.pooled_log_evidence == pytest.approx(-5, abs=0.02)


@pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
@pytest.mark.parametrize("load", [mevid.load, xr.load_dataset])
def test_a_users_variable_survives_when_mevid_takes_its_name(load):
    shutil.copy(FORMAT_1 / "posterior.nc", "old.nc")
    with netCDF4.Dataset("old.nc", "a") as file:
        file.createVariable("normalised", "f8", "run")[:] = 0.25
    mevid.save(mevid.compute(load("old.nc")), "new.nc")
    runs = mevid.load("new.nc")
    assert (runs.user_normalised == 0.25).all()
    assert not runs.normalised


def test_a_newer_format_is_refused_by_name(archive):
    with netCDF4.Dataset(archive, "a") as file:
        file.mevid_format = 3
    assert "format 3" in cli("show", archive, status=1).stderr
