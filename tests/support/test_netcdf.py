"""The netCDF library is kept from doing harm."""

import os
from pathlib import Path

import netCDF4
import numpy as np
import pytest
import xarray as xr
from helpers import cli

import mevid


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


@pytest.mark.parametrize("offset", [8, 25, 73])
def test_damage_to_hdf5s_unchecked_heap_does_not_crash_verify(archive, offset):
    content = bytearray(archive.read_bytes())
    content[content.index(b"GCOL") + offset] ^= 0xFF
    archive.write_bytes(content)
    done = cli("verify", archive, status=None)
    assert (done.returncode, "damaged" in done.stderr) in [(1, True), (0, False)]
