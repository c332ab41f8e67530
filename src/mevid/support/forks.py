"""Copies of this process, which have its modules without the cost of importing them again."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from typing import IO

from mevid.support.spelling import IS_COMMAND


def can_fork() -> bool:
    """A copy inherits the locks that other threads hold, and a caller's threads are unknown.

    The command's only daemon thread draws the progress bar, and a copy prints nothing.
    """
    is_alone = sum(not thread.daemon for thread in threading.enumerate()) == 1
    return sys.platform == "linux" and IS_COMMAND.get() and is_alone


class Fork:
    """A copy that runs `serve(requests, replies)`, with as much of `Popen` as its users need."""

    def __init__(self, serve: Callable[[IO[bytes], IO[bytes]], object]) -> None:
        (requests, to_child), (from_child, replies) = os.pipe(), os.pipe()
        self.returncode: int | None = None
        # Python warns of any other thread, which `can_fork` has considered.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self.pid = os.fork()
        if not self.pid:
            try:
                # What Ctrl-C means is for the parent to decide.
                for stop in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(stop, signal.SIG_IGN)
                sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
                os.close(to_child)
                os.close(from_child)
                serve(open(requests, "rb"), open(replies, "wb"))  # noqa: SIM115
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        self.stdin, self.stdout = open(to_child, "wb"), open(from_child, "rb")  # noqa: SIM115
        # Two threads can end the process at once, and only one can collect its status.
        self._waiting = threading.Lock()

    def poll(self) -> int | None:
        with self._waiting:
            if self.returncode is None:
                pid, status = os.waitpid(self.pid, os.WNOHANG)
                self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode

    def wait(self) -> int:
        with self._waiting:
            if self.returncode is None:
                self.returncode = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.returncode

    def kill(self) -> None:
        with self._waiting:
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)
