"""A second process that imports matplotlib and draws, while this one reads and computes.

That import is most of a small command's time. In a thread it would hold the interpreter's lock.
"""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from mevid.output import figures
from mevid.support.forks import Fork, can_fork
from mevid.support.processes import send, stop

# So many runs fill the cores while they are read, and then leave one free for the import.
_PATHS_TO_READ_FIRST = 4000


class _ForkedPainter(figures.Painter):
    def __init__(self, process: Fork) -> None:
        self._process = process

    def prepare(self) -> None:
        self._send(None)

    def __call__(self, draw: figures.Drawing, path: str) -> Callable[[], bytes]:
        self._send((draw, path))
        return partial(self._finish, draw, path)

    def _send(self, request: object) -> None:
        with suppress(OSError):
            send(self._process.stdin, request)

    def _finish(self, draw: figures.Drawing, path: str) -> bytes:
        try:
            return pickle.load(self._process.stdout)  # type: ignore[no-any-return]
        except pickle.UnpicklingError, EOFError:
            # Whatever stopped the painter will be raised here, where it can be reported.
            return figures.render(draw, path)


@contextmanager
def started(jobs: int, paths_to_read: int = 1) -> Iterator[figures.Painter]:
    """Yields a painter for one plot. Enter before any thread starts."""
    if jobs < 2 or not can_fork():
        yield figures.Painter()
        return
    # Both processes need numpy, which is then imported only once.
    import numpy  # noqa: F401

    process = Fork(_paint)
    try:
        painter = _ForkedPainter(process)
        if paths_to_read < _PATHS_TO_READ_FIRST:
            painter.prepare()
        yield painter
    finally:
        stop(process)


def _paint(requests: IO[bytes], replies: IO[bytes]) -> None:
    # This much takes about as long as the command's own imports, which leave a core free.
    figures.begin_import()
    request = pickle.load(requests)
    ax = figures.new_axes()
    while request is None:
        request = pickle.load(requests)
    draw, path = request
    draw(ax)
    send(replies, figures.encode_figure(ax, path))
