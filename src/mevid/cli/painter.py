"""A second process that imports matplotlib while this one reads and computes.

That import is most of a small command's time. In a thread it would hold the interpreter's lock.
On two cores this saves `mevid evidence` 5% on one file, and 17% on 10,000.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, NoReturn

from mevid.output import figures


@contextmanager
def started(jobs: int) -> Iterator[figures.Painter]:
    """Yields a function to begin one plot, which returns a function to wait for its bytes.

    Enter before any thread starts.
    """
    if jobs < 2 or sys.platform != "linux":
        yield lambda draw, path: partial(figures.render, draw, path)
        return
    (child_in, parent_out), (parent_in, child_out) = os.pipe(), os.pipe()
    if not (child := os.fork()):
        os.close(parent_out)
        _paint(open(child_in, "rb"), open(child_out, "wb"))  # noqa: SIM115
    os.close(child_in)
    os.close(child_out)
    with open(parent_in, "rb") as replies:

        def begin(draw: figures.Drawing, path: str) -> Callable[[], bytes]:
            with suppress(OSError), open(parent_out, "wb") as requests:
                pickle.dump((draw, path), requests)
            return partial(finish, draw, path)

        def finish(draw: figures.Drawing, path: str) -> bytes:
            try:
                return pickle.load(replies)  # type: ignore[no-any-return]
            except (pickle.UnpicklingError, EOFError):
                # Whatever stopped the painter will be raised here, where it can be reported.
                return figures.render(draw, path)

        try:
            yield begin
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _paint(requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    try:
        ax = figures.new_axes()
        draw, path = pickle.load(requests)
        draw(ax)
        pickle.dump(figures.encode_figure(ax, path), replies)
        replies.flush()
    finally:
        os._exit(0)
