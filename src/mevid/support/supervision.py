"""Running the user's command so that nothing of it outlives this process, however that ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# A killed process can stop nothing, but its end closes a pipe. This watchdog waits for that, asks
# the command's process group to stop, so that mpiexec can stop its ranks, and then insists.
_WATCHDOG = """
import os, signal, sys, time
group = int(sys.stdin.read())
os.killpg(group, signal.SIGTERM)
for _ in range(100):
    time.sleep(0.05)
    os.killpg(group, 0)
os.killpg(group, signal.SIGKILL)
"""


def run_supervised(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], log: Path
) -> int:
    """Run the command in `folder`, with no shell and with its output in `log`. Gives its status."""
    quiet = subprocess.DEVNULL
    launch = [sys.executable, "-I", "-S", "-c", _WATCHDOG]
    watchdog = subprocess.Popen(
        launch, bufsize=0, stdin=subprocess.PIPE, stderr=quiet, start_new_session=True
    )
    with watchdog, log.open("wb") as output:
        assert watchdog.stdin
        command = subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=quiet,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            watchdog.stdin.write(str(command.pid).encode())
            return command.wait()
        finally:
            watchdog.stdin.close()
            command.wait()


def describe_status(status: int) -> str:
    if status >= 0:
        return f"ended with exit status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"


def last_lines(log: Path, count: int = 15, most_bytes: int = 4000) -> list[str]:
    with log.open("rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - most_bytes, 0))
        lines = file.read().decode(errors="replace").splitlines()
    return [line for line in lines if line.strip()][-count:]
