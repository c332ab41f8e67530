"""The netCDF library is kept from doing harm."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import psutil
import pytest
import xarray as xr
from helpers import MEVID, cli

import mevid
from benchmarks import smc_problem
from mevid.support import netcdf


def run_script(code):
    """As a file without a main guard. Returns what it prints."""
    Path("script.py").write_text(code)
    env = {name: value for name, value in os.environ.items() if not name.startswith("HDF5")}
    done = subprocess.run(
        [sys.executable, "-W", "error::ResourceWarning", "script.py"],
        capture_output=True,
        text=True,
        timeout=120,
        env=env,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def make_endless(path):
    """HDF5 steps through its global heap by each object's size, so a size of 0 stops it moving."""
    content = bytearray(Path(path).read_bytes())
    start = content.index(b"GCOL") + 16
    content[start : start + 512] = bytes(512)
    Path(path).write_bytes(content)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def own_helpers():
    children = psutil.Process().children()
    return [c for c in children if not has_ended(c) and "netcdf.server" in " ".join(c.cmdline())]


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


@pytest.mark.filterwarnings("error::mevid.MevidWarning")
def test_byte_flips_are_reported_or_change_nothing(archive, poly3, monkeypatch):
    monkeypatch.setattr(netcdf, "_SECONDS", 1)
    content, rng = archive.read_bytes(), np.random.default_rng(1)
    reported = 0
    for place in rng.integers(len(content), size=30):
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        Path(f"{place}.nc").write_bytes(flipped)
        try:
            xr.testing.assert_identical(mevid.load(f"{place}.nc"), poly3)
        except mevid.MevidError, mevid.MevidWarning:
            reported += 1
    assert reported > 6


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


@pytest.mark.parametrize("name", ["back\\slash", "手 #mode=zarr"])
def test_any_name_of_a_folder_reaches_the_library(poly3, name):
    Path(name).mkdir()
    mevid.save(poly3, Path(name, "runs.nc"))
    xr.testing.assert_identical(mevid.load(Path(name, "runs.nc")), poly3)


def test_a_file_that_hangs_the_library_is_refused_and_the_next_is_read(archive, poly3, monkeypatch):
    monkeypatch.setattr(netcdf, "_SECONDS", 0.5)
    mevid.save(poly3, "good.nc")
    smc_problem.run(1, 50).save_to_file("result.h5")
    for function, path in [(mevid.load, archive), (mevid.ingest, "result.h5")]:
        make_endless(path)
        with pytest.raises(mevid.MevidError, match=r"is damaged.*hangs"):
            function(path)
    xr.testing.assert_identical(mevid.load("good.nc"), poly3)


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_command_can_be_stopped_while_the_library_hangs(archive, stop, status):
    make_endless(archive)
    # The limit on time grows with the file, so here it cannot be what ends the helper.
    os.truncate(archive, 1 << 32)
    job = subprocess.Popen([*MEVID, "compute", archive], stderr=subprocess.PIPE)
    (helper,) = wait_until(psutil.Process(job.pid).children)
    wait_until(lambda: helper.cpu_times().user > 0.4)
    job.send_signal(stop)
    assert job.communicate(timeout=60)[1] == b""
    assert job.returncode == status
    wait_until(lambda: has_ended(helper))
    # A lock that SIGKILL leaves is broken by the next writer.
    assert stop == signal.SIGKILL or os.listdir() == ["runs.nc"]


@pytest.mark.parametrize(
    ("end", "cause"), [(signal.SIGSEGV, "is damaged.*crashes"), (signal.SIGKILL, "lack of memory")]
)
def test_the_end_of_the_helper_is_reported_under_its_cause(archive, end, cause):
    with pytest.raises(mevid.MevidError, match=cause), netcdf.open_to_read(archive) as file:
        for helper in own_helpers():
            helper.send_signal(end)
        file.variables["log_z"][...]


def test_one_helper_serves_until_it_is_killed(archive, poly3):
    helpers = own_helpers()
    mevid.load(archive)
    assert own_helpers() == helpers != []
    for helper in helpers:
        helper.kill()
        wait_until(lambda helper=helper: has_ended(helper) and helper.num_threads() == 1)
    xr.testing.assert_identical(mevid.load(archive), poly3)


def test_failed_loads_leave_nothing_open(archive):
    Path("cut.nc").write_bytes(archive.read_bytes()[:5000])
    xr.Dataset({"x": 1}).to_netcdf("other.nc")
    mevid.load(archive)
    before = psutil.Process().num_fds(), len(own_helpers())
    for path in ["cut.nc", "other.nc"] * 2:
        with pytest.raises(mevid.MevidError):
            mevid.load(path)
    assert (psutil.Process().num_fds(), len(own_helpers())) == before


def test_the_callers_process_is_untouched_and_can_use_xarray_in_another_thread(archive):
    code = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
import xarray as xr
import mevid

before = dict(os.environ)
mevid.save(mevid.load("runs.nc"), "copy.nc")
print("netCDF4" in sys.modules, dict(os.environ) == before)

def ours(name):
    for _ in range(5):
        mevid.save(mevid.load("runs.nc"), name)
    return mevid.verify(name) == []

with ThreadPoolExecutor(2) as pool:
    jobs = [pool.submit(ours, name) for name in ("a.nc", "b.nc")]
    while not all(job.done() for job in jobs):
        xr.DataArray(xr.load_dataset("copy.nc").log_z.values).to_netcdf("theirs.nc")
print(*(job.result() for job in jobs))
"""
    assert run_script(code) == ["False", "True", "True", "True"]


def test_a_fork_made_while_a_file_is_open_has_a_helper_of_its_own(archive):
    code = """
import multiprocessing
import mevid
from mevid.support import netcdf

def ndata(path):
    return mevid.load(path).ndata.item()

ndata("runs.nc")
with netcdf.open_to_read("runs.nc") as file:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(*pool.map(ndata, ["runs.nc"] * 4))
    print(file.variables["ndata"][0], ndata("runs.nc"))
"""
    assert list(map(float, run_script(code))) == [40] * 6


def test_arrays_of_many_chunks_cross_whole_and_in_slices():
    values = np.random.default_rng(0).random((3, 100_001, 3))
    with netcdf.open_to_write("ours.nc") as file:
        file.add_variable("x", ("a", "b", "c"), values, {"units": "m"})
    np.testing.assert_array_equal(xr.load_dataset("ours.nc").x, values)
    with h5py.File("theirs.h5", "w") as file:
        group = file.create_group("inner")
        group.create_dataset("x", data=values, chunks=(2, 30_000, 1))
        group.attrs["steps"] = 7
    with netcdf.open_to_read("theirs.h5") as file:
        group = file.groups["inner"]
        assert (group.ncattrs(), group.getncattr("steps")) == (["steps"], 7)
        assert group.variables["x"].shape == values.shape
        np.testing.assert_array_equal(group.variables["x"][...], values)
        np.testing.assert_array_equal(group.variables["x"][1:, ::7, 2], values[1:, ::7, 2])


def test_a_sequince_result_whose_numbers_were_zeroed_is_refused():
    smc_problem.run(1, 50).save_to_file("result.h5")
    betas = []
    with h5py.File("result.h5", "a") as file:
        file.visit(lambda name: betas.append(name) if name.endswith("metadata/beta") else None)
        file[max(name for name in betas if "states/" in name)][...] = 0
    with pytest.raises(mevid.MevidError, match="damaged"):
        mevid.ingest("result.h5")
