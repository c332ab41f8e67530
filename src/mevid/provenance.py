"""Where results came from: paths, digests and the history of a dataset."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from mevid.errors import printable
from mevid.version import __version__

AnyPath = str | os.PathLike[str]


def storable(text: str) -> str:
    """Return text that UTF-8 can hold, though it may come from a locale that is not UTF-8."""
    if text.isascii() and "\0" not in text:
        return text
    raw = text.encode(errors="surrogateescape")
    return raw.decode(errors="backslashreplace").replace("\0", r"\x00")


def recorded_paths(paths: Iterable[str]) -> list[str]:
    """Each path made absolute, as one line of text."""
    here = os.path.join(os.getcwd(), "")
    absolute = (path if os.path.isabs(path) else here + path for path in paths)
    # Past a symbolic link, .. does not undo the step before it.
    tidy = (os.path.realpath(path) if ".." in path else os.path.normpath(path) for path in absolute)
    return [storable(path).replace("\n", r"\n") for path in tidy]


def local_path(recorded: str) -> str:
    """A recorded path as this locale's file functions need it."""
    return os.fsdecode(recorded.encode())


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def with_history(attrs: Mapping[str, Any], step: str) -> dict[str, Any]:
    """Return the attributes with one more line of history."""
    line = f"{now()} mevid {__version__}: {printable(storable(step))}".replace("\n", r"\n")
    return {**attrs, "history": f"{attrs.get('history', '')}\n{line}".lstrip("\n")}
