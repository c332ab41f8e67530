"""What mevid raises and warns, and helpers for wording it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# Control codes, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class MevidError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class MevidWarning(UserWarning):
    """Something that the user should know, though the work was done."""


@contextmanager
def os_errors(path: object, action: str) -> Iterator[None]:
    """Report the operating system's refusal as a MevidError that names the file."""
    try:
        yield
    except OSError as error:
        raise MevidError(f"{path}: cannot {action}: {error.strerror or error}.") from error


def printable(text: str) -> str:
    """Spell out every character that a terminal or a plot would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names with commas, counting those past the first `most`."""
    names = list(names)
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
