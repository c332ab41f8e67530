"""The process in which the netCDF library runs: starting it, calling it and ending it.

Requests and replies are pickles in a pair of pipes. Protocol 5 moves an array's bytes as they are.
"""

import atexit
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from mevid.support.errors import MevidError
from mevid.support.forks import Fork, can_fork
from mevid.support.interpreter import start_interpreter

# Enough to keep both processes busy, and too few for the small messages to fill their pipe.
_REQUESTS_AHEAD = 4


class LibraryError(Exception):
    """The netCDF library reported an error, crashed or hung."""


class Helper:
    """A process that has at most one file open. `call` runs a method of `server.Session` there."""

    def __init__(self, process: Any) -> None:
        self.process = process
        self.seconds: float | None = None
        """The processor time that one request may take."""
        self.is_sound = True
        """Whether every request has had its reply, and the library has never failed."""
        _all.append(self)

    def call(self, method: str, *arguments: Any) -> Any:
        (result,) = self.call_each(method, [arguments])
        return result

    def call_each(self, method: str, calls: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """The results in order. The helper works ahead while the caller deals with each."""
        if not self.is_sound:
            raise LibraryError("the netCDF library has failed on it")
        self.is_sound, waiting = False, 0
        for arguments in calls:
            # If the process has ended, the missing reply will tell.
            with suppress(BrokenPipeError):
                pickle.dump((method, arguments, self.seconds), self.process.stdin, protocol=5)
                self.process.stdin.flush()
            if waiting < _REQUESTS_AHEAD:
                waiting += 1
            else:
                yield self._reply()
        for _ in range(waiting):
            yield self._reply()
        self.is_sound = True

    def _reply(self) -> Any:
        try:
            result, error = pickle.load(self.process.stdout)
        except EOFError, pickle.UnpicklingError:
            raise _cause_of_exit(self.stop(grace=True)) from None
        if error:
            raise error
        return result

    def stop(self, grace: bool = False) -> int:
        """End the process and return its status. With `grace` it is already ending by itself."""
        self.is_sound = False
        self.close_pipes()
        if not grace:
            self.process.kill()
        status: int = self.process.wait()
        with suppress(ValueError):
            _all.remove(self)
        return status

    def close_pipes(self) -> None:
        # The buffers are bypassed, since they may hold half a message, or be in another's hands.
        self.process.stdin.raw.close()
        self.process.stdout.raw.close()


def _cause_of_exit(status: int) -> Exception:
    if status >= 0:
        return ChildProcessError(f"the process for netCDF files ended with status {status}")
    if -status == signal.SIGVTALRM:
        return LibraryError("the netCDF library hangs on it")
    if -status in (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL):
        return LibraryError("the netCDF library crashes on it")
    return ChildProcessError(
        f"the process for netCDF files was killed by signal {-status}, perhaps for lack of memory"
    )


_all: list[Helper] = []
_idle: list[Helper] = []
_inherited: list[Helper] = []
# Threads take turns, so there is a second helper only while one thread has two files open.
_turn = threading.RLock()


def fork_now() -> None:
    """Start the helper early, and with the imports made so far. Call before any thread starts."""
    if can_fork():
        # If the system has no process to spare, the first use will say so.
        with suppress(OSError):
            _idle.append(Helper(Fork(_serve)))


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    from mevid.support.netcdf import server

    server.serve(requests.fileno(), replies.fileno())


@contextmanager
def borrowed(seconds: float | None) -> Iterator[Helper]:
    """A helper for one file, which is closed afterwards. One that has failed is not used again."""
    with _turn:
        helper = _idle_helper() or _new_helper()
        helper.seconds = seconds
        is_closed = False
        try:
            try:
                yield helper
            except MevidError:
                # Refusing a file's content is no reason to pay for a new process.
                with suppress(LibraryError):
                    is_closed = helper.call("close")
                raise
            is_closed = helper.call("close")
        finally:
            if is_closed:
                _idle.append(helper)
            else:
                helper.stop()


def _idle_helper() -> Helper | None:
    while _idle:
        if (helper := _idle.pop()).process.poll() is None:
            return helper
        helper.stop()
    return None


def _new_helper() -> Helper:
    return Helper(start_interpreter("from mevid.support.netcdf.server import serve; serve(0, 1)"))


@atexit.register
def stop_all() -> None:
    for helper in list(_all):
        # A thread that Ctrl-C has cut off may be stopping the same process.
        with suppress(ChildProcessError, ProcessLookupError):
            helper.stop()


def _disown_all() -> None:
    """A forked process must neither talk to its parent's helpers nor keep them alive."""
    global _turn
    _turn = threading.RLock()
    for helper in _all:
        helper.close_pipes()
    # Popen would warn that its process still runs, if it were collected.
    _inherited.extend(_all)
    _all.clear()
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)
