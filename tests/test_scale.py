"""Many runs, large logs, several workers, a cluster, and Ctrl-C."""

import os
import pty
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import xarray as xr
from support import EXAMPLES, MEVID, cli, seeds

import mevid
from benchmarks import inputs


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("folders")
    return [inputs.run_folder(root / f"seed{seed}", 10, seed) for seed in range(6)]


def test_a_log_of_many_blocks_gives_the_exact_answer_with_any_number_of_workers():
    folder = inputs.run_folder("run", 80, ranks=1)
    alone, together = (
        mevid.compute(mevid.ingest(folder, jobs=jobs), 40, jobs=jobs) for jobs in (1, 3)
    )
    xr.testing.assert_equal(alone, together)
    beta = alone.pooled_beta.item()
    exact = inputs.exact_log_z(beta) + 20 * np.log(beta / np.pi)
    assert abs(alone.pooled_log_evidence - exact) < 4 * alone.pooled_error < 0.01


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


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", [["ingest"], ["evidence", "-n", "12"]])
def test_an_interrupt_stops_at_once_and_leaves_nothing(command, stop):
    os.mkfifo("slow")
    job = subprocess.Popen([*MEVID, *command, "slow"], stderr=subprocess.PIPE)
    # Opening returns once mevid is reading, and it can then never finish.
    with open("slow", "w"):
        job.send_signal(stop)
        assert b"Traceback" not in job.communicate(timeout=30)[1]
    assert job.returncode != 0
    assert os.listdir() == ["slow"]


def test_progress_shows_on_a_terminal_only():
    assert cli("ingest", EXAMPLES / "bowl").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(
        [*MEVID, "ingest", EXAMPLES / "bowl", "--force"],
        stderr=terminal,
        check=True,
        env=os.environ | {"TERM": "xterm"},
    )
    assert b"Reading" in os.read(screen, 10_000)


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], {"numpy"}),
        (
            ["evidence", "--no-plot", "-n", "40", *seeds("poly3")],
            {"typer", "matplotlib", "netCDF4"},
        ),
        (["ingest", EXAMPLES / "bowl"], {"matplotlib", "h5py"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, spared):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mevid", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "mevid" in imported
    assert not imported & (spared | {"xarray", "pandas", "scipy"})


def test_many_ranks_with_few_walkers_each(monkeypatch):
    monkeypatch.setattr("mevid.readers.odatse.proposals._BATCH_POINTS", 2000)
    folder = inputs.run_folder("run", 0, ranks=60, temperatures=30, steps=8)
    result = mevid.compute(mevid.ingest(folder), 40)
    beta = result.pooled_beta.item()
    exact = inputs.exact_log_z(beta) + 20 * np.log(beta / np.pi)
    assert abs(result.pooled_log_evidence - exact) < 4 * result.pooled_error < 0.05
