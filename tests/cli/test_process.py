"""The command as a process: signals, the terminal, and what it imports."""

import os
import pty
import signal
import subprocess
import sys

import pytest
from helpers import EXAMPLES, MEVID, cli, seeds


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
