"""A file that the system cannot read or write ends the ingest, under its own name and cause."""

import builtins
import errno
import io
import os
import resource
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, EXAMPLES

import mevid
from benchmarks.odatse_problems import BOWL, run
from mevid.support.spool import Spool

FILES = ["input.toml", "output/fx.txt", "output/2/result.txt", "output/2/trial.txt"]


@pytest.fixture
def four_ranks():
    return Path(shutil.copytree(DATA / "odatse/pamc_mpi4", "run"))


@pytest.fixture
def scratch(monkeypatch):
    """A scratch folder that even a small run needs."""
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", "scratch")
    monkeypatch.setattr("mevid.support.spool._IN_MEMORY_BYTES", 1)
    return Path("scratch")


def failure(error_number):
    def fail(*_):
        raise OSError(error_number, os.strerror(error_number))

    return fail


def assert_refused(given, name, cause):
    with pytest.raises(mevid.MevidError) as caught:
        mevid.ingest(given)
    assert name in str(caught.value)
    assert cause in str(caught.value)
    assert "rank" not in str(caught.value).replace(os.getcwd(), "")


@pytest.mark.parametrize("given", ["run", "run/output"])
@pytest.mark.parametrize("name", [*FILES, "output/2", "output/3"])
def test_a_link_that_leads_nowhere(four_ranks, given, name):
    (four_ranks / name).rename("moved")
    (four_ranks / name).symlink_to("purged")
    assert_refused(given, f"run/{name}:", "is a link to purged, which does not exist")


def test_an_output_folder_that_is_a_link_to_nowhere(four_ranks):
    shutil.rmtree("run/output")
    Path("run/output").symlink_to("purged")
    assert_refused("run", "run/output:", "is a link to purged")


@pytest.mark.parametrize("name", FILES)
def test_a_link_to_itself(four_ranks, name):
    (four_ranks / name).unlink()
    (four_ranks / name).symlink_to(Path(name).name)
    assert_refused("run", f"run/{name}:", os.strerror(errno.ELOOP))


@pytest.mark.parametrize("name", FILES)
def test_a_folder_in_place_of_a_file(four_ranks, name):
    (four_ranks / name).unlink()
    (four_ranks / name).mkdir()
    assert_refused("run", f"run/{name}:", os.strerror(errno.EISDIR))


@pytest.mark.parametrize("name", ["", "output"])
def test_a_folder_that_cannot_be_listed(four_ranks, monkeypatch, name):
    listdir = os.listdir

    def refusing(path):
        return (failure(errno.EACCES) if (four_ranks / name).samefile(path) else listdir)(path)

    monkeypatch.setattr(os, "listdir", refusing)
    assert_refused("run/output", f"{four_ranks / name}:", os.strerror(errno.EACCES))


@pytest.mark.parametrize("name", ["result.txt", "trial.txt"])
def test_an_error_in_the_middle_of_a_log(monkeypatch, name):
    class Failing(io.FileIO):
        def read(self, size):
            return (failure(errno.EIO) if self.tell() else super().read)(min(size, 1 << 16))

    def opening(path, *arguments, real=open, **options):
        return Failing(path) if str(path).endswith(name) else real(path, *arguments, **options)

    monkeypatch.setattr(builtins, "open", opening)
    assert_refused(EXAMPLES / "bowl", f"0/{name}:", os.strerror(errno.EIO))


def test_a_mesh_may_be_absent_but_not_unreadable():
    Path("run").mkdir()
    Path("run/mesh.txt").write_text("".join(f"{i} {i / 10} 0.0\n" for i in range(20)))
    run(BOWL, 1, "run", param={"mesh_path": "mesh.txt", "radius": 0.25})
    os.remove("run/mesh.txt")
    assert "mesh.txt is missing" in mevid.ingest("run").source_notes.item()
    Path("run/mesh.txt").symlink_to("purged")
    assert_refused("run", "run/mesh.txt:", "is a link to purged")


def test_an_editors_lock_and_a_folder_named_like_settings_are_no_files_of_the_run(four_ranks):
    Path("run/.#input.toml").symlink_to("someone.1234")
    Path("run/old.toml").mkdir()
    assert mevid.ingest("run").prior_volume == 16


@pytest.mark.parametrize("room", [0, 5000, 50_000])
def test_a_full_scratch_folder(four_ranks, scratch, room):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        assert_refused("run", "scratch (set by TMPDIR)", os.strerror(errno.EFBIG))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_scratch_folder_that_is_gone(four_ranks, scratch):
    scratch.rmdir()
    assert_refused("run", "scratch (set by TMPDIR)", os.strerror(errno.ENOENT))


@pytest.mark.parametrize("call", ["write", "flush", "seek", "readinto", "close"])
def test_any_failure_of_the_scratch_file(four_ranks, scratch, monkeypatch, call):
    real = getattr(tempfile.SpooledTemporaryFile, call)

    def failing(*arguments):
        real(*arguments)
        failure(errno.EIO)()

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, call, failing)
    assert_refused("run", "scratch (set by TMPDIR)", os.strerror(errno.EIO))


def test_a_scratch_file_that_lost_its_end(scratch):
    with Spool() as spool:
        piece = spool.put(np.ones((10, 2)))
        with pytest.raises(mevid.MevidError, match="cut short"):
            spool.get([piece._replace(rows=11)])
