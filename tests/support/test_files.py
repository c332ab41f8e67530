"""Writes are atomic, and writers take turns."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
import xarray as xr
from helpers import MEVID, cli, seeds

import mevid
from benchmarks import inputs


def test_jobs_that_append_at_once_all_land():
    paths = [*seeds("poly3"), *seeds("poly4")]
    jobs = [subprocess.Popen([*MEVID, "ingest", path, "--append"]) for path in paths]
    assert [job.wait() for job in jobs] == [0] * 8
    assert sorted(mevid.load("runs.nc").source_path.values) == list(map(str, paths))
    assert os.listdir() == ["runs.nc"]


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
