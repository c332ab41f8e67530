"""Many runs, several workers, and a cluster."""

import os
import signal
import subprocess
import time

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
