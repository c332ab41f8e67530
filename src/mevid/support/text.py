"""Users' text, made safe to show or to store, and names where they gave none."""

import re
from collections.abc import Iterable

# Control codes, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out every character that a terminal or a plot would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """Like `printable`, with the line ends spelt out too."""
    return printable(text).replace("\n", r"\n")


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names with commas, counting those past the first `most`."""
    names = list(names)
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def storable(text: str) -> str:
    """Return text that UTF-8 can hold, though it may come from a locale that is not UTF-8."""
    if text.isascii() and "\0" not in text:
        return text
    raw = text.encode(errors="surrogateescape")
    return raw.decode(errors="backslashreplace").replace("\0", r"\x00")


def numbered_names(count: int) -> list[str]:
    """x1, x2 and so on, for parameters that their source does not name."""
    return [f"x{number}" for number in range(1, count + 1)]
