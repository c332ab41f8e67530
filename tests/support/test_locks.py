"""An abandoned lock is broken, and a live job's never is."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mevid
from mevid.support import locks

LOCK = Path(".runs.nc.lock")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "_QUIET_WAIT_SECONDS", 1)
    monkeypatch.setattr(locks, "_LOCK_WAIT_SECONDS", 1)


def leave_lock(content, age=3600):
    LOCK.write_bytes(content)
    os.utime(LOCK, (time.time() - age,) * 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("content", [b"", b"123", bytes(20), b"\xff\xfe\nhost\n"])
def test_an_old_lock_that_names_no_job_is_broken(impatient, content):
    leave_lock(content)
    with locks.exclusively("runs.nc"):
        assert LOCK.read_text().split()[0] == str(os.getpid())
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("content", "age"),
    [(f"{os.getpid()}\n{socket.gethostname()}\n", 3600), ("1\nanother-host\n", 3600), ("", 0)],
    ids=["a slow job here", "a job elsewhere", "a job about to sign"],
)
def test_a_lock_that_may_be_a_live_jobs_stays(impatient, content, age):
    leave_lock(content.encode(), age)
    with (
        pytest.warns(mevid.MevidWarning, match="waiting"),
        pytest.raises(mevid.MevidError, match="another job"),
        locks.exclusively("runs.nc"),
    ):
        pass
    assert LOCK.read_text() == content


def test_jobs_that_all_find_the_abandoned_lock_still_take_turns():
    count = Path("count")
    count.write_text("0")
    leave_lock(b"")

    def add_one(_):
        with locks.exclusively("runs.nc"):
            before = int(count.read_text())
            time.sleep(0.01)
            count.write_text(str(before + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(8)))
    assert count.read_text() == "8"
    assert os.listdir() == ["count"]
