"""The archive loses nothing."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import DATA, EXAMPLES, MEVID, cli, seeds

import mevid
from benchmarks import inputs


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


@pytest.mark.parametrize(
    "path", sorted((DATA / "format1").glob("*.nc")), ids=lambda path: path.stem
)
def test_archives_of_format_1_open_whole(path):
    """Never regenerate these files: every release must open them."""
    recorded = json.loads(path.with_suffix(".json").read_text())
    runs = mevid.load(path)
    assert sorted(runs.variables) == recorded["variables"]
    assert runs.pooled_log_evidence == recorded["pooled_log_evidence"]
    assert mevid.verify(path) == []
    assert abs(mevid.summarize(runs)["log_evidence"] - recorded["exact"]) < 4 * runs.pooled_error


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


@pytest.mark.parametrize(
    "pair", ["history=x", "Kind=x", "content_sha256=0", "_FillValue=1", "a/b=1"]
)
def test_attr_cannot_overwrite_provenance(pair):
    assert "--attr" in cli("ingest", seeds("poly3")[0], "--attr", pair, status=1).stderr


def test_append_keeps_labels_and_leaves_nothing_stale(archive):
    label = "とても長い名前の実験" * 5
    shutil.copytree(EXAMPLES / "poly4/seed2", label)
    cli("ingest", f"{label}/fx.txt", seeds("poly4")[0], "--append", "--run-attr", "node=b")
    runs = mevid.load(archive)
    assert runs.run.values.tolist() == ["seed1", "seed2", "seed3", "seed4", label, "poly4/seed1"]
    assert runs.node.values.tolist() == [""] * 4 + ["b"] * 2
    assert not [name for name in runs if "evidence" in name or "pooled" in name]
    cli("compute", archive)
    assert mevid.load(archive).run_count[0] == 6


def test_an_archive_is_not_replaced_unasked(archive):
    before = archive.read_bytes()
    assert "--force" in cli("ingest", seeds("poly4")[0], status=1).stderr
    cli("ingest", seeds("poly4")[0], "-o", "other.nc")
    assert "would be lost" in cli("compute", "other.nc", "-n", 40, "-o", archive, status=1).stderr
    assert archive.read_bytes() == before


def test_jobs_that_append_at_once_all_land():
    paths = [*seeds("poly3"), *seeds("poly4")]
    jobs = [subprocess.Popen([*MEVID, "ingest", path, "--append"]) for path in paths]
    assert [job.wait() for job in jobs] == [0] * 8
    assert sorted(mevid.load("runs.nc").source_path.values) == list(map(str, paths))
    assert os.listdir() == ["runs.nc"]


def test_one_run_never_counts_twice():
    shutil.copytree(EXAMPLES / "bowl", "bowl")
    Path("bowl/output/fx.txt").rename("copy.txt")
    for name in ("result.txt", "trial.txt"):
        os.truncate(f"bowl/output/0/{name}", 100_000)
    cli("ingest", "bowl", "--run-attr", "node=a")
    assert mevid.load("runs.nc").unfinished.item()
    formats = []
    for path in ("copy.txt", "copy.txt", EXAMPLES / "bowl", "copy.txt", "bowl"):
        assert "counts once" in cli("ingest", path, "--append").stderr
        runs = mevid.load("runs.nc")
        assert (runs.run.item(), runs.node.item(), runs.sizes["tstep"]) == ("bowl", "a", 11)
        formats.append(runs.source_format.item())
    assert formats == ["odatse-fx"] * 2 + ["odatse-folder"] * 3


def test_killed_at_any_moment_the_old_archive_stays_whole():
    mevid.save(mevid.compute(mevid.ingest(inputs.fx_files("runs", 300)), 40), "runs.nc")
    for delay in (0, 0.002, 0.005, 0.01, 0.02):
        job = subprocess.Popen(
            [*MEVID, "compute", "runs.nc", "-n", "41"], stdout=subprocess.DEVNULL
        )
        while job.poll() is None and not list(Path().glob(".mevid-*")):
            time.sleep(0.001)
        time.sleep(delay)
        job.kill()
        job.wait()
        assert mevid.verify("runs.nc") == []
        for leftover in Path().glob(".mevid-*"):
            leftover.unlink()
    cli("compute", "runs.nc", "-n", 42)


@pytest.mark.parametrize("room", [100, 20_000, 90_000])
def test_a_full_disk_leaves_the_old_archive_whole(archive, room):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = archive.read_bytes()
    assert (
        "cannot write" in cli("compute", archive, "-n", 41, status=1, preexec_fn=fill_disk).stderr
    )
    assert archive.read_bytes() == before
    assert os.listdir() == ["runs.nc"]


def test_link_and_permissions_survive_and_an_open_archive_can_be_recomputed(archive):
    archive.chmod(0o640)
    Path("link.nc").symlink_to(archive)
    with xr.open_dataset(archive) as in_notebook:
        cli("compute", "link.nc", "-n", 41)
        assert in_notebook.ndata.item() == 40
        assert mevid.load(archive).ndata.item() == 41
    assert Path("link.nc").is_symlink()
    assert archive.stat().st_mode & 0o777 == 0o640


def test_reading_needs_no_lock_and_writes_nothing(archive):
    import fcntl

    archive.parent.chmod(0o555)
    before = archive.parent.stat().st_mtime_ns
    with archive.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert (
            "seed1"
            in cli("show", archive, env=os.environ | {"HDF5_USE_FILE_LOCKING": "TRUE"}).stdout
        )
    assert archive.parent.stat().st_mtime_ns == before
    archive.parent.chmod(0o755)


def test_byte_flips_are_reported_or_change_nothing(archive, poly3):
    content, rng = archive.read_bytes(), np.random.default_rng(1)
    reported = 0
    for place in rng.integers(len(content), size=50):
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        Path(f"{place}.nc").write_bytes(flipped)
        status = cli("verify", f"{place}.nc", status=None).returncode
        assert status in (0, 1)
        reported += status
        if not status:
            xr.testing.assert_identical(mevid.load(f"{place}.nc"), poly3)
    assert reported > 10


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
    wrong = poly3.assign(pooled_log_evidence=poly3.pooled_log_evidence + 1)
    mevid.save(wrong, "runs.nc")
    assert mevid.verify("runs.nc") == ["pooled_log_evidence differs from what recomputing gives"]
    mevid.save(wrong.assign(estimator_version=0), "runs.nc")
    assert mevid.verify("runs.nc") == []
    mevid.save(wrong.assign(estimator_version=0, log_evidence=poly3.log_evidence + 1e-5), "runs.nc")
    assert mevid.verify("runs.nc") == ["log_evidence differs from what recomputing gives"]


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


def test_a_newer_format_is_refused_by_name(archive):
    with netCDF4.Dataset(archive, "a") as file:
        file.mevid_format = 2
    assert "format 2" in cli("show", archive, status=1).stderr


def test_an_archive_that_declares_too_much_is_refused(archive):
    with netCDF4.Dataset(archive, "a") as file:
        file.createDimension("vast", 1 << 30)
        file.createVariable("bomb", "f8", "vast", compression="zlib")
    assert "limit" in cli("show", archive, status=1).stderr


def test_a_path_is_never_taken_for_a_url(poly3):
    Path("http:/localhost").mkdir(parents=True)
    mevid.save(poly3, "http://localhost/runs.nc")
    assert Path("http:/localhost/runs.nc").is_file()
    xr.testing.assert_identical(mevid.load("http://localhost/runs.nc"), poly3)


def test_text_and_other_results_do_not_replace_an_archive(archive):
    before = archive.read_bytes()
    cli("ingest", *seeds("poly3"), "-o", "plain.nc")
    cli("compute", "plain.nc", "-n", 40)
    for arguments in (
        ["export", "plain.nc", "-o"],
        ["compute", "plain.nc", "-o"],
        ["evidence", "-n", 40, *seeds("poly3"), "-f"],
    ):
        assert "would be lost" in cli(*arguments, archive, status=1).stderr
    assert archive.read_bytes() == before


def test_a_selected_runs_metadata_stays_its_own():
    first = mevid.ingest(seeds("poly3")[:2], run_attrs={"host": "a"}).sel(run="seed1")
    assert mevid.ingest(seeds("poly3")[2], append_to=first).host.values.tolist() == ["a", ""]


def test_a_copy_with_fewer_digits_is_not_pooled_twice(poly3):
    np.savetxt("copy.txt", np.loadtxt(seeds("poly3")[0]), fmt="%.8g")
    result = mevid.compute(mevid.ingest([*seeds("poly3"), "copy.txt"]), 40)
    assert result.pooled_log_evidence == pytest.approx(poly3.pooled_log_evidence.item(), abs=1e-6)
    assert "repeats another" in result.pooled_warnings.item()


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


@pytest.mark.parametrize("offset", [8, 25, 73])
def test_damage_to_hdf5s_unchecked_heap_does_not_crash_verify(archive, offset):
    content = bytearray(archive.read_bytes())
    content[content.index(b"GCOL") + offset] ^= 0xFF
    archive.write_bytes(content)
    done = cli("verify", archive, status=None)
    assert (done.returncode, "damaged" in done.stderr) in [(1, True), (0, False)]
