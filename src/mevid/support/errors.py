"""What mevid raises and warns."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mevid.support.text import printable


class MevidError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class OperatingSystemError(MevidError):
    """A file could not be read or written. That says nothing of its content, so no reader may go
    on as if the file were absent or damaged."""


class MevidWarning(UserWarning):
    """Something that the user should know, though the work was done."""


@contextmanager
def os_errors(path: object, action: str) -> Iterator[None]:
    """Report the operating system's refusal as an error that names the file."""
    try:
        yield
    except OSError as error:
        raise OperatingSystemError(
            f"{path}: cannot {action}: {error.strerror or error}."
        ) from error


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a MevidWarning, from the line of the user's code that called mevid."""
    for message in messages:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("mevid."):
            frame, level = frame.f_back, level + 1
        warnings.warn(printable(message), MevidWarning, stacklevel=level)
