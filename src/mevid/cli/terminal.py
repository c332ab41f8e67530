"""What the commands print. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from mevid.support.text import printable, storable


def _shown(text: str) -> str:
    return printable(storable(text))


def say(text: str) -> None:
    print(_shown(text))


def say_json(data: object) -> None:
    print(json.dumps(data, allow_nan=False, indent=1))


def say_error(message: str) -> None:
    print(f"mevid: error: {_shown(message)}", file=sys.stderr)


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
