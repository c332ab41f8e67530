"""Worker processes, for work whose steps are too short for threads to take side by side.

Each is a copy of the command, or else a fresh interpreter. It exchanges pickles over two pipes.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from mevid.support.errors import OperatingSystemError, os_errors
from mevid.support.forks import Fork, can_fork
from mevid.support.interpreter import start_interpreter
from mevid.support.memory import tune_memory
from mevid.support.spelling import IS_COMMAND, argument
from mevid.support.threads import Workers

Process = Fork | subprocess.Popen[bytes]
_Outcome = tuple[Any, Exception | None]

_SECONDS_BETWEEN_REPORTS = 0.1


class Processes:
    """Lends each calling thread a process, so it needs as many as there are such threads."""

    def __init__(self, processes: list[Process]) -> None:
        self._idle: SimpleQueue[Process] = SimpleQueue()
        for process in processes:
            self._idle.put(process)

    def call[Result](self, function: Callable[[Workers], Result], workers: Workers) -> Result:
        """`function(workers)` in another process, whose progress and errors arrive here."""
        process = self._idle.get()
        try:
            return _call(process, function, workers)  # type: ignore[no-any-return]
        finally:
            self._idle.put(process)


@contextmanager
def started(count: int) -> Iterator[Processes]:
    """Enter before any thread starts. The end of the block kills the processes, even busy ones."""
    with ExitStack() as cleanup:
        processes = []
        for _ in range(count):
            processes.append(_start())
            cleanup.callback(stop, processes[-1])
        # All are killed before the first is waited for, since each takes 10 ms to end.
        for process in processes:
            cleanup.callback(process.kill)
        yield Processes(processes)


def _start() -> Process:
    with os_errors("a worker process", f"start it (try a lower {argument('jobs')})"):
        if can_fork():
            return Fork(_serve)
        return start_interpreter(f"from {__name__} import serve_on_streams as serve; serve()")


def stop(process: Process) -> None:
    """Kill the process, wait for it, and close its pipes."""
    assert process.stdin and process.stdout
    process.kill()
    process.wait()
    process.stdout.close()
    with suppress(BrokenPipeError):
        process.stdin.close()


def _call(process: Process, function: Callable[[Workers], Any], workers: Workers) -> Any:
    assert process.stdin and process.stdout
    try:
        send(process.stdin, (function, workers.jobs, IS_COMMAND.get()))
        outcome = None
        while not outcome:
            progress, outcome = pickle.load(process.stdout)
            workers.advance(progress)
    except BrokenPipeError, EOFError, pickle.UnpicklingError:
        # A process that is already ending keeps its status.
        process.kill()
        raise _cause_of_exit(process.wait()) from None
    result, error = outcome
    if error:
        raise error
    return result


def _cause_of_exit(status: int) -> OperatingSystemError:
    cause = (
        f"was killed by signal {-status}, perhaps for lack of memory"
        if status < 0
        else f"ended with status {status}"
    )
    return OperatingSystemError(
        f"a worker process {cause}. Set {argument('jobs')} to 1 to do without such processes."
    )


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def serve_on_streams() -> None:
    """The program of a fresh interpreter."""
    tune_memory()
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    # Whatever is printed must stay out of the replies.
    os.dup2(2, 1)
    _serve(sys.stdin.buffer, replies)


class _Replies:
    """What a worker sends. Each message takes a core from the work, so progress is saved up."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._one_at_a_time = pipe, threading.Lock()
        self._progress, self._last_sent = 0.0, time.monotonic()

    def advance(self, amount: float) -> None:
        with self._one_at_a_time:
            self._progress += amount
            if time.monotonic() > self._last_sent + _SECONDS_BETWEEN_REPORTS:
                self._send(None)

    def finish(self, outcome: _Outcome) -> None:
        with self._one_at_a_time:
            self._send(outcome)

    def _send(self, outcome: _Outcome | None) -> None:
        send(self._pipe, (self._progress, outcome))
        self._progress, self._last_sent = 0.0, time.monotonic()


def _serve(requests: IO[bytes], pipe: IO[bytes]) -> NoReturn:
    """Answer requests until the other process is gone, which the next message shows."""
    replies = _Replies(pipe)
    try:
        while True:
            function, jobs, is_command = pickle.load(requests)
            IS_COMMAND.set(is_command)
            replies.finish(_outcome(function, Workers(jobs, replies.advance)))
    finally:
        os._exit(1)


def _outcome(function: Callable[[Workers], Any], workers: Workers) -> _Outcome:
    try:
        return function(workers), None
    except Exception as error:
        # A pickle loses the traceback.
        error.add_note(traceback.format_exc())
        return None, error
