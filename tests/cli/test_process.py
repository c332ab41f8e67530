"""The command as a process: signals, the terminal, and what it imports."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLES, MEVID, cli, seeds

import mevid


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
        (["show", "--help"], {"numpy"}),
        (
            ["evidence", "--no-plot", "-n", "40", *seeds("poly3")],
            {"click", "matplotlib", "netCDF4", "mevid.support.netcdf.helper"},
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


def in_shell(redirection, *arguments):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *MEVID, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_plot_needs_no_backend(archive):
    cli("plot", archive, env=os.environ | {"MPLBACKEND": "inline_of_another_python"})
    assert Path("model_evidence.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "redirection", [">&-", "2>&-", "<&- >&- 2>&-", ">/dev/full", ">/dev/full 2>&1"]
)
def test_work_is_done_though_nothing_can_be_printed(archive, redirection):
    done = in_shell(redirection, "compute", archive, "-n", 41)
    assert done.returncode == 0, done.stderr
    assert mevid.load(archive).ndata.item() == 41
    assert mevid.verify(archive) == []


@pytest.mark.parametrize(
    ("redirection", "arguments", "message"),
    [
        (">&-", ["show", "runs.nc"], "standard output: it is closed"),
        (">&-", ["--help"], "standard output: it is closed"),
        (">&-", ["export", "runs.nc", "-o", "/dev/stdout"], "cannot write"),
        (">/dev/full", ["export", "runs.nc", "-o", "-"], "standard output: No space"),
        ("<&-", ["ingest", "--from-list", "-", "-o", "new.nc"], "cannot read the list"),
    ],
)
def test_work_that_needs_a_missing_stream_ends_with_one_message(
    archive, redirection, arguments, message
):
    done = in_shell(redirection, *arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("mevid: error:")
    assert message in line


def test_an_error_never_goes_to_standard_output():
    done = in_shell("2>&-", "show", "missing.nc")
    assert (done.returncode, done.stdout) == (1, "")


def test_an_interrupt_that_python_drops_is_not_lost():
    program = """
import signal, time
from mevid import cli

class Interrupted:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

cli._dispatch = lambda _: (Interrupted().__class__, time.sleep(30))
cli.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
