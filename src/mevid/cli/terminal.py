"""What the commands print. Results go to standard output, and all else to standard error."""

import errno
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mevid.support.text import printable, storable


class Output:
    """A standard stream that notes a failure instead of raising it, so that the work goes on."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.failure: OSError | None = None
        # The C locale claims ASCII, where paths and terminals are in fact UTF-8.
        encoding = "utf-8" if stream.encoding == "ascii" else stream.encoding
        stream.reconfigure(encoding=encoding, errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as error:
            is_closed = error.errno == errno.EBADF
            self.failure = self.failure or (OSError(0, "it is closed") if is_closed else error)


def guard_streams() -> Output:
    """Make the standard streams safe to use even if they are closed or full. Returns the output."""
    if closed := [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]:
        import socket

        # Otherwise the next file to be opened would take the free number, and what is printed.
        # Unlike the null device, an unconnected socket makes a use of /dev/stdout fail.
        for _ in closed:
            socket.socket(socket.AF_UNIX).detach()
    for name in closed:
        # Opened the wrong way round, the stream fails just as a closed one does.
        flags, mode = (os.O_WRONLY, "r") if name == "stdin" else (os.O_RDONLY, "w")
        setattr(sys, name, open(os.open(os.devnull, flags), mode))  # noqa: SIM115
    output = Output(sys.stdout)
    sys.stdout, sys.stderr = output, Output(sys.stderr)
    return output


def _shown(text: str) -> str:
    return printable(storable(text))


def say(text: str) -> None:
    print(_shown(text))


def say_json(data: object) -> None:
    print(json.dumps(data, allow_nan=False, indent=1))


def say_error(message: str) -> None:
    print(f"mevid: error: {_shown(message)}", file=sys.stderr)


def remark(message: str) -> None:
    print(f"mevid: {_shown(message)}", file=sys.stderr, flush=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"mevid: warning: {_shown(message)}", file=sys.stderr)


@contextmanager
def progress(action: str, total: float | None = None) -> Iterator[Callable[[float], None] | None]:
    """On a terminal, a bar that goes when the work is done. Yields what advances it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(action, total=total)
        yield lambda amount: bar.advance(task, amount)
