"""Many runs, several workers, and a cluster."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from helpers import MEVID, cli

import mevid
from benchmarks import inputs


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    return [inputs.run_folder(root / f"seed{seed}", 10, seed) for seed in range(6)]


def test_many_files_with_any_number_of_workers_and_from_a_list():
    paths = inputs.fx_files("runs", 1200)
    alone = mevid.compute(mevid.ingest(paths, jobs=1), 40, jobs=1)
    cli("ingest", "--from-list", "-", "--jobs", 3, input="".join(f"{path}\r\n" for path in paths))
    cli("compute", "runs.nc", "-n", 40, "--jobs", 3)
    xr.testing.assert_equal(mevid.load("runs.nc"), alone)
    np.testing.assert_array_equal(alone.log_z[1100], np.loadtxt(paths[1100])[:, 4])


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdin")
def test_standard_input_among_many_files_is_not_left_to_a_worker():
    first, *others = inputs.fx_files("runs", 2100, rows=5)
    script = "import sys, mevid\nprint(mevid.ingest(sys.argv[1:], jobs=2).log_z[0, -1].item())"
    command = [sys.executable, "-c", script, "/dev/stdin", *others]
    printed = subprocess.check_output(command, input=first.read_bytes(), timeout=100)
    assert float(printed) == np.loadtxt(first)[-1, 4]


def test_a_real_scheduler_gives_the_same_dataset_though_a_worker_is_killed(folders):
    from distributed import Client, LocalCluster

    local = mevid.ingest(folders)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        xr.testing.assert_equal(mevid.ingest(folders, executor=client.get_executor()), local)
        pids = client.run(os.getpid)
        job = subprocess.Popen(
            [*MEVID, "ingest", *folders, "--scheduler", cluster.scheduler_address]
        )
        while not (
            busy := [worker for worker, tasks in client.processing().items() if len(tasks) > 1]
        ):
            assert job.poll() is None
            time.sleep(0.01)
        os.kill(pids[busy[0]], signal.SIGKILL)
        assert job.wait(120) == 0
    xr.testing.assert_equal(mevid.load("runs.nc"), local)


@pytest.fixture(scope="module")
def small_folders(tmp_path_factory):
    """Enough of them to be read by worker processes."""
    root = tmp_path_factory.mktemp("small")
    shape = {"megabytes": 0.2, "ranks": 1, "temperatures": 6, "steps": 5}
    return [inputs.run_folder(root / f"seed{seed}", seed=seed, **shape) for seed in range(32)]


def test_worker_processes_give_the_same_dataset(small_folders):
    paths = [*small_folders, inputs.fx_files("runs", 1)[0]]
    alone = mevid.ingest(paths, jobs=1)
    xr.testing.assert_equal(mevid.ingest(paths, jobs=2), alone)
    cli("ingest", *paths, "-j", 2)
    xr.testing.assert_equal(mevid.load("runs.nc"), alone)


def test_worker_processes_give_the_same_errors(small_folders):
    os.mkdir("empty")
    alone, shared = (
        cli("ingest", *small_folders, "empty", "missing", "-j", jobs, status=1).stderr
        for jobs in (1, 2)
    )
    assert "2 of 34 paths cannot be read" in shared
    assert shared == alone


def test_a_script_without_a_main_guard_runs_once(small_folders):
    script = "import sys, mevid\nprint('begun')\nprint(mevid.ingest(sys.argv[1:], jobs=2).run.size)"
    Path("script.py").write_text(script)
    printed = subprocess.check_output([sys.executable, "script.py", *small_folders], text=True)
    assert printed.split() == ["begun", "32"]


def _with_workers(folders):
    """The command once it has started its two workers, and their process ids."""
    job = subprocess.Popen(
        [*MEVID, "ingest", *folders * 100, "-j2"], stderr=subprocess.PIPE, text=True
    )
    while True:
        assert job.poll() is None
        children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        # The first child is the helper for netCDF files.
        workers = [int(pid) for pid in children[1:]]
        if len(workers) == 2:
            return job, workers
        time.sleep(0.1)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_workers_whatever_they_do(small_folders, stop):
    job, workers = _with_workers(small_folders)
    os.kill(workers[0], signal.SIGSTOP)
    job.send_signal(stop)
    assert (job.communicate(timeout=60)[1], job.returncode) == ("", 130)
    assert not os.path.exists(f"/proc/{workers[0]}")
    assert os.listdir() == []


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_killed_worker_gives_a_message(small_folders):
    job, workers = _with_workers(small_folders)
    os.kill(workers[1], signal.SIGKILL)
    message = job.communicate(timeout=60)[1]
    assert message.startswith("mevid: error: a worker process was killed by signal 9")
    assert job.returncode == 1
    assert os.listdir() == []
