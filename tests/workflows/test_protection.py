"""No output takes the place of something that the user needs."""

import os
import shutil
from pathlib import Path

import netCDF4
import pytest
import xarray as xr
from helpers import EXAMPLES, cli, seeds

import mevid
from benchmarks import smc_problem

EVIDENCE = ["evidence", "--no-plot", "-n", 40, *seeds("poly3")]
FILES = {
    "sequince": lambda path: smc_problem.run(1, 50).save_to_file(path),
    "netCDF-4": lambda path: xr.Dataset({"a": 1}).to_netcdf(path),
    "netCDF-3": lambda path: xr.Dataset({"a": 1}).to_netcdf(path, format="NETCDF3_CLASSIC"),
    "fx.txt": lambda path: shutil.copy(seeds("poly4")[0], path),
    "chain": lambda path: shutil.copy(EXAMPLES / "chains/centred.txt", path),
}


@pytest.mark.parametrize("sort", FILES)
def test_other_data_are_not_replaced(sort, archive, poly3):
    FILES[sort]("mine.png")
    before = Path("mine.png").read_bytes()
    for arguments in (["compute", archive, "-o"], [*EVIDENCE, "--archive"], [*EVIDENCE, "-f"]):
        assert "would be lost" in cli(*arguments, "mine.png", status=1).stderr
    for write in (mevid.save, mevid.export, mevid.plot):
        with pytest.raises(mevid.MevidError, match="would be lost"):
            write(poly3, "mine.png")
    assert Path("mine.png").read_bytes() == before
    assert sorted(os.listdir()) == ["mine.png", "runs.nc"]


def test_force_lets_an_archive_replace_another_file(archive, poly3):
    for name in "abc":
        Path(name).write_text("notes")
    cli("compute", archive, "-o", "a", "--force")
    cli(*EVIDENCE, "--archive", "b", "--force")
    mevid.save(poly3, "c", force=True)
    Path("d").touch()
    mevid.save(poly3, "d")
    assert [mevid.load(name).sizes["run"] for name in "abcd"] == [4] * 4


def test_an_archive_is_not_replaced_unasked(archive):
    before = archive.read_bytes()
    assert "--force" in cli("ingest", seeds("poly4")[0], status=1).stderr
    cli("ingest", *seeds("poly3"), "-o", "plain.nc")
    cli("compute", "plain.nc", "-n", 40)
    cli("ingest", seeds("poly4")[0], "-o", "other.nc")
    for arguments in (
        ["compute", "other.nc", "-n", 40, "-o"],
        ["compute", "plain.nc", "-o"],
        ["export", "plain.nc", "-o"],
        [*EVIDENCE, "-f"],
    ):
        assert "would be lost" in cli(*arguments, archive, status=1).stderr
    assert archive.read_bytes() == before


def test_a_read_only_file_is_never_replaced(archive, poly3):
    Path("text.txt").write_text("results")
    for path in (archive, Path("text.txt")):
        path.chmod(0o444)
    before = archive.read_bytes()
    for arguments in (
        ["compute", archive, "-n", 41],
        ["ingest", seeds("poly4")[0], "--force"],
        ["ingest", seeds("poly4")[0], "--append"],
        ["export", archive, "-o", "text.txt"],
    ):
        assert "read-only" in cli(*arguments, status=1).stderr
    with pytest.raises(mevid.MevidError, match="read-only"):
        mevid.save(poly3, archive, force=True)
    assert (archive.read_bytes(), Path("text.txt").read_text()) == (before, "results")


def test_no_file_is_named_after_standard_output(archive, poly3):
    for arguments in (
        ["ingest", seeds("poly3")[0], "-o"],
        ["compute", archive, "-o"],
        ["plot", archive, "-o"],
        ["compare", f"a={archive}", f"b={archive}", "-o"],
        [*EVIDENCE, "--archive"],
        ["evidence", "-n", 40, seeds("poly3")[0], "-o"],
    ):
        assert "standard output" in cli(*arguments, "-", status=1).stderr
    with pytest.raises(mevid.MevidError, match="standard output"):
        mevid.save(poly3, "-")
    assert os.listdir() == ["runs.nc"]


@pytest.mark.parametrize("load", [mevid.load, xr.load_dataset])
@pytest.mark.parametrize("edit", [lambda ds: ds.assign(hours=2.0), xr.Dataset.drop_encoding])
def test_saving_does_not_erase_a_run_that_was_appended_meanwhile(archive, load, edit):
    mine = mevid.compute(edit(load(archive)), 41)
    cli("ingest", seeds("poly4")[0], "--append")
    with pytest.raises(mevid.MevidError, match=r"poly4/seed1 would be lost.*force=True"):
        mevid.save(mine, archive)
    assert mevid.load(archive).sizes["run"] == 5


@pytest.mark.parametrize("load", [mevid.load, xr.load_dataset])
def test_saving_does_not_erase_a_variable_that_was_saved_meanwhile(archive, load):
    mine, theirs = load(archive), load(archive)
    mevid.save(theirs.assign(hours=2.0), archive)
    with pytest.raises(mevid.MevidError, match="hours would be lost"):
        mevid.save(mine.assign(cost=3.0), archive)


def test_saving_does_not_erase_a_group(archive, poly3):
    with netCDF4.Dataset(archive, "a") as file:
        file.createGroup("spectra")
    with pytest.raises(mevid.MevidError, match="spectra"):
        mevid.save(poly3, archive)


def test_saving_on_purpose_still_replaces_an_archive(archive):
    runs = mevid.load(archive)
    mevid.save(runs.sel(run=["seed1"]), archive)
    for label in ("seed2", "seed3"):
        mevid.save(mevid.compute(runs.sel(run=[label])), "one.nc")
    assert [mevid.load(path).run.item() for path in (archive, "one.nc")] == ["seed1", "seed3"]
    mevid.save(mevid.ingest(seeds("poly2")), archive)
    assert "poly2" in mevid.load(archive).source_path[0].item()
